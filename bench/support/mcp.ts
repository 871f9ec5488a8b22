import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import type { Home } from './home.ts';
import { rethread } from './rethread.ts';

/** In every answer that quotes a session. */
export const QUOTED = '<quoted-history';

/** Fails unless the answer has the expected text. */
type Call = (tool: string, input: Record<string, unknown>, expected: string) => Promise<void>;

/** With a `rethread mcp` that has just been started. */
export async function withMcp<T>({ env }: Home, cwd: string, work: (call: Call) => Promise<T>): Promise<T> {
  const [command, ...args] = rethread('mcp', '--all-projects');
  const client = new Client({ name: 'bench', version: '1' });
  try {
    await client.connect(new StdioClientTransport({ command, args, cwd, env }));
    return await work(async (name, input, expected) => {
      const { content, isError } = await client.callTool({ name, arguments: input });
      const text = JSON.stringify(content);
      if (isError || !text.includes(expected)) throw new Error(`${name} answered ${text.slice(0, 300)}`);
    });
  } finally {
    await client.close();
  }
}
