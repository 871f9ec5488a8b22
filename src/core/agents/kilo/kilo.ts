// A fork of OpenCode 1. Its terminal program and its editor extension share one database.
import path from 'node:path';
import type { Agent } from '../agent.ts';
import { tasksOf } from '../cline/tasks.ts';
import { acpOf } from '../opencode/acp.ts';
import { instructionsOf, restoration } from '../opencode/continuation.ts';
import { tablesFormat } from '../opencode/database.ts';
import { VERSION_1 } from '../opencode/documents.ts';
import { mcpOf } from '../opencode/mcp.ts';
import { dataFolderEnv, type Product } from '../opencode/product.ts';
import { V1 } from '../opencode/tables.ts';
import { editorHolding } from '../toolkit/app-folders.ts';
import { addArguments } from '../toolkit/mcp.ts';

const KILO: Product = { name: 'kilo', prefix: 'KILO' };

const tables = tablesFormat('tables', V1, KILO);

/** Its extension was first made from Roo Code. A task has the id that it gets in the database, so that it is listed once. */
const tasks = tasksOf({
  lineage: 'roo',
  ids: ['kilocode.kilo-code'],
  terminalFolder: (_env, home) => path.join(home, '.kilocode', 'cli', 'global'),
  sessionId: (task) =>
    `ses_migrated_${process.getBuiltinModule('node:crypto').hash('sha1', task).slice(0, 26)}`,
});

export const kilo: Agent = {
  name: 'kilo',
  label: 'Kilo Code',
  manual: {
    stores:
      '`~/.local/share/kilo/kilo.db`; old tasks in `APP/Code/User/globalStorage/kilocode.kilo-code` and `~/.kilocode/cli`',
    limits: 'Cannot resume an old task that it has not taken over.',
    packages: ['@kilocode/cli-linux-x64'],
    checkedAgainst: "Old tasks: Roo Code's source",
  },
  programs: ['kilo', 'kilocode'],
  install: 'npm install -g @kilocode/cli',
  acp: acpOf(KILO),
  storeVariables: ['XDG_DATA_HOME', 'KILO_DB'],
  homeEnv: (home) => dataFolderEnv(KILO, home),
  mcp: { ...mcpOf(KILO), add: (server) => addArguments(server) },
  formats: [tables, tasks],
  resume: ({ id, format }) =>
    format === tables.name
      ? ['--session', id]
      : { refused: 'This is an old task, which Kilo Code has not taken into its database.' },
  editor: editorHolding,
  continuation: {
    options: {
      oneOff: '--prompt',
      switches: '--auto --cloud-fork --fork --mdns --mini --print-logs --pure',
    },
    instruct: instructionsOf(KILO),
    start: (prompt, files) => ({ args: [`--prompt=${prompt(files)}`] }),
    fork: ({ id, format }) => (format === tables.name ? { args: ['--session', id, '--fork'] } : undefined),
    putBack: (kept, _store, { cwd }) =>
      kept.format === tables.name
        ? restoration(VERSION_1, kept, cwd)
        : { refused: 'Kilo Code no longer has this session, and cannot import its format.' },
  },
};
