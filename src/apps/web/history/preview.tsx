import { ArrowLeft, CloudOff, MessagesSquare } from 'lucide-react';
import { Fragment, memo, useEffect, useState } from 'react';
import { Button, IconButton } from '../components/button.tsx';
import { Empty } from '../components/notices.tsx';
import type { Row } from './session-list.tsx';
import { SessionView } from './session-view.tsx';
import { spotOf } from './spot.ts';

/** Keys that are typed follow each other more slowly than one that is held. */
const REST_MS = { moving: 60, typing: 200 };

const EXAMPLES = [
  ['"a phrase"', 'These very words'],
  ['-word', 'Without this word'],
  ['agent:codex', 'Of one agent'],
  ['file:cart.ts', 'That touched a file'],
  ['blame:src/cart.ts:40', 'That wrote a line'],
  ['commit:1a2b3c4', 'Behind a commit'],
  ['branch:main', 'On a git branch'],
  ['after:7d', 'From the last week'],
];

const SearchHelp = () => (
  <dl className="facts search-help" aria-label="Ways to search">
    {EXAMPLES.map(([example, meaning]) => (
      <Fragment key={example}>
        <dt>
          <code>{example}</code>
        </dt>
        <dd>{meaning}</dd>
      </Fragment>
    ))}
  </dl>
);

interface PreviewProps {
  readonly row?: Row;
  readonly query: string;
  readonly onOpen: (row: Row) => void;
  /** In a narrow window the preview takes the place of the list. Keep it the same between renders. */
  readonly onBack: () => void;
}

/** Follows the selection once that rests, so that typing and a held arrow key open no session on the way. */
function useRested(row: Row | undefined, query: string): Row | undefined {
  const [rested, setRested] = useState({ row, query });
  const isTyping = query !== rested.query;
  useEffect(() => {
    const timer = setTimeout(() => setRested({ row, query }), REST_MS[isTyping ? 'typing' : 'moving']);
    return () => clearTimeout(timer);
  }, [row, query]);
  return !rested.row || (!isTyping && row?.ref === rested.row.ref) ? row : rested.row;
}

const BackButton = ({ onBack }: Pick<PreviewProps, 'onBack'>) => (
  <IconButton className="history-back" icon={ArrowLeft} label="Back to the list" onClick={onBack} />
);

/** A transcript is too much to render again for each key. */
const Shown = memo(({ row, onBack }: Required<Pick<PreviewProps, 'row' | 'onBack'>>) => (
  <SessionView sessionRef={row.ref} spot={spotOf(row.session)} leading={<BackButton onBack={onBack} />} />
));

export function Preview({ row: selected, query, onOpen, onBack }: PreviewProps) {
  const row = useRested(selected, query);
  return (
    <section className="history-preview" aria-label="Preview" inert={row?.ref !== selected?.ref}>
      {row?.session ? (
        <Shown key={row.ref} row={row} onBack={onBack} />
      ) : (
        <>
          <BackButton onBack={onBack} />
          {!row && <SearchHelp />}
          {row && (
            <Empty icon={row.unavailable ? CloudOff : MessagesSquare} title={row.title}>
              <p>
                {row.unavailable ??
                  'Rethread has no transcript of this session, so a search matches only its title. The agent can restore it.'}
              </p>
              {!row.unavailable && (
                <Button tone="primary" onClick={() => onOpen(row)}>
                  Restore
                </Button>
              )}
            </Empty>
          )}
        </>
      )}
    </section>
  );
}
