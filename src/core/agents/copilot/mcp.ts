import path from 'node:path';
import { addArguments, type McpServer, mcpServersOf, type McpSupport } from '../toolkit/mcp.ts';
import { sessionState } from './session-state.ts';

const settings = (server: McpServer) => mcpServersOf(server, { type: 'local', tools: ['*'] });

export const mcp: McpSupport = {
  file: (env, home) => path.join(sessionState.root(env, home), 'mcp-config.json'),
  config: (server) => JSON.stringify(settings(server), null, 2),
  add: (server) => addArguments(server),
  launch: (server) => ({ args: [`--additional-mcp-config=${JSON.stringify(settings(server))}`] }),
};
