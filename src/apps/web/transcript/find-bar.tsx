import { useEffect, useMemo, useState } from 'react';
import { findPattern, type Place } from '../../../core/session/find.ts';
import { withCommas } from '../../../core/session/labels.ts';
import type { Occurrences } from '../../../core/session/occurrences.ts';
import { FindField } from '../components/find-field.tsx';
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
  const [text, setText] = useState('');
  const [answer, setAnswer] = useState<{ text: string; occurrences: readonly Occurrences[] }>();
  const [step, setStep] = useState(0);
  const pattern = useMemo(() => findPattern(text), [text]);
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
    <FindField
      subject="session"
      text={text}
      status={!occurrences ? '…' : total ? `${withCommas(number + 1)} of ${withCommas(total)}` : 'No match'}
      onText={(next) => {
        setText(next);
        setStep(0);
      }}
      onStep={(by) => setStep(step + by)}
      onClose={onClose}
    />
  );
}
