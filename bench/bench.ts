import type { Corpus } from './corpus/corpus.ts';
import type { Inputs } from './inputs.ts';
import type { Contender } from './peers/contender.ts';
import { Home } from './support/home.ts';
import type { Row } from './support/report.ts';
import { rethread } from './support/rethread.ts';

/** Each row is printed even if a later one fails. */
export type Section = (bench: Bench) => AsyncIterable<Row>;

const QUICK_RUNS_PER_RUN = 5;

interface Setting {
  readonly scratch: string;
  readonly inputs: Inputs;
  readonly corpus: Corpus;
  /** Rethread, then the peers. */
  readonly contenders: readonly Contender[];
  /** Of work that takes seconds. */
  readonly runs: number;
  readonly peerLimitMs: number;
  /** A home folder with real sessions, and the file of queries on them. */
  readonly real?: { readonly home: string; readonly queries: string };
}

/** What the sections share. */
export interface Bench extends Setting {
  readonly quickRuns: number;
  /** The home with the corpus that Rethread's own sections use, in whatever state the last one left it. */
  readonly home: () => Home;
  /** That home, completely indexed. */
  readonly indexed: () => Promise<Home>;
}

export function createBench(setting: Setting): Bench {
  let shared: Home | undefined;
  const home = () => (shared ??= new Home(setting.scratch).reset(setting.corpus));
  return {
    ...setting,
    quickRuns: setting.runs * QUICK_RUNS_PER_RUN,
    home,
    async indexed() {
      await home().run(rethread('refresh'));
      return home();
    },
  };
}
