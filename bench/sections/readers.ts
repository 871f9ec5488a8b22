// Every format of every agent, on the same sessions.
import { messageOf } from '../../src/core/base/errors.ts';
import type { Bench } from '../bench.ts';
import { times } from '../corpus/random.ts';
import { FORMATS } from '../stores/formats.ts';
import { type MadeSession, sessionMaker, wordOf } from '../stores/session.ts';
import { appenderTo, writeStore } from '../stores/store.ts';
import { Home } from '../support/home.ts';
import type { Row } from '../support/report.ts';
import { survey } from '../support/survey.ts';

const SMALL = { sessions: 10, mean: 30_000, largest: 200_000 };
/** For each session of the corpus. */
const LARGE = { sessions: 0.15, mean: 100_000, largest: 5000 };

export async function* readers({ inputs, scratch }: Bench): AsyncIterable<Row> {
  const make = sessionMaker(inputs.seed);
  const sessionsOf = ({ sessions, mean, largest }: typeof SMALL): [MadeSession, ...MadeSession[]] => [
    make(sessions, largest),
    ...times(sessions - 1, (at) => make(at + 1, { mean })),
  ];
  const sizes = {
    small: sessionsOf(SMALL),
    large: sessionsOf({
      ...LARGE,
      sessions: Math.ceil(LARGE.sessions * inputs.sessions),
      largest: LARGE.largest * inputs.sessions,
    }),
  };
  const faults: string[] = [];
  for (const [size, sessions] of Object.entries(sizes))
    for (const [name, format] of Object.entries(FORMATS)) {
      if (!name.includes(inputs.format)) continue;
      const [home, [largest]] = [new Home(scratch), sessions];
      writeStore(home.folder, format, sessions);
      const store = {
        sessions: sessions.length,
        word: wordOf(largest.number),
        append: appenderTo(home.folder, format, largest),
      };
      try {
        yield [`${name}, ${size}`, await survey(home, store)];
      } catch (error) {
        faults.push(`${name}, ${size}: ${messageOf(error)}`);
      }
    }
  if (faults.length > 0) throw new Error(faults.join('\n'));
}
