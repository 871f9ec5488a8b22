import { mcpServersJson, mcpServersOf, type McpSupport } from '../toolkit/mcp.ts';

export const mcp: McpSupport = {
  file: '~/.qwen/settings.json',
  config: mcpServersJson,
  launch: (server) => ({ args: ['--mcp-config', JSON.stringify(mcpServersOf(server))] }),
};
