/** For work that holds much. By default V8 lets a heap grow to four times what is in use. It lasts for the process. */
export const keepHeapSmall = (): void =>
  process.getBuiltinModule('node:v8').setFlagsFromString('--heap-growing-percent=30');

let collect: (() => void) | undefined;

/** For work that goes through large buffers, of which V8 would let tens of megabytes pile up. It takes a few milliseconds. */
export function collectGarbage(): void {
  if (!collect) process.getBuiltinModule('node:v8').setFlagsFromString('--expose-gc');
  (collect ??= process.getBuiltinModule('node:vm').runInNewContext('gc') as () => void)();
}
