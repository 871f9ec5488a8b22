import { History } from '../../src/core/history/history.ts';
import type { Bench } from '../bench.ts';
import { type Needle, queryOf } from '../corpus/needles.ts';
import { ours, outOf, type Row } from '../support/report.ts';

const kindOf = ({ kind, where }: Needle) => (kind === 'word' ? `word in ${where}` : kind);

/** A needle is found if its session is the first hit, and an exact one. */
export async function* recall(bench: Bench): AsyncIterable<Row> {
  const { needles } = bench.corpus;
  const history = new History((await bench.indexed()).env);
  const missed = needles.filter((needle) => {
    const { sessions, approximate } = history.search(queryOf(needle));
    return Boolean(approximate) || sessions[0]?.id !== needle.session;
  });
  history.close();
  for (const kind of new Set(needles.map(kindOf))) {
    const count = (some: readonly Needle[]) => some.filter((needle) => kindOf(needle) === kind).length;
    yield ours(`Needles found: ${kind}`, outOf(count(needles) - count(missed), count(needles)));
  }
  if (missed.length > 0)
    throw new Error(
      `missed needles:\n${missed.map(({ query, file }) => `- ${query} in ${file}`).join('\n')}`,
    );
}
