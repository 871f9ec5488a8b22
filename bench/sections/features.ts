// Outline, blame, states, log, cost, secrets and hand-off, through each interface that has them.
import type { Bench } from '../bench.ts';
import { asBrowserCalls } from '../features/browser-calls.ts';
import { onCommandLine } from '../features/command-line.ts';
import { inPicker } from '../features/picker-keys.ts';
import { FEATURES, withSubject } from '../features/subject.ts';
import { overMcp } from '../features/thread-tools.ts';
import { despiteFailures, duration, mark, type Row } from '../support/report.ts';

const INTERFACES = {
  'Command line': onCommandLine,
  Picker: inPicker,
  'Browser calls': asBrowserCalls,
  MCP: overMcp,
};

const BLAME_MARK = { sessions: 2000, ms: 1000 };

export const features = (bench: Bench): AsyncIterable<Row> =>
  withSubject(bench, (subject) =>
    despiteFailures(
      Object.entries(INTERFACES).map(async function* ([column, measure]): AsyncIterable<Row> {
        for await (const [feature, figure] of measure(subject)) {
          const isTime = typeof figure === 'number';
          yield [FEATURES[feature], { [column]: isTime ? duration(figure) : figure }];
          const isMarked =
            feature === 'blameFile' &&
            measure === onCommandLine &&
            bench.corpus.sessions.length <= BLAME_MARK.sessions;
          if (isTime && isMarked)
            yield [FEATURES[feature], mark(duration(BLAME_MARK.ms), figure < BLAME_MARK.ms)];
        }
      }),
    ),
  );
