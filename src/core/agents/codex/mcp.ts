import path from 'node:path';
import { mcpServersToml, type McpSupport, tomlFields } from '../toolkit/mcp.ts';
import { rollouts } from './rollouts.ts';

export const mcp: McpSupport = {
  file: (env, home) => path.join(rollouts.root(env, home), 'config.toml'),
  config: mcpServersToml,
  launch: (server) => ({ args: ['-c', `mcp_servers.${server.name}={${tomlFields(server).join(', ')}}`] }),
};
