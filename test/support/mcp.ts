import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { onTestFinished } from 'vitest';
import { BIN, cleanEnv } from './cli.ts';

/** The official client. It is closed when the test ends. */
export async function connectMcp(server, options = {}) {
  const client = new Client({ name: 'test', version: '1' }, options);
  await client.connect(new StdioClientTransport(server));
  onTestFinished(() => client.close());
  async function call(name, input) {
    const { content, isError = false } = await client.callTool({ name, arguments: input });
    return { text: content.map((block) => block.type === 'text' && block.text).join(''), isError };
  }
  return { client, call };
}

export const mcpServerIn = (home, cwd, ...flags) => ({
  command: process.execPath,
  args: [BIN, 'mcp', ...flags],
  cwd,
  env: cleanEnv(home),
});
