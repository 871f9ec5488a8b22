import type { Acp } from '../acp.ts';

export const acp: Acp = {
  adapter: {
    program: 'claude-agent-acp',
    install: 'npm install -g @agentclientprotocol/claude-agent-acp',
    commandVariable: 'CLAUDE_CODE_EXECUTABLE',
  },
  signIn: 'claude auth login',
  readOnly: {
    // Plan mode would not do: it can be left, and it runs commands.
    meta: {
      claudeCode: {
        options: { tools: ['Read', 'Grep', 'Glob'], strictMcpConfig: true, allowedTools: ['mcp__rethread'] },
      },
    },
    mode: 'default',
  },
};
