import type { Acp } from '../acp.ts';

export const acp: Acp = {
  adapter: {
    program: 'codex-acp',
    install: 'npm install -g @agentclientprotocol/codex-acp',
    commandVariable: 'CODEX_PATH',
  },
  signIn: 'codex login',
  readOnly: {
    // The mode alone still runs commands, in a sandbox.
    env: { CODEX_CONFIG: JSON.stringify({ features: { shell_tool: false, unified_exec: false } }) },
    mode: 'read-only',
    // The adapter asks for a missing title in a second thread, which has every tool.
    needsTitle: true,
  },
};
