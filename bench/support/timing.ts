import { setTimeout as sleep } from 'node:timers/promises';

const PATIENCE_MS = 120_000;
const POLL_MS = 20;

/** By nearest rank, so always a value that was measured. */
export const percentile = (values: readonly number[], share: number): number =>
  values.toSorted((a, b) => a - b)[Math.ceil(values.length * share) - 1] ?? NaN;

export const median = (values: readonly number[]): number => percentile(values, 0.5);

export async function timed(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** One after another. No new run starts once `withinMs` have passed. */
export async function repeat<T>(runs: number, work: () => Promise<T>, withinMs = Infinity): Promise<T[]> {
  const stopAt = performance.now() + withinMs;
  const results = [await work()];
  while (results.length < runs && performance.now() < stopAt) results.push(await work());
  return results;
}

export async function until(what: string, condition: () => boolean | Promise<boolean>): Promise<void> {
  const giveUpAt = performance.now() + PATIENCE_MS;
  while (!(await condition())) {
    if (performance.now() > giveUpAt) throw new Error(`Gave up waiting for ${what}.`);
    await sleep(POLL_MS);
  }
}

export function patiently<T>(what: () => string, promise: Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(new Error(`Gave up waiting for ${what()}`)), PATIENCE_MS);
    void promise.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}
