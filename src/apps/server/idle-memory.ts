const QUIET_MS = 2000;
/** Less than this is not worth the pause. */
const GROWTH_BYTES = 12 * 1024 * 1024;

/**
 * Gives back, once, the memory that a spell of work took. Returns the function to call at each sign of work.
 * V8 keeps a grown heap until it is pressed. An inspector session can press it, and opens no port.
 */
export function shrinkWhenQuiet(): () => void {
  let restingBytes = 0;
  const timer = setTimeout(() => {
    if (process.memoryUsage.rss() < restingBytes + GROWTH_BYTES) return;
    const session = new (process.getBuiltinModule('node:inspector').Session)();
    session.connect();
    session.post('HeapProfiler.collectGarbage', () =>
      setImmediate(() => {
        session.disconnect();
        restingBytes = process.memoryUsage.rss();
      }),
    );
  }, QUIET_MS).unref();
  return () => timer.refresh();
}
