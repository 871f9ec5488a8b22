import path from 'node:path';
import type { Agent, Refusal, ResumeTarget } from '../agent.ts';
import { isInXcode, XCODE } from '../toolkit/app-folders.ts';
import { acp } from './acp.ts';
import { desktopSessions, xcodeTranscripts } from './apps.ts';
import { binding } from './binding.ts';
import { continuation } from './continuation.ts';
import { mcp } from './mcp.ts';
import { presence } from './presence.ts';
import { promptHistory } from './prompt-history.ts';
import { transcripts } from './transcripts.ts';

function resume({ id, format, facts }: ResumeTarget): readonly string[] | Refusal {
  if (facts.promptsOnly)
    return {
      refused: 'Claude Code deleted this session before Rethread could keep it; only its prompts are left.',
    };
  const app = { [desktopSessions.name]: "Claude's desktop app", [xcodeTranscripts.name]: 'Xcode' }[format];
  return app
    ? { refused: `This session is in the store of ${app}, where Claude Code does not look.` }
    : ['--resume', id];
}

export const claude: Agent = {
  name: 'claude',
  label: 'Claude Code',
  manual: {
    stores:
      "`~/.claude/projects`; the desktop app's `APP/Claude/local-agent-mode-sessions`; Xcode's `ClaudeAgentConfig`",
    limits:
      'A session that went before Rethread kept it has prompts only, and cannot resume. One of Cowork or Xcode goes on in a copy.',
    packages: ['@anthropic-ai/claude-code'],
    checkedAgainst: "Cowork's and Xcode's folders: other readers' source",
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
  formats: [transcripts, desktopSessions, xcodeTranscripts, promptHistory],
  resume,
  editor: (root) => (isInXcode(root) ? XCODE : undefined),
  continuation,
};
