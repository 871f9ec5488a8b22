import fs from 'node:fs';
import { objects, string } from '../../src/core/base/json.ts';
import { localDay } from '../../src/core/search/query/dates.ts';
import type { Bench } from '../bench.ts';
import { appendPrompt } from '../corpus/append.ts';
import { refOf } from '../corpus/corpus.ts';
import { type Home, jsonOf } from '../support/home.ts';
import { installGit, installStandIns } from '../support/project.ts';
import { duration } from '../support/report.ts';
import { rethread } from '../support/rethread.ts';
import type { Screen, Terminal } from '../support/terminal.ts';
import { createBlamedFile } from './blamed-file.ts';

export const FEATURES = {
  outline: 'Outline of a typical session',
  largestOutline: 'Outline of the largest session',
  blameFile: 'Blame a file of 1,000 lines',
  blameLine: 'Blame one line',
  blameCommit: 'Blame a commit',
  waiting: 'What is waiting',
  failed: 'Filter by `is:failed`',
  log: 'Log of a day',
  latestLog: 'Log of the last day before yesterday',
  cost: 'Cost of all time',
  secrets: 'Secrets in all sessions',
  handOff: 'Plan a hand-off of a typical session',
  largestHandOff: 'Plan a hand-off of the largest session',
} as const;

/** A time in milliseconds, or a figure that is none. */
export type Timing = readonly [feature: keyof typeof FEATURES, figure: number | string];

/** What every interface is asked about. */
export interface Subject {
  readonly home: Home;
  readonly runs: number;
  /** A git repository, and the file in it to blame. */
  readonly cwd: string;
  readonly file: string;
  readonly typical: string;
  readonly largest: string;
  /** Only the largest session has it. */
  readonly word: string;
  /** That of the session in the middle of the list. */
  readonly day: string;
}

/** A scan for secrets reads every session, so it is stopped after this long. Every interface runs the same scan. */
export const SCAN_LIMIT_MS = { commandLine: 20_000, others: 3000 };

export const partOfScan = (done: string | number, ms: number): string =>
  `stopped at ${done} sessions, ${duration(ms)}`;

/** How many sessions a terminal says have been scanned. */
const scanProgressOn = ({ lines }: Screen): string | undefined =>
  /Looking for secrets: ([\d,]+)/.exec(lines.join('\n'))?.[1];

const showsScanResult = ({ lines }: Screen): boolean =>
  /No secret of|\d secrets? in|\[masked\]/.test(lines.join('\n'));

/** Times a scan that has been started on a terminal. */
export async function timeScan(terminal: Terminal, startedAt: number, limitMs: number): Promise<Timing[1]> {
  let done: string | undefined;
  const endedAt = await terminal.frame((screen) => {
    done = scanProgressOn(screen);
    return done ? performance.now() - startedAt > limitMs : showsScanResult(screen);
  });
  return done ? partOfScan(done, endedAt - startedAt) : endedAt - startedAt;
}

export const otherAgent = (ref: string): string => (ref.startsWith('claude:') ? 'codex' : 'claude');

export async function* withSubject<T>(
  bench: Bench,
  work: (subject: Subject) => AsyncIterable<T>,
): AsyncIterable<T> {
  const word = appendPrompt(bench.corpus, bench.home().folder);
  const home = await bench.indexed();
  installStandIns(home);
  installGit(home);
  const sessions = objects(jsonOf(await home.run(rethread('list', '--all', '--json'))).sessions);
  const day = localDay(Date.parse(string(sessions[sessions.length >> 1]?.updatedAt) ?? ''));
  const { cwd, file } = await createBlamedFile(home);
  const [typical, largest] = [refOf(bench.corpus.typical), refOf(bench.corpus.largest)];
  yield* work({ home, runs: bench.quickRuns, cwd, file, typical, largest, word, day });
  fs.rmSync(cwd, { recursive: true });
}
