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
  /** Rethread, then the peers. */
  readonly contenders: readonly Contender[];
  /** Of work that takes seconds. */
  readonly runs: number;
  readonly peerLimitMs: number;
  /** A home folder with real sessions, and the file of queries on them. */
  readonly labelled?: { readonly home: string; readonly queries: string };
}

/** What the sections that measure one corpus share. */
export interface Bench extends Setting {
  readonly corpus: Corpus;
  readonly quickRuns: number;
  /** The home with the corpus that Rethread's own sections use, in whatever state the last one left it. */
  readonly home: () => Home;
  /** That home, completely indexed. */
  readonly indexed: () => Promise<Home>;
  /** The bench for a generated corpus of ten times the sessions. */
  readonly tenTimes: () => Bench;
}

function once<T>(make: () => T): () => T {
  let made: T | undefined;
  return () => (made ??= make());
}

/** The corpus is made when a section first reads it. */
export function createBench(setting: Setting, makeCorpus: () => Corpus): Bench {
  const corpus = once(makeCorpus);
  const home = once(() => new Home(setting.scratch).reset(corpus()));
  return {
    ...setting,
    get corpus() {
      return corpus();
    },
    quickRuns: setting.runs * QUICK_RUNS_PER_RUN,
    home,
    async indexed() {
      await home().run(rethread('refresh'));
      return home();
    },
    tenTimes: once(() => createBench({ ...setting, runs: 1 }, () => setting.inputs.tenTimes(corpus()))),
  };
}
