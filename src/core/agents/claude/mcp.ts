import path from 'node:path';
import { addArguments, mcpServersJson, mcpServersOf, type McpSupport } from '../toolkit/mcp.ts';

export const mcp: McpSupport = {
  file: (env, home) => path.join(env.CLAUDE_CONFIG_DIR || home, '.claude.json'),
  config: mcpServersJson,
  add: (server) => addArguments(server, '--scope', 'user'),
  // As one word: with a space, the option would take a prompt that follows for more of its values.
  launch: (server) => ({ args: [`--mcp-config=${JSON.stringify(mcpServersOf(server))}`] }),
};
