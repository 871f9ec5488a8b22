import path from 'node:path';
import { mcpServersOf, type McpSupport } from '../toolkit/mcp.ts';
import { agentFolder } from './sessions.ts';

/** Otherwise the model reaches the tools only from scripts. */
const DIRECT = { exposure: 'direct' };

export const mcp: McpSupport = {
  file: (env, home) => path.join(agentFolder(env, home), 'mcp.json'),
  config: (server) => JSON.stringify(mcpServersOf(server, DIRECT), null, 2),
  // Pi has no option for a server, but an extension may add one. Releases before MCP lack the function.
  launch({ name, ...entry }, { save }) {
    const values = [name, { ...entry, ...DIRECT }].map((value) => JSON.stringify(value)).join(', ');
    const extension = `export default (pi) => void pi.registerMcpServer?.(${values});\n`;
    return { args: ['--extension', save(`${name}.js`, extension)] };
  },
};
