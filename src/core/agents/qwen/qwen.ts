import type { Agent } from '../agent.ts';
import { startWithId } from '../binding.ts';
import { chatsFormat } from '../gemini/chats.ts';
import { startWithFiles } from '../gemini/continuation.ts';
import { putBackInPlace } from '../toolkit/writing.ts';
import { runtimeFolder, settingsFolder } from './folders.ts';
import { mcp } from './mcp.ts';
import { isSubagentFile, transcriptsFormat } from './transcripts.ts';

export const qwen: Agent = {
  name: 'qwen',
  label: 'Qwen Code',
  manual: {
    stores: '`~/.qwen/projects/*/chats`',
    limits: 'Cannot resume subagents, archived sessions, or the format of its early versions.',
    packages: ['@qwen-code/qwen-code'],
  },
  programs: ['qwen'],
  install: 'npm install -g @qwen-code/qwen-code',
  acp: { args: ['--acp'], signIn: 'qwen' },
  binding: { start: startWithId },
  storeVariables: ['QWEN_HOME', 'QWEN_RUNTIME_DIR'],
  homeEnv: (home) => ({ QWEN_HOME: home, QWEN_RUNTIME_DIR: undefined }),
  // It began as a fork of Gemini CLI, and at first wrote that one's documents.
  mcp,
  formats: [transcriptsFormat(runtimeFolder), chatsFormat('early-chats', settingsFolder)],
  resume({ id, format, file, facts }) {
    if (format === 'early-chats')
      return { refused: 'Qwen Code no longer reads the format of its early versions.' };
    if (isSubagentFile(file)) return { refused: 'Qwen Code cannot resume a subagent.' };
    if (facts.archived)
      return { refused: 'Qwen Code resumes this session only once it is unarchived there.' };
    return ['--resume', id];
  },
  continuation: {
    options: {
      oneOff: `-p --prompt -i --prompt-interactive -o --output-format --input-format --json-schema
      --include-partial-messages --max-wall-time`,
      switches: `--bare --chat-recording -d --debug --experimental-lsp --insecure --openai-logging
      --safe-mode -s --sandbox --screen-reader --telemetry -y --yolo`,
      lists: `--add-dir --allowed-mcp-server-names --allowed-tools --core-tools --disabled-slash-commands
      --exclude-tools -e --extensions --fallback-model --include-directories`,
    },
    instruct: (text, { args }) =>
      args.some((arg) => arg.startsWith('--append-system-prompt'))
        ? {}
        : { args: [`--append-system-prompt=${text}`] },
    prompt: (text) => [`--prompt-interactive=${text}`],
    fork: ({ id }) => ({ args: ['--resume', id, '--fork-session'] }),
    start: startWithFiles,
    putBack: putBackInPlace(/^(?:projects\/[^/]+\/(?:chats|subagents)|todos|plans|file-history)\//),
  },
};
