import type { Acp } from '../acp.ts';

const MODE = 'rethread-chat';
const permission = { '*': 'deny', read: 'allow', grep: 'allow', glob: 'allow', 'rethread_*': 'allow' };

export const acp: Acp = {
  args: ['acp'],
  signIn: 'opencode auth login',
  // A mode of its own, because the rules of a mode outrank all others.
  readOnly: {
    env: { OPENCODE_CONFIG_CONTENT: JSON.stringify({ agent: { [MODE]: { mode: 'primary', permission } } }) },
    mode: MODE,
  },
};
