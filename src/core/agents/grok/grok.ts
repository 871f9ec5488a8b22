import path from 'node:path';
import type { Agent } from '../agent.ts';
import { startWithId } from '../binding.ts';
import { putBackInPlace } from '../toolkit/writing.ts';
import { mcp } from './mcp.ts';
import { sessionFolders } from './session-folders.ts';

export const grok: Agent = {
  name: 'grok',
  label: 'Grok',
  manual: {
    stores: '`~/.grok/sessions`',
    limits: 'Earlier releases delete history after 30 days (`storage.cleanup_ttl_days`).',
    packages: ['@xai-official/grok'],
  },
  programs: ['grok'],
  install: 'npm install -g @xai-official/grok',
  acp: { args: ['agent', 'stdio'], signIn: 'grok login' },
  binding: { start: startWithId },
  storeVariables: ['GROK_HOME'],
  homeEnv: (home) => ({ GROK_HOME: path.resolve(home) }),
  mcp,
  formats: [sessionFolders],
  resume: ({ id }) => ['--resume', id],
  continuation: {
    options: {
      oneOff: `-p --single --prompt-file --prompt-json --output-format --json-schema --max-turns
      --include-partial-messages --verbatim`,
      switches: `--always-approve --debug --disable-web-search --fullscreen --minimal --oauth --restore-code
      --yolo`,
    },
    instruct: (text, { args }) =>
      args.some((arg) => arg.startsWith('--rules')) ? {} : { args: [`--rules=${text}`] },
    prompt: (text) => ['--', text],
    fork: ({ id }, newId) => ({ args: ['--resume', id, '--fork-session', '--session-id', newId], id: newId }),
    start: (prompt, files, id) => ({ args: ['--session-id', id, prompt(files)], id }),
    putBack: putBackInPlace(/^sessions\/[^/]+\/(?:\.cwd$|[^/]+\/)/),
  },
};
