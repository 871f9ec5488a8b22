import path from 'node:path';
import type { Agent } from '../agent.ts';
import { binding } from './binding.ts';
import { chats } from './chats.ts';
import { mcp } from './mcp.ts';
import { textTranscripts, transcripts } from './transcripts.ts';

export const cursor: Agent = {
  name: 'cursor',
  label: 'Cursor Agent',
  manual: {
    stores: '`~/.cursor/chats`, `~/.cursor/projects/*/agent-transcripts`',
    limits: 'Cannot resume a session that has only a transcript.',
    checkedAgainst: 'Published formats',
  },
  // It is installed as `agent` too, but other programs take that name.
  programs: ['cursor-agent'],
  install: 'curl -fsSL https://cursor.com/install | bash',
  acp: { args: ['acp'], signIn: 'cursor-agent login' },
  storeVariables: ['CURSOR_CONFIG_DIR', 'CURSOR_DATA_DIR', 'XDG_CONFIG_HOME'],
  homeEnv: (home) => ({ CURSOR_CONFIG_DIR: path.resolve(home), CURSOR_DATA_DIR: path.resolve(home) }),
  mcp,
  binding,
  formats: [chats, transcripts, textTranscripts],
  resume: ({ id, format }) =>
    format === chats.name
      ? ['--resume', id]
      : {
          refused:
            'Only a transcript of this session is there, and Cursor Agent would open an empty chat under its id.',
        },
  continuation: {
    options: {
      oneOff: '-p --print --output-format --stream-partial-output',
      switches: '--approve-mcps --browser -f --force --fullscreen --plan --trust --yolo',
    },
    prompt: (text) => ['--', text],
    start: (prompt, files) => ({ args: [prompt(files)] }),
  },
};
