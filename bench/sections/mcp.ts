import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import type { Bench } from '../bench.ts';
import { refOf } from '../corpus/corpus.ts';
import { medianTime, ours, type Row } from '../support/report.ts';
import { rethread } from '../support/rethread.ts';
import { repeat, timed } from '../support/timing.ts';
import { COMMON_WORD } from '../support/typing.ts';

export async function* mcp(bench: Bench): AsyncIterable<Row> {
  const { rare, typical, largest } = bench.corpus;
  const { env, folder: cwd } = await bench.indexed();
  const [command, ...args] = rethread('mcp', '--all-projects');
  const calls = [
    ['a rare word', 'find_thread', { query: rare.query }, rare.session],
    ['the commonest word', 'find_thread', { query: COMMON_WORD }, '<quoted-history'],
    ['a typical session', 'read_thread', { ref: refOf(typical) }, '<quoted-history'],
    ['the outline of the largest session', 'read_thread', { ref: refOf(largest) }, '<quoted-history'],
    [
      'a query in the largest session',
      'read_thread',
      { ref: refOf(largest), query: COMMON_WORD },
      '<quoted-history',
    ],
    ['the end of the largest session', 'read_thread', { ref: refOf(largest), page: -1 }, '<quoted-history'],
  ] as const;

  for (const [what, name, input, expected] of calls) {
    const runs = await repeat(bench.runs, async () => {
      const client = new Client({ name: 'bench', version: '1' });
      async function call(): Promise<void> {
        const { content, isError } = await client.callTool({ name, arguments: input });
        const text = JSON.stringify(content);
        if (isError || !text.includes(expected)) throw new Error(`${name} answered ${text.slice(0, 300)}`);
      }
      try {
        const first = await timed(() =>
          client.connect(new StdioClientTransport({ command, args, cwd, env })).then(call),
        );
        return { first, next: await timed(call) };
      } finally {
        await client.close();
      }
    });
    const [first, next] = [runs.map((run) => run.first), runs.map((run) => run.next)];
    yield ours(`\`${name}\`, ${what}: from launch / again`, `${medianTime(first)} / ${medianTime(next)}`);
  }
}
