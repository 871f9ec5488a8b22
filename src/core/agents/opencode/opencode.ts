import path from 'node:path';
import type { Agent, Refusal, ResumeTarget } from '../agent.ts';
import { releaseOf } from '../toolkit/release.ts';
import { acpOf } from './acp.ts';
import { binding } from './binding.ts';
import { continuation } from './continuation.ts';
import { tablesV1, tablesV2 } from './database.ts';
import { jsonTree } from './json-tree.ts';
import { mcp } from './mcp.ts';
import { dataFolderEnv, OPENCODE } from './product.ts';

/** Each release reads one format, and version 2 answers an id that it does not know with an empty session. */
function resume({ id, format, file, version }: ResumeTarget): readonly string[] | Refusal {
  const release = releaseOf(version());
  if (!release) return ['--session', id];
  const { major, minor } = release;
  const installed = `OpenCode ${major}.${minor}`;
  const readable = major >= 2 ? tablesV2 : major === 1 && minor >= 2 ? tablesV1 : jsonTree;
  const age = (name: string) => opencode.formats.findIndex((known) => known.name === name);
  if (age(format) < age(readable.name))
    return { refused: `This session was written by a later OpenCode, and ${installed} cannot read it.` };
  if (format !== readable.name)
    return {
      refused: `This session is in an older format that ${installed} does not read. It converts those once, when it is first started.`,
    };
  const channel = /^opencode-(dev|beta|next|local)\.db$/.exec(path.basename(file))?.[1];
  if (channel && !version().includes(channel))
    return {
      refused: `This session belongs to OpenCode's ${channel} channel, and ${installed} is a release.`,
    };
  return ['--session', id];
}

export const opencode: Agent = {
  name: 'opencode',
  label: 'OpenCode',
  manual: {
    stores: '`~/.local/share/opencode`: `opencode.db`, and the old `storage` tree',
    limits: "Resumes only sessions in the installed version's own format.",
    packages: ['opencode-ai', '@opencode/cli'],
    checkedAgainst: 'The old tree: published formats',
  },
  programs: ['opencode'],
  install: 'npm install -g @opencode/cli',
  acp: acpOf(OPENCODE),
  dependsOnVersion: true,
  storeVariables: ['XDG_DATA_HOME', 'OPENCODE_DB'],
  homeEnv: (home) => dataFolderEnv(OPENCODE, home),
  mcp,
  binding,
  formats: [tablesV2, tablesV1, jsonTree],
  resume,
  continuation,
};
