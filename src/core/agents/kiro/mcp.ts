import path from 'node:path';
import { mcpServersJson, type McpSupport } from '../toolkit/mcp.ts';
import { kiroHome } from './event-logs.ts';

export const mcp: McpSupport = {
  file: (env, home) => path.join(kiroHome(env, home), 'settings', 'mcp.json'),
  config: mcpServersJson,
};
