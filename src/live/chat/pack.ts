import { setTimeout as sleep } from 'node:timers/promises';
import { type ContextPack, contextPack } from '../../core/context/pack.ts';
import type { History } from '../../core/history/history.ts';
import { type Changes, follow } from '../changes.ts';
import type { Setup } from './setup.ts';

/** Making a pack can mean looking through the repository, and the history changes with every word that an agent writes. */
const REST_PER_WORK = 10;

/** The pack to show beside the composer. A client sends back the items that it showed, and those are what is sent. */
export function followPack(
  history: History,
  changes: Changes,
  { cwd, ref }: Pick<Setup, 'cwd' | 'ref'>,
  signal: AbortSignal,
): AsyncIterable<ContextPack> {
  let restsUntil = 0;
  async function read(): Promise<ContextPack> {
    await sleep(Math.max(0, restsUntil - performance.now()));
    const start = performance.now();
    const pack = await contextPack(history, cwd, { session: ref });
    restsUntil = performance.now() + Math.min(2000, (performance.now() - start) * REST_PER_WORK);
    return pack;
  }
  return follow([changes], read, signal);
}
