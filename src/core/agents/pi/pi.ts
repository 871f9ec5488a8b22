import type { Agent } from '../agent.ts';
import { acp } from './acp.ts';
import { binding } from './binding.ts';
import { continuation } from './continuation.ts';
import { mcp } from './mcp.ts';
import { chosenFolder, projectFolders } from './sessions.ts';

export const pi: Agent = {
  name: 'pi',
  label: 'Pi',
  manual: {
    stores: '`~/.pi/agent/sessions`',
    limits: 'Records no git branch.',
    packages: ['@earendil-works/pi-coding-agent'],
  },
  programs: ['pi'],
  install: 'npm install -g @earendil-works/pi-coding-agent',
  acp,
  storeVariables: ['PI_CODING_AGENT_DIR', 'PI_CODING_AGENT_SESSION_DIR'],
  homeEnv: (home) => ({ PI_CODING_AGENT_DIR: home, PI_CODING_AGENT_SESSION_DIR: undefined }),
  mcp,
  binding,
  formats: [projectFolders, chosenFolder],
  // An id is looked up in one folder only, and two sessions may share it. The path is always right.
  resume: ({ file }) => ['--session', file],
  continuation,
};
