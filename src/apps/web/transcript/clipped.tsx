import { createContext, type ReactNode, use, useState } from 'react';

/** Longer text would stall scrolling while it is laid out. */
const SHOWN_LENGTH = 20_000;

/** Set in the message that find-in-session is at: what matches is unfolded and shown whole. */
export const Sought = createContext<RegExp | undefined>(undefined);

export function Clipped({
  text,
  children,
}: {
  readonly text: string;
  readonly children: (shown: string) => ReactNode;
}) {
  const [isAsked, setIsAsked] = useState(false);
  const matchAt = use(Sought)?.exec(text)?.index ?? 0;
  const length = isAsked ? text.length : matchAt + SHOWN_LENGTH;
  return (
    <>
      {children(text.slice(0, length))}
      {length < text.length && (
        <button type="button" className="link show-all" onClick={() => setIsAsked(true)}>
          Show all {text.length.toLocaleString('en-US')} characters
        </button>
      )}
    </>
  );
}
