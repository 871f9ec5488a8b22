import path from 'node:path';
import { addArgumentsProgramFirst, mcpServersJson, type McpSupport } from '../toolkit/mcp.ts';

export const mcp: McpSupport = {
  file: (env, home) => path.join(env.GEMINI_CLI_HOME || home, '.gemini', 'settings.json'),
  config: mcpServersJson,
  add: addArgumentsProgramFirst,
};
