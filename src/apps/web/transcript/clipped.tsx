import { createContext, type ReactNode, use, useState } from 'react';
import { withCommas } from '../../../core/session/labels.ts';
import type { Found } from './find-bar.tsx';

/** Longer text would stall scrolling while it is laid out. */
const SHOWN_LENGTH = 20_000;

/** Set in the part that a find or a search hit is at. It is unfolded, and shown as far as the match. */
export const Sought = createContext<Found | undefined>(undefined);

/** The end, if the text has too few matches: markup may hide some. */
function offsetOf({ pattern, nth = 0 }: Found, text: string): number {
  if (!pattern) return 0;
  let left = nth;
  for (const { index } of text.matchAll(new RegExp(pattern, 'gi'))) if (left-- === 0) return index;
  return text.length;
}

export function Clipped({
  text,
  children,
}: {
  readonly text: string;
  readonly children: (shown: string) => ReactNode;
}) {
  const sought = use(Sought);
  const [length, setLength] = useState(SHOWN_LENGTH);
  const needed = sought && length < text.length ? offsetOf(sought, text) : 0;
  if (needed + SHOWN_LENGTH / 2 > length) setLength(needed + SHOWN_LENGTH);
  return (
    <>
      {children(text.slice(0, length))}
      {length < text.length && (
        <button type="button" className="link show-all" onClick={() => setLength(Infinity)}>
          Show all {withCommas(text.length)} characters
        </button>
      )}
    </>
  );
}
