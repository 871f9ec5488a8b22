import './quick-pick.css';
import { type ReactNode, useId, useState } from 'react';
import { ask } from '../components/ask.tsx';
import { Dialog } from '../components/dialog.tsx';
import { movedSelection } from '../components/selection.ts';

/** The files of a repository can be very many. */
const MOST_SHOWN = 200;

interface Choice<Value> {
  readonly value: Value;
  readonly label: string;
  /** At the end of the row. */
  readonly detail?: ReactNode;
}

interface Question<Value> {
  readonly title: string;
  readonly placeholder: string;
  readonly choices: readonly Choice<Value>[];
}

function QuickPick<Value>({
  title,
  placeholder,
  choices,
  answer,
}: Question<Value> & { answer: (value?: Value) => void }) {
  const id = useId();
  const [{ text, index }, setState] = useState({ text: '', index: 0 });
  const words = text.toLowerCase().split(/\s+/);
  const matches = choices
    .filter(({ label }) => words.every((word) => label.toLowerCase().includes(word)))
    .slice(0, MOST_SHOWN);
  const selected = matches[index];
  return (
    <Dialog title={title} size="palette" onClose={() => answer()}>
      <input
        className="quick-pick-input"
        role="combobox"
        aria-label={placeholder}
        aria-expanded={selected !== undefined}
        aria-controls={id}
        aria-activedescendant={selected && `${id}-${index}`}
        placeholder={placeholder}
        data-autofocus
        spellCheck={false}
        value={text}
        onChange={(event) => setState({ text: event.target.value, index: 0 })}
        onKeyDown={(event) => {
          const moved = movedSelection(event, index, matches.length);
          if (moved !== undefined) setState({ text, index: moved });
          if (event.key !== 'Enter' || !selected) return;
          event.preventDefault();
          answer(selected.value);
        }}
      />
      <div id={id} className="quick-pick-list" role="listbox" aria-label={title} hidden={!selected}>
        {matches.map(({ value, label, detail }, at) => (
          <div
            key={at}
            id={`${id}-${at}`}
            ref={(row) => {
              if (at === index) row?.scrollIntoView({ block: 'nearest' });
            }}
            className="menu-item row"
            role="option"
            aria-selected={at === index}
            onPointerMove={() => at !== index && setState({ text, index: at })}
            onClick={() => answer(value)}
          >
            <span className="grow truncate">{label}</span>
            {detail}
          </div>
        ))}
      </div>
      {!selected && (
        <p className="quick-pick-none muted" role="status">
          Nothing matches.
        </p>
      )}
    </Dialog>
  );
}

/** A list that narrows as the user types. */
export const quickPick = <Value,>(question: Question<Value>): Promise<Value | undefined> =>
  ask<Value>((answer) => <QuickPick {...question} answer={answer} />);
