import type { Agent } from '../agent.ts';
import { acp } from './acp.ts';
import { binding } from './binding.ts';
import { continuation } from './continuation.ts';
import { mcp } from './mcp.ts';
import { presence } from './presence.ts';
import { rollouts } from './rollouts.ts';

export const codex: Agent = {
  name: 'codex',
  label: 'Codex',
  manual: {
    stores: '`~/.codex/sessions`, `archived_sessions`',
    packages: ['@openai/codex'],
  },
  programs: ['codex'],
  install: 'npm install -g @openai/codex',
  acp,
  storeVariables: ['CODEX_HOME'],
  homeEnv: (home) => ({ CODEX_HOME: home }),
  mcp,
  presence,
  binding,
  formats: [rollouts],
  resume: ({ id }) => ['resume', id],
  continuation,
};
