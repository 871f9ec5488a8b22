import type { McpSupport } from '../toolkit/mcp.ts';

export const mcp: McpSupport = {
  file: '~/.hermes/config.yaml',
  config: ({ name, ...entry }) =>
    [
      'mcp_servers:',
      `  ${name}:`,
      ...Object.entries(entry).map(([key, value]) => `    ${key}: ${JSON.stringify(value)}`),
    ].join('\n'),
};
