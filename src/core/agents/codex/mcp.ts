import { mcpServersToml, type McpSupport, tomlFields } from '../toolkit/mcp.ts';

export const mcp: McpSupport = {
  file: '~/.codex/config.toml',
  config: mcpServersToml,
  launch: (server) => ({ args: ['-c', `mcp_servers.${server.name}={${tomlFields(server).join(', ')}}`] }),
};
