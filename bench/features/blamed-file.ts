import fs from 'node:fs';
import path from 'node:path';
import { History } from '../../src/core/history/history.ts';
import { git } from '../../src/core/project/git.ts';
import { callsIn } from '../../src/core/session/progress/calls.ts';
import { editsOf } from '../../src/core/session/progress/edits.ts';
import type { Home } from '../support/home.ts';

const LINES = 1000;
const COMMITS = 50;

/** The file that the latest sessions edited most, and one block of added lines from each session that edited a file of that name. */
function mostEdited(home: Home): { file: string; blocks: string[][] } {
  const history = new History(home.env);
  const editsIn = (ref: string) => [...history.transcript(ref)].flatMap(callsIn).flatMap(editsOf);
  try {
    const latest = history.list({ limit: 20 }).flatMap(({ ref }) => editsIn(ref));
    const names = latest.map((edit) => edit.path.split('/').slice(-2).join('/'));
    const uses = (name: string) => names.filter((other) => other === name).length;
    const file = names.reduce((most, name) => (uses(name) > uses(most) ? name : most));
    const blocks: string[][] = [];
    for (const { ref } of history.search(`edited:${path.basename(file)}`, { limit: LINES }).sessions) {
      if (blocks.flat().length >= LINES) break;
      const lines = editsIn(ref).find((edit) => edit.path.endsWith(`/${path.basename(file)}`))?.lines ?? [];
      blocks.push(lines.flatMap((line) => (line.startsWith('+') ? line.slice(1) : [])));
    }
    return { file, blocks };
  } finally {
    history.close();
  }
}

/** A file that is put together from the corpus's edits, in a repository that none of its sessions ran in. */
export async function createBlamedFile(home: Home): Promise<{ cwd: string; file: string }> {
  const { file, blocks } = mostEdited(home);
  const byHand = Array.from({ length: LINES }, (_, at) => `const typedByHand${at} = ${at};`);
  const lines = [...blocks.flat(), ...byHand].slice(0, LINES);
  const cwd = fs.mkdtempSync(path.join(home.folder, 'blamed-'));
  const env = { ...home.env, PATH: process.env.PATH ?? '' };
  const run = (...args: string[]) =>
    git(cwd, env, '-c', 'user.name=Bench', '-c', 'user.email=bench@example.com', ...args);
  fs.mkdirSync(path.dirname(path.join(cwd, file)), { recursive: true });
  await run('init');
  for (let commit = 1; commit <= COMMITS; commit++) {
    // The last commit adds the first lines, which are a session's.
    fs.writeFileSync(path.join(cwd, file), `${lines.slice((-commit * LINES) / COMMITS).join('\n')}\n`);
    await run('add', '--all');
    await run('commit', `--message=Step ${commit}`);
  }
  return { cwd, file };
}
