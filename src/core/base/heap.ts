/** V8 lets a heap grow to four times what is in use before it collects. Call this before building something large. */
export function keepHeapTight(): void {
  process.getBuiltinModule('node:v8').setFlagsFromString('--heap-growing-percent=30');
}
