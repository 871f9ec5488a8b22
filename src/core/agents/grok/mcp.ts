import path from 'node:path';
import { addArguments, mcpServersToml, type McpSupport } from '../toolkit/mcp.ts';
import { sessionFolders } from './session-folders.ts';

export const mcp: McpSupport = {
  file: (env, home) => path.join(sessionFolders.root(env, home), 'config.toml'),
  config: mcpServersToml,
  add: (server) => addArguments(server),
};
