import { ChevronDown, ChevronUp, X } from 'lucide-react';
import { useEffect, useMemo, useRef, useState } from 'react';
import { findPattern, messageMatches } from '../../../core/session/find.ts';
import type { Message } from '../../../core/session/model.ts';
import { useCommand } from '../commands/commands.ts';
import { IconButton } from '../components/button.tsx';
import type { MessageSource } from './use-pages.ts';

/** The message that is being shown for its words. */
export interface Found {
  readonly index: number;
  readonly pattern?: RegExp;
}

interface FindProps {
  readonly source: MessageSource;
  readonly live: readonly Message[];
  readonly onFound: (found: Found | undefined) => void;
  readonly onClose: () => void;
}

export function FindBar({ source, live, onFound, onClose }: FindProps) {
  const input = useRef<HTMLInputElement>(null);
  const [text, setText] = useState('');
  const [stored, setStored] = useState<{ text: string; indexes: readonly number[] }>();
  const [step, setStep] = useState(0);
  const pattern = useMemo(() => findPattern(text), [text]);
  useCommand('find', () => input.current?.select());
  useEffect(() => {
    if (!text) return undefined;
    if (source.find && source.length > 0) return source.find(text, (indexes) => setStored({ text, indexes }));
    setStored({ text, indexes: [] });
    return undefined;
  }, [text, source.stamp, source.length]);

  const matches =
    text && stored?.text === text
      ? [
          ...stored.indexes.filter((index) => index < source.length),
          ...live.flatMap((message, at) => (messageMatches(message, pattern) ? source.length + at : [])),
        ]
      : undefined;
  const place = matches?.length ? ((step % matches.length) + matches.length) % matches.length : 0;
  const index = matches?.[place];
  useEffect(() => onFound(index === undefined ? undefined : { index, pattern }), [index, pattern, step]);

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
        {text && (!matches ? '…' : matches.length ? `${place + 1} of ${matches.length}` : 'No match')}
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
