import type { Bench } from '../bench.ts';
import type { Contender } from '../peers/contender.ts';
import { QUERIES } from '../ranking/queries.ts';
import { copyStores, type LabelledQuery, readQueries } from '../ranking/real.ts';
import { writeSessions } from '../ranking/write.ts';
import { Home } from '../support/home.ts';
import { ours, percent, type Row } from '../support/report.ts';

const TOP = 5;

/** Each fills a home with sessions, and gives the queries on them. */
type LayOut = (home: string) => LabelledQuery[];

const madeUp: LayOut = (home) => {
  const ids = writeSessions(home);
  return Object.entries(QUERIES).flatMap(([kind, queries]) =>
    queries.map(([query, name]) => ({ kind, query, relevant: [ids.get(name)!] })),
  );
};

/** For each query, where the tool put the first right session: from 0, and -1 for nowhere. */
async function placesBy(tool: Contender, home: Home, layOut: LayOut) {
  const queries = layOut(home.folder);
  await tool.index(home);
  const result = await tool.serving(home, async () => {
    const places = [];
    for (const { kind, query, relevant } of queries) {
      const { ids } = await tool.search(home, query);
      places.push({ kind, query, place: ids.findIndex((id) => relevant.includes(id)) });
    }
    return { tool: tool.name, read: await tool.countSessions(home), places };
  });
  home.remove();
  return result;
}

export async function* ranking({ contenders, scratch, labelled: real }: Bench): AsyncIterable<Row> {
  const layOut: LayOut = real
    ? (home) => {
        copyStores(real.home, home);
        return readQueries(real.queries);
      }
    : madeUp;
  const results: Awaited<ReturnType<typeof placesBy>>[] = [];
  for (const tool of contenders) results.push(await placesBy(tool, new Home(scratch), layOut));
  const row = (measure: string, figureOf: (result: (typeof results)[number]) => string): Row => [
    measure,
    Object.fromEntries(results.map((result) => [result.tool, figureOf(result)])),
  ];

  const { places: own, read } = results[0]!;
  yield row('Sessions read', (result) => String(result.read));
  for (const kind of [undefined, ...new Set(own.map((one) => one.kind))]) {
    const ofKind = (places: typeof own) => places.filter((one) => kind === undefined || one.kind === kind);
    yield row(`${kind ?? 'All'} (${ofKind(own).length}): first / in the top five`, ({ places }) => {
      const within = (count: number) =>
        ofKind(places).filter(({ place }) => place >= 0 && place < count).length;
      return [1, TOP].map((count) => percent(within(count) / ofKind(places).length)).join(' / ');
    });
  }
  for (const { query, place } of own)
    if (place < 0 || place >= TOP)
      yield ours(`Missed: ${query}`, place < 0 ? 'absent' : `number ${place + 1}`);

  // The tools differ on what counts as a session in real history.
  const short = real ? undefined : results.find((result) => result.read !== read);
  if (short) throw new Error(`${short.tool} read ${short.read} sessions, and Rethread ${read}.`);
}
