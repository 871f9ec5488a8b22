/** Says that something has changed, but not what: whoever listens reads the state again. */
export class Changes {
  readonly #listeners = new Set<() => void>();

  /** Returns the function that ends it. */
  listen(listener: () => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  notify(): void {
    for (const listener of this.#listeners) listener();
  }
}

/** However often things change, one follower takes no more than a third of the thread. */
const REST_FACTOR = 2;

/** Yields a value now, and again whenever it differs. A slow reader skips to the latest. */
export async function* follow<T>(
  sources: readonly Changes[],
  read: () => T | Promise<T>,
  signal: AbortSignal,
): AsyncGenerator<T> {
  let wake = () => {};
  const endings = sources.map((source) => source.listen(() => wake()));
  signal.addEventListener('abort', () => wake(), { once: true });
  try {
    for (let last: string | undefined; !signal.aborted;) {
      const changed = new Promise<void>((resolve) => (wake = resolve));
      const startedAt = performance.now();
      const value = await read();
      const restMs = (performance.now() - startedAt) * REST_FACTOR;
      const text = JSON.stringify([value]);
      if (text !== last && !signal.aborted) yield value;
      last = text;
      await Promise.all([changed, restMs > 1 && new Promise((resolve) => setTimeout(resolve, restMs))]);
    }
  } finally {
    for (const end of endings) end();
  }
}

const POLL_MS = 2000;

/** For what no event reports: calls `check` every few seconds, until the signal is aborted. */
export function poll(check: () => void, signal: AbortSignal): void {
  if (signal.aborted) return;
  const timer = setInterval(() => void Promise.resolve().then(check).catch(console.error), POLL_MS);
  signal.addEventListener('abort', () => clearInterval(timer), { once: true });
}
