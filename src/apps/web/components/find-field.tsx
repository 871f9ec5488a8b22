import { ChevronDown, ChevronUp, X } from 'lucide-react';
import { useRef } from 'react';
import { useCommand } from '../commands/commands.ts';
import { IconButton } from './button.tsx';

interface FindFieldProps {
  /** What is searched, as in "Find in session". */
  readonly subject: string;
  readonly text: string;
  /** Such as "2 of 5". */
  readonly status: string;
  readonly onText: (text: string) => void;
  readonly onStep: (by: 1 | -1) => void;
  readonly onClose: () => void;
}

/** The controls and keys of a find bar. */
export function FindField({ subject, text, status, onText, onStep, onClose }: FindFieldProps) {
  const input = useRef<HTMLInputElement>(null);
  useCommand('find', () => input.current?.select());
  return (
    <div
      className="find-bar row"
      role="search"
      aria-label={`In this ${subject}`}
      onKeyDown={(event) => {
        if (event.key !== 'Escape') return;
        event.stopPropagation();
        onClose();
      }}
    >
      <input
        ref={input}
        className="input grow"
        aria-label={`Find in ${subject}`}
        placeholder={`Find in ${subject}`}
        autoFocus
        value={text}
        onChange={(event) => onText(event.target.value)}
        onKeyDown={(event) => event.key === 'Enter' && onStep(event.shiftKey ? -1 : 1)}
      />
      <output className="muted">{text && status}</output>
      <IconButton icon={ChevronUp} label="Previous match" hint="Shift+Enter" onClick={() => onStep(-1)} />
      <IconButton icon={ChevronDown} label="Next match" hint="Enter" onClick={() => onStep(1)} />
      <IconButton icon={X} label="Close find" hint="Esc" onClick={onClose} />
    </div>
  );
}
