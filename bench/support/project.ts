// What the commands and the workbench need beside the corpus: agents' programs, and a repository to work in.
import fs from 'node:fs';
import path from 'node:path';
import { BUNDLE_FOLDER } from '../../src/core/base/build.ts';
import { findProgram } from '../../src/core/base/programs.ts';
import { createRandom } from '../corpus/random.ts';
import { createText } from '../corpus/text.ts';
import { createVocabulary } from '../corpus/vocabulary.ts';
import type { Home } from './home.ts';

const SETTINGS = '.config/rethread/config.json';
const AGENTS = { scripted: { acp: [process.execPath, path.join(BUNDLE_FOLDER, 'scripted-agent.cjs')] } };

function writeIn({ folder }: Home, name: string, content: string, mode?: number): string {
  const file = path.join(folder, name);
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, content, { mode });
  return file;
}

export function configure(home: Home, settings: object = {}): void {
  writeIn(home, SETTINGS, JSON.stringify({ agents: AGENTS, ...settings }));
}

/** A plan looks for the agent's program. These do nothing. */
export function installStandIns(home: Home): void {
  for (const name of ['claude', 'codex', 'systemctl']) writeIn(home, `bin/${name}`, '#!/bin/sh\n', 0o755);
}

/** Puts it beside the stand-ins, and gives its path. */
export function installGit(home: Home): string {
  const git = findProgram('git', process.env);
  if (!git) throw new Error('git is not on PATH.');
  fs.rmSync(path.join(home.folder, 'bin/git'), { force: true });
  fs.symlinkSync(git, path.join(home.folder, 'bin/git'));
  return git;
}

/** Gives the folder of a git repository of 400 source files, and the name of one. */
export async function createProject(home: Home, seed: number): Promise<{ cwd: string; file: string }> {
  const [cwd, random] = [path.join(home.folder, 'project'), createRandom(seed)];
  const { words, projects } = createVocabulary(random);
  const project = random.pick(projects);
  const text = createText(random, words, project, false);
  for (const file of project.files) writeIn(home, `project/${file}`, text.source(file));
  installStandIns(home);
  configure(home);
  await home.run([installGit(home), 'init', '--quiet'], { cwd });
  return { cwd, file: text.file() };
}
