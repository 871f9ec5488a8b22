// The only code that adds to an agent's store. It never replaces a file, and never writes outside the store.
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import type { Delivery, Import, NewFile } from '../agents/continuation.ts';
import { codeOf, messageOf, RethreadError } from '../base/errors.ts';
import { outputOf } from '../base/invocation.ts';
import { object, string } from '../base/json.ts';
import { isWithin, realPath } from '../base/paths.ts';
import { createPrivateFolder, PRIVATE_FILE } from '../base/private-files.ts';
import type { Runner } from './observe/target.ts';

const AGENT_TIMEOUT_MS = 120_000;
/** A dangling link, a loop of links, a file in a folder's place, or no permission. */
const BLOCKED_FOLDER = ['ENOENT', 'ELOOP', 'ENOTDIR', 'EEXIST', 'EACCES'];

/** A folder at the top of a store may be a link that the user made. Nothing below it may lead out. */
function placeIn(root: string, relative: string): string {
  const names = relative.split(/[\\/]/);
  const file = path.join(root, ...names);
  const isPlain = names.every((name) => name !== '' && name !== '.' && name !== '..');
  const top = path.join(root, ...names.slice(0, -1).slice(0, 1));
  if (isPlain && isWithin(realPath(path.dirname(file)), realPath(top))) return file;
  throw new RethreadError(
    'refused',
    `"${relative}" would lie outside the agent's store, ${root}. Nothing was written.`,
  );
}

function addThrough(folder: string, file: string, content: NewFile['content']): void {
  createPrivateFolder(folder);
  const draft = path.join(folder, `.${randomUUID()}.tmp`);
  try {
    fs.writeFileSync(draft, content(), { mode: PRIVATE_FILE, flag: 'wx', flush: true });
    fs.linkSync(draft, file);
  } catch (error) {
    if (codeOf(error) !== 'EEXIST') throw error;
  } finally {
    fs.rmSync(draft, { force: true });
  }
}

/** The file appears whole or not at all. One that is already there stays as it is. */
function addFile(file: string, { content }: NewFile, scratch: string): void {
  if (fs.lstatSync(file, { throwIfNoEntry: false })) return;
  createPrivateFolder(path.dirname(file));
  try {
    // A crash leaves the draft behind, so it goes in the store only where no link reaches that from outside.
    addThrough(scratch, file, content);
  } catch (error) {
    if (codeOf(error) !== 'EXDEV') throw error;
    addThrough(path.dirname(file), file, content);
  }
}

/** Runs one of the agent's own commands to its end, and gives what it printed. */
export async function runAgent({ target, destination }: Runner, args: readonly string[]): Promise<string> {
  const options = { cwd: destination.cwd, env: destination.env, timeout: AGENT_TIMEOUT_MS };
  try {
    return await outputOf(target.program ?? '', args, options);
  } catch (error) {
    const { stderr, stdout } = object(error);
    const cause = (string(stderr)?.trim() || string(stdout)?.trim() || messageOf(error)).slice(-2000);
    throw new RethreadError('unavailable', `"${target.command[0]} ${args[0]}" failed: ${cause}`);
  }
}

async function runImport(runner: Runner, { content, args }: Import, scratch: string): Promise<string> {
  createPrivateFolder(scratch);
  const file = path.join(scratch, `import-${randomUUID()}.json`);
  try {
    fs.writeFileSync(file, content(), { mode: PRIVATE_FILE });
    return await runAgent(runner, args(file));
  } finally {
    fs.rmSync(file, { force: true });
  }
}

/** Returns the id that the last import picked, if it picks one. `scratch` is a folder for drafts. */
export async function deliver(
  runner: Runner,
  root: string,
  deliveries: readonly Delivery[],
  scratch: string,
): Promise<string | undefined> {
  const placed = deliveries
    .flatMap(({ files }) => files)
    .map((file) => [placeIn(root, file.path), file] as const);
  for (const [place, file] of placed) {
    try {
      addFile(place, file, scratch);
    } catch (error) {
      if (!file.isOptional || !BLOCKED_FOLDER.includes(String(codeOf(error)))) throw error;
    }
  }
  let id: string | undefined;
  for (const { import: job } of deliveries) {
    if (!job) continue;
    const output = await runImport(runner, job, scratch);
    id = job.idIn?.(output);
  }
  return id;
}
