import { type McpServer, mcpServersOf, type McpSupport } from '../toolkit/mcp.ts';

const settings = (server: McpServer) => mcpServersOf(server, { type: 'local', tools: ['*'] });

export const mcp: McpSupport = {
  file: '~/.copilot/mcp-config.json',
  config: (server) => JSON.stringify(settings(server), null, 2),
  launch: (server) => ({ args: [`--additional-mcp-config=${JSON.stringify(settings(server))}`] }),
};
