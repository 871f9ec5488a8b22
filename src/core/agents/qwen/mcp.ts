import path from 'node:path';
import { addArgumentsProgramFirst, mcpServersJson, mcpServersOf, type McpSupport } from '../toolkit/mcp.ts';
import { settingsFolder } from './folders.ts';

export const mcp: McpSupport = {
  file: (env, home) => path.join(settingsFolder(env, home), 'settings.json'),
  config: mcpServersJson,
  add: addArgumentsProgramFirst,
  launch: (server) => ({ args: ['--mcp-config', JSON.stringify(mcpServersOf(server))] }),
};
