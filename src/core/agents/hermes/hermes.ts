import path from 'node:path';
import type { Agent, Refusal, ResumeTarget } from '../agent.ts';
import { StoreScan } from '../toolkit/store-scan.ts';
import { mcp } from './mcp.ts';
import { sessionFiles, stateDatabase } from './stores.ts';

/** Hermes looks in the profile that was last made active, unless it is told another. */
function profileArguments(folder: string): string[] {
  if (path.basename(path.dirname(folder)) === 'profiles') return ['--profile', path.basename(folder)];
  return new StoreScan(folder).stat('active_profile') ? ['--profile', 'default'] : [];
}

function resume({ id, format, file }: ResumeTarget): readonly string[] | Refusal {
  if (format !== stateDatabase.name)
    return {
      refused: 'Hermes resumes only what is in its database, and this session is only in a log file.',
    };
  return [...profileArguments(path.dirname(file)), '--resume', id];
}

export const hermes: Agent = {
  name: 'hermes',
  label: 'Hermes Agent',
  manual: {
    stores: '`~/.hermes/state.db`, `sessions`, and the same in `profiles/*`',
    limits:
      'Resumes only what is in its database. Its `sessions.auto_prune` setting decides what it deletes.',
    packages: ['hermes-agent'],
  },
  programs: ['hermes'],
  install: 'pipx install hermes-agent',
  acp: { args: ['acp'], signIn: 'hermes setup' },
  deletesAfterDays: 90,
  storeVariables: ['HERMES_HOME'],
  homeEnv: (home) => ({ HERMES_HOME: path.resolve(home) }),
  mcp,
  binding: {},
  formats: [stateDatabase, sessionFiles],
  resume,
  continuation: {
    options: {
      oneOff: '-z --oneshot -q --query -Q --quiet --image --usage-file',
      switches: `--accept-hooks --cli --dev --ignore-rules --ignore-user-config --pass-session-id --safe-mode
      --tui -w --worktree --yolo`,
    },
    inFolder: () => [],
  },
};
