/** The work of a search that has no natural bound. */
type Activity = 'placing' | 'closeness' | 'reading' | 'pasted' | 'spelling';

/** Work that can stop at each `yield`, and go on in a later search. */
export class Job<Result> {
  result?: Result;
  readonly #steps: Generator<void, Result>;
  #failure?: { error: unknown };

  constructor(steps: Generator<void, Result>) {
    this.#steps = steps;
  }

  step(): void {
    if (this.#failure) throw this.#failure.error;
    try {
      const next = this.#steps.next();
      if (next.done) this.result = next.value;
    } catch (error) {
      // A generator that has thrown would seem to have ended.
      this.#failure = { error };
      throw error;
    }
  }
}

/** Gives each activity the same time, so that none starves another, and a search that is repeated always gets further. */
export class Budget {
  /** How many steps were left undone. */
  refusals = 0;
  /** It is for the first answer to a key, which will be asked for again if it is cut short. */
  readonly #isHurried: boolean;
  readonly #allowedMs: number;
  readonly #spentMs: Record<Activity, number> = {
    placing: 0,
    closeness: 0,
    reading: 0,
    pasted: 0,
    spelling: 0,
  };

  constructor(allowedMs: number, isHurried = false) {
    this.#isHurried = isHurried;
    this.#allowedMs = allowedMs;
  }

  /** Whether to leave work that cannot be cut into steps for the next search. */
  putsOff(): boolean {
    if (this.#isHurried) this.refusals++;
    return this.#isHurried;
  }

  /** Takes the step, unless the activity has had its time. */
  spend(activity: Activity, step: () => void): boolean {
    if (this.#spentMs[activity] > this.#allowedMs) {
      this.refusals++;
      return false;
    }
    const start = process.hrtime.bigint();
    step();
    // Never nothing, whatever the clock's resolution.
    this.#spentMs[activity] += Number(process.hrtime.bigint() - start + 1n) / 1e6;
    return true;
  }

  /** Undefined if time ran out first. */
  finish<Result>(activity: Activity, job: Job<Result>): Result | undefined {
    while (job.result === undefined) if (!this.spend(activity, () => job.step())) break;
    return job.result;
  }
}
