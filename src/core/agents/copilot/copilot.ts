import type { Agent } from '../agent.ts';
import { startWithId } from '../binding.ts';
import { acp } from './acp.ts';
import { continuation } from './continuation.ts';
import { mcp } from './mcp.ts';
import { presence } from './presence.ts';
import { sessionState } from './session-state.ts';

export const copilot: Agent = {
  name: 'copilot',
  label: 'Copilot CLI',
  manual: {
    stores: '`~/.copilot/session-state`',
    packages: ['@github/copilot'],
  },
  programs: ['copilot'],
  install: 'npm install -g @github/copilot',
  acp,
  binding: { start: startWithId },
  storeVariables: ['COPILOT_HOME'],
  homeEnv: (home) => ({ COPILOT_HOME: home }),
  mcp,
  presence,
  formats: [sessionState],
  // `--session-id` would open an empty session if this one were missing; `--resume` fails instead.
  resume: ({ id }) => [`--resume=${id}`],
  continuation,
};
