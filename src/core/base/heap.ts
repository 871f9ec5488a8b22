/** For work that holds much. By default V8 lets a heap grow to four times what is in use. It lasts for the process. */
export const keepHeapSmall = (): void =>
  process.getBuiltinModule('node:v8').setFlagsFromString('--heap-growing-percent=30');

let collect: (() => void) | undefined;

/** For work that goes through large buffers, of which V8 would let tens of megabytes pile up. It takes a few milliseconds. */
export function collectGarbage(): void {
  if (!collect) process.getBuiltinModule('node:v8').setFlagsFromString('--expose-gc');
  (collect ??= process.getBuiltinModule('node:vm').runInNewContext('gc') as () => void)();
}

/**
 * For the one piece of work of a short command. Node 20 would spend a fifth of it on optimising code that never runs
 * again, and on growing the young heap in small steps. The defaults are put back, since compiled code is saved only under them.
 */
export function asBriefWork<T>(work: () => T): T {
  if (!process.versions.v8.startsWith('11.3.')) return work();
  const { setFlagsFromString } = process.getBuiltinModule('node:v8');
  setFlagsFromString('--interrupt-budget=2000000 --semi-space-growth-factor=16');
  try {
    return work();
  } finally {
    setFlagsFromString('--interrupt-budget=67584 --semi-space-growth-factor=2');
  }
}
