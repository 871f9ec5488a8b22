import { number } from '../../base/json.ts';
import type { Tokens } from '../../session/model.ts';

/** For an input count that includes the cached tokens. One that is too small to include them is left as it is. */
export function withoutCached(total: unknown, read: unknown, written: unknown): Omit<Tokens, 'output'> {
  const [input, cacheRead, cacheWrite] = [number(total) ?? 0, number(read) ?? 0, number(written) ?? 0];
  const uncached = input - cacheRead - cacheWrite;
  return { input: uncached < 0 ? input : uncached, cacheRead, cacheWrite };
}
