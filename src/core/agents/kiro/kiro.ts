import path from 'node:path';
import type { Agent, Refusal, ResumeTarget } from '../agent.ts';
import { releaseOf } from '../toolkit/release.ts';
import { binding } from './binding.ts';
import { conversations, isLatestInFolder, latestConversations } from './database.ts';
import { eventLogs } from './event-logs.ts';
import { mcp } from './mcp.ts';
import { sessionFolders } from './session-folders.ts';

function resume({ id, format, file, facts, version }: ResumeTarget): readonly string[] | Refusal {
  if (format === sessionFolders.name) return ['chat', '--agent-engine', 'v3', '--resume-id', id];
  const takesId =
    format === eventLogs.name || (format === conversations.name && releaseOf(version())?.major !== 1);
  if (takesId) return ['chat', '--resume-id', id];
  return isLatestInFolder(file, facts.cwd ?? '', id)
    ? ['chat', '--resume']
    : { refused: "Kiro can resume this session only while it is its folder's latest, and it no longer is." };
}

export const kiro: Agent = {
  name: 'kiro',
  label: 'Kiro CLI',
  manual: {
    stores: '`~/.kiro/sessions`, `~/.local/share/kiro-cli/data.sqlite3`',
    limits: "Version 1 resumes only a folder's latest session.",
    checkedAgainst: 'Published formats',
  },
  programs: ['kiro-cli'],
  install: 'curl -fsSL https://cli.kiro.dev/install | bash',
  acp: { args: ['acp'], signIn: 'kiro-cli login' },
  dependsOnVersion: true,
  storeVariables: ['KIRO_HOME', 'XDG_DATA_HOME'],
  homeEnv: (home) => ({ KIRO_HOME: path.resolve(home), XDG_DATA_HOME: path.resolve(home) }),
  mcp,
  binding,
  formats: [sessionFolders, eventLogs, conversations, latestConversations],
  resume,
  continuation: {
    options: {
      oneOff: '--no-interactive',
      switches: '-a --trust-all-tools --require-mcp-startup -v --verbose',
    },
    prompt: (text) => ['--', text],
    start: (prompt, files) => ({ args: ['chat', prompt(files)] }),
  },
};
