// What a window has open, which a new link brings back after a restart of the server.
import { useEffect, useState } from 'react';
import type { Shelf } from '../../../core/history/listing.ts';

export interface HistoryPlace {
  readonly query: string;
  readonly shelf: Shelf;
  readonly isHere: boolean;
  /** How many rows are loaded. */
  readonly limit: number;
  readonly chosen?: { readonly ref: string; readonly index: number };
}

export interface OpenViews {
  history?: HistoryPlace;
  session?: string;
  /** The first row in sight, by the name of its list. */
  readonly topRows: Record<string, number | undefined>;
}

export const openViews: OpenViews = { topRows: {} };

/** Those of the window before the restart. Each is used once. */
export const formerTopRows: OpenViews['topRows'] = {};

export function useOpenView<Name extends 'history' | 'session'>(name: Name, state: OpenViews[Name]): void {
  useEffect(() => {
    openViews[name] = state;
    return () => void (openViews[name] = undefined);
  });
}

/** The row that this list was scrolled to before a restart, and the way to say where it is now. */
export function useTopRow(name: string): [former: number | undefined, set: (row?: number) => void] {
  const [former] = useState(formerTopRows[name]);
  useEffect(() => {
    delete formerTopRows[name];
    return () => void (openViews.topRows[name] = undefined);
  }, [name]);
  return [former, (row) => void (openViews.topRows[name] = row)];
}
