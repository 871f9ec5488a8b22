/** For work that holds much. By default V8 lets a heap grow to four times what is in use. It lasts for the process. */
export const keepHeapSmall = (): void =>
  process.getBuiltinModule('node:v8').setFlagsFromString('--heap-growing-percent=30');
