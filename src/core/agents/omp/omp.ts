import path from 'node:path';
import type { Agent } from '../agent.ts';
import { mcpServersJson } from '../toolkit/mcp.ts';
import { putBackInPlace } from '../toolkit/writing.ts';
import { agentFolder, chosenFolder, profileOf, projectFolders } from './sessions.ts';

/** A profile has its own sign-in and settings, so a session goes on in the one that it began in. */
function opening(option: string, file: string): string[] {
  const profile = profileOf(file);
  return [...(profile ? [`--profile=${profile}`] : []), option, file];
}

export const omp: Agent = {
  name: 'omp',
  label: 'oh-my-pi',
  manual: {
    stores: '`~/.omp/agent/sessions`, and the same in `~/.omp/profiles/*`',
    limits:
      'Records no git branch. The images that it stores apart from a session are neither shown nor kept.',
    packages: ['@oh-my-pi/pi-coding-agent'],
  },
  programs: ['omp'],
  install: 'bun install -g @oh-my-pi/pi-coding-agent',
  acp: { args: ['acp'], signIn: 'omp' },
  storeVariables: ['PI_CODING_AGENT_DIR', 'PI_CODING_AGENT_SESSION_DIR', 'PI_CONFIG_DIR', 'XDG_DATA_HOME'],
  homeEnv: (home) => ({ PI_CODING_AGENT_DIR: home, PI_CODING_AGENT_SESSION_DIR: undefined }),
  mcp: { file: (env, home) => path.join(agentFolder(env, home), 'mcp.json'), config: mcpServersJson },
  formats: [projectFolders, chosenFolder],
  resume: ({ file }) => opening('--resume', file),
  continuation: {
    options: {
      oneOff: '-p --print --mode --export --no-session --wait-async',
      switches: `--advisor --allow-home --auto-approve --external-thinking --hide-thinking --offline --plan-yolo
      --prewalk --untrusted-project --yolo`,
    },
    instruct: (text, { args, save }) =>
      args.some((arg) => arg.startsWith('--append-system-prompt'))
        ? {}
        : { args: ['--append-system-prompt', save('notes.md', text)] },
    prompt: (text) => ['--', text],
    fork: ({ file }) => ({ args: opening('--fork', file) }),
    start: (prompt, files) => ({ args: [prompt(files)] }),
    putBack: putBackInPlace(/^(?:[^/]+\/)?\d{4}-[^/]+(?:\.jsonl$|\/)/),
  },
};
