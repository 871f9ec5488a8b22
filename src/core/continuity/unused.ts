import type { History } from '../history/history.ts';

/**
 * Takes a fork out of the lists if it was opened and nothing was said in it. Its file is the agent's, and stays. So
 * the fork is listed again if it is ever used. The history must be up to date. Returns whether it was taken out.
 */
export function hideIfUnused(history: History, ref: string): boolean {
  const { marks } = history;
  const { openedAt, title, favorite, parent = '' } = marks.get(ref);
  const row = history.catalog.find(ref);
  if (openedAt === undefined || !row) return false;
  const isWanted = favorite === true || title !== marks.get(parent).title;
  const { items, skeleton } = history.transcript(ref);
  const isUsed = [...items, ...skeleton.messages].some(
    ({ isAside, time = Infinity }) => !isAside && time > openedAt,
  );
  marks.set(ref, { openedAt: undefined, unusedThrough: isWanted || isUsed ? undefined : row.updatedAt });
  return !isWanted && !isUsed;
}
