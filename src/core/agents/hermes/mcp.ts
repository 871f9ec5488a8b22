import path from 'node:path';
import type { McpSupport } from '../toolkit/mcp.ts';
import { StoreScan } from '../toolkit/store-scan.ts';
import { stateDatabase } from './stores.ts';

/** Each of Hermes's own profiles has its own settings. */
function activeFolder(root: string): string {
  const name = new StoreScan(root).text('active_profile')?.trim();
  return name && name !== 'default' ? path.join(root, 'profiles', name) : root;
}

export const mcp: McpSupport = {
  file: (env, home) => path.join(activeFolder(stateDatabase.root(env, home)), 'config.yaml'),
  config: ({ name, ...entry }) =>
    [
      'mcp_servers:',
      `  ${name}:`,
      ...Object.entries(entry).map(([key, value]) => `    ${key}: ${JSON.stringify(value)}`),
    ].join('\n'),
};
