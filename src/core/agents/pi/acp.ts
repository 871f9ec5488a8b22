import { object } from '../../base/json.ts';
import type { Acp } from '../acp.ts';

// No `readOnly`: the adapter passes no arguments on, and Pi asks before nothing.
export const acp: Acp = {
  adapter: { program: 'pi-acp', install: 'npm install -g pi-acp', commandVariable: 'PI_ACP_PI_COMMAND' },
  signIn: 'pi',
  greetingIn: ({ _meta }) => object(object(_meta).piAcp).startupInfo,
};
