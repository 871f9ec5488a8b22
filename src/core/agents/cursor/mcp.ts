import path from 'node:path';
import { mcpServersJson, type McpSupport } from '../toolkit/mcp.ts';

export const mcp: McpSupport = {
  file: (_env, home) => path.join(home, '.cursor', 'mcp.json'),
  config: mcpServersJson,
};
