import type { Changes } from '../../live/changes.ts';

const QUIET_MS = 15_000;

/** V8 keeps the heap that indexing grew until it is pressed. An inspector session can press it, and opens no port. */
export function shrinkWhenQuiet(activity: Changes): void {
  const timer = setTimeout(() => {
    const session = new (process.getBuiltinModule('node:inspector').Session)();
    session.connect();
    session.post('HeapProfiler.collectGarbage', () => setImmediate(() => session.disconnect()));
  }, QUIET_MS).unref();
  activity.listen(() => timer.refresh());
}
