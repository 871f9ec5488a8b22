import path from 'node:path';
import type { Agent } from '../agent.ts';
import { mcpServersJson } from '../toolkit/mcp.ts';
import { putBackInPlace } from '../toolkit/writing.ts';
import { sessionFolders } from './sessions.ts';

export const kimi: Agent = {
  name: 'kimi',
  label: 'Kimi Code',
  manual: {
    stores: '`~/.kimi-code/sessions`',
    limits:
      "Resumes only in the session's folder, and never a subagent. The images that it stores apart are kept but not shown.",
    packages: ['@moonshot-ai/kimi-code'],
  },
  programs: ['kimi'],
  install: 'npm install -g @moonshot-ai/kimi-code',
  acp: { args: ['acp'], signIn: 'kimi login' },
  storeVariables: ['KIMI_CODE_HOME'],
  homeEnv: (home) => ({ KIMI_CODE_HOME: path.resolve(home) }),
  mcp: { file: (env, home) => path.join(sessionFolders.root(env, home), 'mcp.json'), config: mcpServersJson },
  formats: [sessionFolders],
  resume: ({ id, facts }) =>
    facts.relation === 'subagent' ? { refused: 'Kimi Code cannot resume a subagent.' } : ['--session', id],
  continuation: {
    options: {
      oneOff: '-p --prompt --stdin --file --output-format --agent --agent-file',
      switches: '--auto --plan -y --yolo',
    },
    putBack: putBackInPlace(/^sessions\/[^/]+\/[^/]+\/(?:state\.json$|agents\/)/),
  },
};
