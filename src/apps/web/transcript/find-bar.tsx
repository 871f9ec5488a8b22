import { ChevronDown, ChevronUp, X } from 'lucide-react';
import { useEffect, useMemo, useRef, useState } from 'react';
import { findPattern, type Place } from '../../../core/session/find.ts';
import { withCommas } from '../../../core/session/labels.ts';
import type { Occurrences } from '../../../core/session/occurrences.ts';
import { useCommand } from '../commands/commands.ts';
import { IconButton } from '../components/button.tsx';
import type { MessageSource } from './use-pages.ts';

/** The place that is being shown, and the words to paint. */
export interface Found extends Place {
  readonly pattern?: RegExp;
}

interface FindProps {
  readonly source: MessageSource;
  /** When it changes, the text is sought again. */
  readonly version: string;
  readonly onFound: (found: Found | undefined) => void;
  readonly onClose: () => void;
}

function placeOf(occurrences: readonly Occurrences[], number: number): Place | undefined {
  let nth = number;
  for (const { index, part, count } of occurrences) {
    if (nth < count) return { index, part, nth };
    nth -= count;
  }
  return undefined;
}

export function FindBar({ source, version, onFound, onClose }: FindProps) {
  const input = useRef<HTMLInputElement>(null);
  const [text, setText] = useState('');
  const [answer, setAnswer] = useState<{ text: string; occurrences: readonly Occurrences[] }>();
  const [step, setStep] = useState(0);
  const pattern = useMemo(() => findPattern(text), [text]);
  useCommand('find', () => input.current?.select());
  useEffect(
    () => (text ? source.find(text, (occurrences) => setAnswer({ text, occurrences })) : undefined),
    [text, version],
  );

  const occurrences = answer?.text === text ? answer.occurrences : undefined;
  const total = occurrences?.reduce((sum, { count }) => sum + count, 0) ?? 0;
  const number = total && ((step % total) + total) % total;
  const place = placeOf(occurrences ?? [], number);
  useEffect(() => onFound(place && { ...place, pattern }), [JSON.stringify(place), pattern, step]);

  return (
    <div
      className="find-bar row"
      role="search"
      aria-label="In this session"
      onKeyDown={(event) => {
        if (event.key !== 'Escape') return;
        event.stopPropagation();
        onClose();
      }}
    >
      <input
        ref={input}
        className="input grow"
        aria-label="Find in session"
        placeholder="Find in session"
        autoFocus
        value={text}
        onChange={(event) => {
          setText(event.target.value);
          setStep(0);
        }}
        onKeyDown={(event) => event.key === 'Enter' && setStep(step + (event.shiftKey ? -1 : 1))}
      />
      <output className="muted">
        {text &&
          (!occurrences ? '…' : total ? `${withCommas(number + 1)} of ${withCommas(total)}` : 'No match')}
      </output>
      <IconButton
        icon={ChevronUp}
        label="Previous match"
        hint="Shift+Enter"
        onClick={() => setStep(step - 1)}
      />
      <IconButton icon={ChevronDown} label="Next match" hint="Enter" onClick={() => setStep(step + 1)} />
      <IconButton icon={X} label="Close find" hint="Esc" onClick={onClose} />
    </div>
  );
}
