import path from 'node:path';
import type { Agent } from '../agent.ts';
import { mcpServersJson } from '../toolkit/mcp.ts';
import { databases, logs, TERMINAL_STORE } from './stores.ts';

const isOfTerminal = (file: string) => file.split(/[\\/]/).includes(TERMINAL_STORE);

export const antigravity: Agent = {
  name: 'antigravity',
  label: 'Antigravity',
  manual: {
    stores: '`~/.gemini/antigravity`, `antigravity-ide` and `antigravity-cli`',
    limits:
      'Resumes only what `agy` began. A conversation with an encrypted `.pb` file is read from its log, if it has one: without tokens, and in the folder of its first command.',
    checkedAgainst: '8 published databases, and 10 logs',
  },
  programs: ['agy'],
  mcp: {
    file: (_env, home) => path.join(home, '.gemini', 'config', 'mcp_config.json'),
    config: mcpServersJson,
  },
  binding: {},
  formats: [databases, logs],
  resume: ({ id, file }) =>
    isOfTerminal(file)
      ? ['--conversation', id]
      : {
          refused:
            "This conversation is in the store of Antigravity's app, where agy does not look for an id.",
        },
  editor: (root) =>
    isOfTerminal(root) ? undefined : { label: 'Antigravity', programs: ['antigravity-ide', 'antigravity'] },
  continuation: {
    options: {
      oneOff: '-p --print --prompt -i --prompt-interactive --output-format --input-format --json-schema',
      switches: '-c --continue --dangerously-skip-permissions --sandbox',
    },
    start: (prompt, files) => ({ args: ['-i', prompt(files)] }),
  },
};
