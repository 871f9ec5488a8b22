import path from 'node:path';
import { addArguments, mcpServersToml, type McpSupport, tomlFields } from '../toolkit/mcp.ts';
import { rollouts } from './rollouts.ts';

export const mcp: McpSupport = {
  file: (env, home) => path.join(rollouts.root(env, home), 'config.toml'),
  config: mcpServersToml,
  add: (server) => addArguments(server),
  launch: (server) => ({ args: ['-c', `mcp_servers.${server.name}={${tomlFields(server).join(', ')}}`] }),
};
