import path from 'node:path';
import type { Agent } from '../agent.ts';
import { startWithId } from '../binding.ts';
import { acp } from './acp.ts';
import { chatsFormat } from './chats.ts';
import { continuationIn } from './continuation.ts';
import { mcp } from './mcp.ts';

const FOLDER = '.gemini';
const chats = chatsFormat('chats', (env, home) => path.join(env.GEMINI_CLI_HOME || home, FOLDER));

export const gemini: Agent = {
  name: 'gemini',
  label: 'Gemini CLI',
  manual: {
    stores: '`~/.gemini/tmp/*/chats`',
    limits: "Resumes only in the session's folder, and never a subagent.",
    packages: ['@google/gemini-cli'],
  },
  programs: ['gemini'],
  install: 'npm install -g @google/gemini-cli',
  acp,
  deletesAfterDays: 30,
  binding: { start: startWithId },
  storeVariables: ['GEMINI_CLI_HOME'],
  // The variable names the folder above the store. A profile may name either.
  homeEnv: (home) => ({ GEMINI_CLI_HOME: path.basename(home) === FOLDER ? path.dirname(home) : home }),
  mcp,
  formats: [
    chats,
    // Where it writes from inside the macOS sandbox.
    chatsFormat('sandbox-chats', (env, home) => path.join(env.GEMINI_CLI_HOME || home, '.cache', FOLDER)),
  ],
  resume({ id, format, facts }) {
    if (facts.relation === 'subagent') return { refused: 'Gemini CLI cannot resume a subagent.' };
    if (!facts.cwd)
      return { refused: 'Gemini CLI resumes a session only in its own folder, and did not record which.' };
    return [...(format === 'sandbox-chats' ? ['--sandbox'] : []), '--resume', id];
  },
  continuation: continuationIn(chats),
};
