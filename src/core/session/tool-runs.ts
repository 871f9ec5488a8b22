// Long stretches in which an agent only calls tools and thinks. A transcript shows each as one line.

/** The items from `start` up to but without `end`. */
export interface ToolRun {
  readonly start: number;
  readonly end: number;
  readonly calls: number;
}

const FEWEST_CALLS = 5;

/**
 * `callsOf` gives an item's number of calls, or undefined for one that must stay in sight, which ends a run.
 * A run starts and ends with a call.
 */
export function toolRuns<Item>(
  items: readonly Item[],
  callsOf: (item: Item, at: number) => number | undefined,
): ToolRun[] {
  const runs: ToolRun[] = [];
  let isOpen = false;
  for (const [at, item] of items.entries()) {
    const calls = callsOf(item, at);
    if (calls === undefined) isOpen = false;
    if (!calls) continue;
    const before = isOpen ? runs.pop() : undefined;
    runs.push({ start: before?.start ?? at, end: at + 1, calls: calls + (before?.calls ?? 0) });
    isOpen = true;
  }
  return runs.filter(({ calls }) => calls >= FEWEST_CALLS);
}
