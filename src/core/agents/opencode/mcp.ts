import path from 'node:path';
import { isObject, object, parseJson } from '../../base/json.ts';
import { addArguments, type McpServer, type McpSupport } from '../toolkit/mcp.ts';
import { releaseOf } from '../toolkit/release.ts';

const entry = ({ name, command, args, env }: McpServer) => ({
  [name]: { type: 'local', command: [command, ...args], environment: env },
});

export const mcp: McpSupport = {
  file: (env, home) =>
    path.join(env.XDG_CONFIG_HOME || path.join(home, '.config'), 'opencode', 'opencode.json'),
  config: (server) => JSON.stringify({ mcp: entry(server) }, null, 2),
  // Version 1's command asks questions.
  add: (server, version) =>
    (releaseOf(version())?.major ?? 2) >= 2 ? addArguments(server, '--global') : undefined,
  launch(server, { env }) {
    const own = parseJson(env.OPENCODE_CONFIG_CONTENT || '{}');
    // The user's own value may have comments. It matters more than the server.
    if (!isObject(own)) return {};
    const settings = { ...own, mcp: { ...entry(server), ...object(own.mcp) } };
    return { env: { OPENCODE_CONFIG_CONTENT: JSON.stringify(settings) } };
  },
};
