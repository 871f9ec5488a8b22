import type { Corpus } from './corpus/corpus.ts';
import type { Contender } from './peers/contender.ts';
import { Home } from './support/home.ts';
import type { Row } from './support/report.ts';
import { rethread } from './support/rethread.ts';

/** Each row is printed even if a later one fails. */
export type Section = (bench: Bench) => AsyncIterable<Row>;

const QUICK_RUNS_PER_RUN = 5;

/** What the sections share. */
export class Bench {
  readonly scratch: string;
  readonly corpus: Corpus;
  /** Rethread, then the peers. */
  readonly contenders: readonly Contender[];
  /** Of work that takes seconds. */
  readonly runs: number;
  readonly quickRuns: number;
  #indexed?: Home;

  constructor(scratch: string, corpus: Corpus, contenders: readonly Contender[], runs: number) {
    [this.scratch, this.corpus, this.contenders] = [scratch, corpus, contenders];
    [this.runs, this.quickRuns] = [runs, runs * QUICK_RUNS_PER_RUN];
  }

  /** The one home that Rethread's own sections use, completely indexed. */
  async indexed(): Promise<Home> {
    const home = (this.#indexed ??= new Home(this.scratch).reset(this.corpus));
    await home.run(rethread('refresh'));
    return home;
  }
}
