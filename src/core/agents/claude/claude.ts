import path from 'node:path';
import type { Agent } from '../agent.ts';
import { acp } from './acp.ts';
import { binding } from './binding.ts';
import { continuation } from './continuation.ts';
import { mcp } from './mcp.ts';
import { presence } from './presence.ts';
import { promptHistory } from './prompt-history.ts';
import { transcripts } from './transcripts.ts';

export const claude: Agent = {
  name: 'claude',
  label: 'Claude Code',
  manual: {
    stores: '`~/.claude/projects`',
    limits: 'A session that went before Rethread kept it has prompts only, and cannot resume.',
    packages: ['@anthropic-ai/claude-code'],
  },
  programs: ['claude'],
  install: 'npm install -g @anthropic-ai/claude-code',
  acp,
  deletesAfterDays: 30,
  storeVariables: ['CLAUDE_CONFIG_DIR'],
  nestingVariable: 'CLAUDE_CODE_CHILD_SESSION',
  homeEnv: (home) => ({ CLAUDE_CONFIG_DIR: path.resolve(home) }),
  mcp,
  presence,
  binding,
  formats: [transcripts, promptHistory],
  resume: ({ id, facts }) =>
    facts.promptsOnly
      ? {
          refused:
            'Claude Code deleted this session before Rethread could keep it; only its prompts are left.',
        }
      : ['--resume', id],
  continuation,
};
