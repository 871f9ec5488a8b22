import { mcpServersJson, mcpServersOf, type McpSupport } from '../toolkit/mcp.ts';

export const mcp: McpSupport = {
  file: '~/.claude.json',
  config: mcpServersJson,
  // As one word: with a space, the option would take a prompt that follows for more of its values.
  launch: (server) => ({ args: [`--mcp-config=${JSON.stringify(mcpServersOf(server))}`] }),
};
