import type { Agent } from '../agent.ts';
import { isInXcode, XCODE } from '../toolkit/app-folders.ts';
import { acp } from './acp.ts';
import { binding } from './binding.ts';
import { continuation } from './continuation.ts';
import { mcp } from './mcp.ts';
import { presence } from './presence.ts';
import { rollouts, xcodeRollouts } from './rollouts.ts';

export const codex: Agent = {
  name: 'codex',
  label: 'Codex',
  manual: {
    stores: "`~/.codex/sessions`, `archived_sessions`; Xcode's `codex`",
    limits: 'A session of Xcode goes on in a copy.',
    packages: ['@openai/codex'],
    checkedAgainst: "Xcode's folder: other readers' source",
  },
  programs: ['codex'],
  install: 'npm install -g @openai/codex',
  acp,
  storeVariables: ['CODEX_HOME'],
  homeEnv: (home) => ({ CODEX_HOME: home }),
  mcp,
  presence,
  binding,
  formats: [rollouts, xcodeRollouts],
  resume: ({ id, format }) =>
    format === xcodeRollouts.name
      ? { refused: 'This session is in the store of Xcode, where Codex does not look.' }
      : ['resume', id],
  editor: (root) => (isInXcode(root) ? XCODE : undefined),
  continuation,
};
