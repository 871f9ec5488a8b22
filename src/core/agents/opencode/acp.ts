import type { Acp } from '../acp.ts';
import type { Product } from './product.ts';

const MODE = 'rethread-chat';
const permission = { '*': 'deny', read: 'allow', grep: 'allow', glob: 'allow', 'rethread_*': 'allow' };

export const acpOf = ({ name, prefix }: Product): Acp => ({
  args: ['acp'],
  signIn: `${name} auth login`,
  // A mode of its own, because the rules of a mode outrank all others.
  readOnly: {
    env: {
      [`${prefix}_CONFIG_CONTENT`]: JSON.stringify({ agent: { [MODE]: { mode: 'primary', permission } } }),
    },
    mode: MODE,
  },
});
