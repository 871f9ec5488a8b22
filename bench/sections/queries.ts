// The refresh and the search alone, in this process: the best 20 sessions with their snippets.
import { History } from '../../src/core/history/history.ts';
import type { Bench } from '../bench.ts';
import { queryOf } from '../corpus/needles.ts';
import { medianTime, ours, type Row, spread } from '../support/report.ts';
import { repeat, timed } from '../support/timing.ts';

const NEEDLES_OF_A_KIND = 40;
const COMMON_WORDS =
  'the to a and is in of it that for this with file test error user data type value config';
const PREFIXES = 'th to an in co re se st pr ca fi te de us ch ma pa tr wi no';
const PHRASES = 'in the,of the,to the,and the,the a,is the,to a,it is,that the,for the,the file,the test';

export async function* queries(bench: Bench): AsyncIterable<Row> {
  const needles = (kind: string, where = /./) =>
    bench.corpus.needles
      .filter((needle) => needle.kind === kind && where.test(needle.where))
      .slice(0, NEEDLES_OF_A_KIND)
      .map(queryOf);
  const kinds = {
    'a common word': COMMON_WORDS.split(' '),
    'a two-letter prefix': PREFIXES.split(' '),
    'a phrase of common words': PHRASES.split(',').map((phrase) => `"${phrase}"`),
    'a rare word': needles('word', /^(?!tool)/),
    'a rare word in tool text': needles('word', /^tool/),
    'words in two messages': needles('pair'),
    Chinese: needles('cjk'),
    'part of a camelCase name': needles('camel'),
  };
  const history = new History((await bench.indexed()).env);
  try {
    const refreshes = await repeat(bench.quickRuns, () => timed(() => history.refresher.catchUp()));
    yield ours('In process, the refresh before a command, with nothing changed', medianTime(refreshes));
    for (const [kind, texts] of Object.entries(kinds)) {
      const times = [];
      // Each once, because a repeated query would be answered from a cache.
      for (const text of texts)
        times.push(
          await timed(() => {
            if (history.search(text).sessions.length === 0) throw new Error(`${text} found nothing.`);
          }),
        );
      yield ours(`In process, ${kind}, p50 / p95`, spread(times));
    }
  } finally {
    history.close();
  }
}
