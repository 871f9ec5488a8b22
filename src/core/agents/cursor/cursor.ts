import path from 'node:path';
import type { Agent } from '../agent.ts';
import { CURSOR_EDITOR } from '../toolkit/app-folders.ts';
import { binding } from './binding.ts';
import { chats } from './chats.ts';
import { editorChats } from './editor-chats.ts';
import { mcp } from './mcp.ts';
import { textTranscripts, transcripts } from './transcripts.ts';
import { workspaceChats } from './workspace-chats.ts';

export const cursor: Agent = {
  name: 'cursor',
  label: 'Cursor Agent',
  manual: {
    stores:
      "`~/.cursor/chats`, `~/.cursor/projects/*/agent-transcripts`, and the editor's `state.vscdb` files in `APP/Cursor/User`",
    limits:
      "Cannot resume a chat of the editor, or a session that has only a transcript. The editor's builds of 2026 record no tokens. A change that the editor makes to an old message can take an hour to show, or a `rethread refresh`.",
    checkedAgainst: "Published formats, and the editor's databases from 9 published homes",
  },
  // It is installed as `agent` too, but other programs take that name.
  programs: ['cursor-agent'],
  install: 'curl -fsSL https://cursor.com/install | bash',
  acp: { args: ['acp'], signIn: 'cursor-agent login' },
  storeVariables: ['CURSOR_CONFIG_DIR', 'CURSOR_DATA_DIR', 'XDG_CONFIG_HOME'],
  homeEnv: (home) => ({ CURSOR_CONFIG_DIR: path.resolve(home), CURSOR_DATA_DIR: path.resolve(home) }),
  mcp,
  binding,
  formats: [chats, editorChats, workspaceChats, transcripts, textTranscripts],
  resume: ({ id, format }) =>
    format === chats.name
      ? ['--resume', id]
      : {
          refused: [editorChats.name, workspaceChats.name].includes(format)
            ? "This chat was held in Cursor's editor, and Cursor Agent cannot open it."
            : 'Only a transcript of this session is there, and Cursor Agent would open an empty chat under its id.',
        },
  editor: () => CURSOR_EDITOR,
  continuation: {
    options: {
      oneOff: '-p --print --output-format --stream-partial-output',
      switches: '--approve-mcps --browser -f --force --fullscreen --plan --trust --yolo',
    },
    prompt: (text) => ['--', text],
    start: (prompt, files) => ({ args: [prompt(files)] }),
  },
};
