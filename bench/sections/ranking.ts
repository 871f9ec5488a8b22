import type { Bench } from '../bench.ts';
import type { Contender } from '../peers/contender.ts';
import { QUERIES } from '../ranking/queries.ts';
import { writeSessions } from '../ranking/write.ts';
import { Home } from '../support/home.ts';
import { ours, outOf, type Row } from '../support/report.ts';

const CUTS = { 'first hit': 1, 'top five': 5 };

/** For each query, the names of the sessions that the tool gave, best first. */
async function answersOf(tool: Contender, home: Home): Promise<Map<string, (string | undefined)[]>> {
  const names = writeSessions(home.folder);
  await tool.index(home);
  return tool.serving(home, async () => {
    const read = await tool.countSessions(home);
    if (read !== names.size) throw new Error(`${tool.name} read ${outOf(read, names.size)} sessions.`);
    const answers = new Map<string, (string | undefined)[]>();
    for (const [query] of Object.values(QUERIES).flat())
      answers.set(
        query,
        (await tool.search(home, query)).ids.map((id) => names.get(id)),
      );
    return answers;
  });
}

export async function* ranking({ contenders, scratch }: Bench): AsyncIterable<Row> {
  const results = [];
  for (const tool of contenders)
    results.push({ tool: tool.name, answers: await answersOf(tool, new Home(scratch)) });

  for (const [kind, queries] of Object.entries(QUERIES))
    for (const [cut, count] of Object.entries(CUTS)) {
      const figures = results.map(({ tool, answers }) => {
        const hits = queries.filter(([query, right]) => answers.get(query)?.slice(0, count).includes(right));
        return [tool, outOf(hits.length, queries.length)] as const;
      });
      yield [`${kind}: ${cut}`, Object.fromEntries(figures)];
    }

  for (const [query, right] of Object.values(QUERIES).flat()) {
    const given = results[0]?.answers.get(query) ?? [];
    const place = given.indexOf(right) + 1;
    if (place !== 1)
      yield ours(
        `Not first: ${query}`,
        `${right} is ${place ? `number ${place}` : 'absent'}; first is ${given[0] ?? 'nothing'}`,
      );
  }
}
