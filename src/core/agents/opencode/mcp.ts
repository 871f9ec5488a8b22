import path from 'node:path';
import { isObject, object, parseJson } from '../../base/json.ts';
import { addArguments, type McpServer, type McpSupport } from '../toolkit/mcp.ts';
import { releaseOf } from '../toolkit/release.ts';
import { OPENCODE, type Product } from './product.ts';

const entry = ({ name, command, args, env }: McpServer) => ({
  [name]: { type: 'local', command: [command, ...args], environment: env },
});

export const mcpOf = ({ name, prefix }: Product): McpSupport => ({
  file: (env, home) => path.join(env.XDG_CONFIG_HOME || path.join(home, '.config'), name, `${name}.json`),
  config: (server) => JSON.stringify({ mcp: entry(server) }, null, 2),
  launch(server, { env }) {
    const variable = `${prefix}_CONFIG_CONTENT`;
    const own = parseJson(env[variable] || '{}');
    // The user's own value may have comments. It matters more than the server.
    if (!isObject(own)) return {};
    const settings = { ...own, mcp: { ...entry(server), ...object(own.mcp) } };
    return { env: { [variable]: JSON.stringify(settings) } };
  },
});

export const mcp: McpSupport = {
  ...mcpOf(OPENCODE),
  // Version 1's command asks questions.
  add: (server, version) =>
    (releaseOf(version())?.major ?? 2) >= 2 ? addArguments(server, '--global') : undefined,
};
