// One very large session file, and one very large database.
import fs from 'node:fs';
import type { Bench } from '../bench.ts';
import { appendPrompt, appendText } from '../corpus/append.ts';
import { type Corpus, refOf } from '../corpus/corpus.ts';
import { otherAgent } from '../features/subject.ts';
import { opencode2 } from '../stores/databases.ts';
import { sessionMaker, wordOf } from '../stores/session.ts';
import { appenderTo, writeStore } from '../stores/store.ts';
import { Home } from '../support/home.ts';
import { withPeakMemory } from '../support/processes.ts';
import { installStandIns } from '../support/project.ts';
import { duration, mark, megabytes, type Row } from '../support/report.ts';
import { rethread } from '../support/rethread.ts';
import { survey } from '../support/survey.ts';

/** For each session of the corpus. */
const FILE_BYTES = 1e6;
const DATABASE = { sessions: 3, mean: 100_000, largest: 10_000 };

const HAND_OFF_MARK = { ms: 2000, bytes: 400e6 };

export const largeFileOf = ({ inputs }: Bench): Corpus => inputs.uniform(1, FILE_BYTES * inputs.sessions);

async function planHandOff(home: Home, ref: string): Promise<Row[1]> {
  installStandIns(home);
  const plan = rethread('fork', ref, '--to', otherAgent(ref), '--cwd', home.folder, '--dry-run');
  const { ms, peakBytes } = await withPeakMemory(() => home.run(plan));
  const limits = `${duration(HAND_OFF_MARK.ms)}, ${megabytes(HAND_OFF_MARK.bytes)}`;
  return {
    'Plan a hand-off': `${duration(ms)}, ${megabytes(peakBytes)}`,
    ...mark(`the plan in ${limits}`, ms < HAND_OFF_MARK.ms && peakBytes < HAND_OFF_MARK.bytes),
  };
}

export async function* largeFile(bench: Bench): AsyncIterable<Row> {
  const corpus = largeFileOf(bench);
  const home = new Home(bench.scratch).reset(corpus);
  const figures = await survey(home, {
    sessions: 1,
    word: appendPrompt(corpus, home.folder),
    append: (prompt) => appendText(corpus, home.folder, prompt),
    more: () => planHandOff(home, refOf(corpus.largest)),
  });
  yield [`One session of ${corpus.largest.agent}`, figures];
}

export async function* largeDatabase({ inputs, scratch }: Bench): AsyncIterable<Row> {
  const [make, sessions] = [sessionMaker(inputs.seed), DATABASE.sessions * inputs.sessions];
  const largest = make(sessions, DATABASE.largest * inputs.sessions);
  function* all() {
    for (let number = 1; number < sessions; number++) yield make(number, DATABASE);
    yield largest;
  }
  const made = inputs.made(`opencode-${sessions}`, (to) => writeStore(to, opencode2, all()));
  const home = new Home(scratch);
  fs.cpSync(made, home.folder, { recursive: true });
  const append = appenderTo(home.folder, opencode2, largest);
  yield ['One OpenCode database', await survey(home, { sessions, word: wordOf(sessions), append })];
}
