// A fork of OpenCode 1. Its terminal program and its editor extension share one database.
import type { Agent } from '../agent.ts';
import { acpOf } from '../opencode/acp.ts';
import { instructionsOf, restoration } from '../opencode/continuation.ts';
import { tablesFormat } from '../opencode/database.ts';
import { VERSION_1 } from '../opencode/documents.ts';
import { mcpOf } from '../opencode/mcp.ts';
import { dataFolderEnv, type Product } from '../opencode/product.ts';
import { V1 } from '../opencode/tables.ts';
import { addArguments } from '../toolkit/mcp.ts';

const KILO: Product = { name: 'kilo', prefix: 'KILO' };

const tables = tablesFormat('tables', V1, KILO);

export const kilo: Agent = {
  name: 'kilo',
  label: 'Kilo Code',
  manual: { stores: '`~/.local/share/kilo/kilo.db`', packages: ['@kilocode/cli-linux-x64'] },
  programs: ['kilo', 'kilocode'],
  install: 'npm install -g @kilocode/cli',
  acp: acpOf(KILO),
  storeVariables: ['XDG_DATA_HOME', 'KILO_DB'],
  homeEnv: (home) => dataFolderEnv(KILO, home),
  mcp: { ...mcpOf(KILO), add: (server) => addArguments(server) },
  formats: [tables],
  resume: ({ id }) => ['--session', id],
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
