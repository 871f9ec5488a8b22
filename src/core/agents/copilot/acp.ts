import type { Acp } from '../acp.ts';

export const acp: Acp = {
  args: ['--acp'],
  signIn: 'copilot login',
  readOnly: {
    args: () => [
      '--available-tools',
      'view',
      'grep',
      'rg',
      'glob',
      'rethread',
      '--deny-tool',
      'write',
      'shell',
    ],
  },
};
