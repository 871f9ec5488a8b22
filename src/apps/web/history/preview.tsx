import { ArrowLeft, CloudOff, MessagesSquare } from 'lucide-react';
import { Fragment, useEffect, useState } from 'react';
import { Button, IconButton } from '../components/button.tsx';
import { Empty } from '../components/notices.tsx';
import { hitOf, type Row } from './session-list.tsx';
import { SessionView, type Spot } from './session-view.tsx';

const REST_MS = 60;

function spotOf(row: Row): Spot | undefined {
  const hit = hitOf(row);
  if (!hit?.messageId) return undefined;
  const [first = [0, 0]] = hit.highlights;
  return {
    messageId: hit.messageId,
    words: hit.snippet.slice(...first),
    isOnOtherBranch: hit.matchedBranch !== null,
  };
}

const EXAMPLES = [
  ['"a phrase"', 'These very words'],
  ['-word', 'Without this word'],
  ['agent:codex', 'Of one agent'],
  ['file:cart.ts', 'That touched a file'],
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
  readonly onOpen: (row: Row) => void;
  /** In a narrow window the preview takes the place of the list. */
  readonly onBack: () => void;
}

/** Follows the selection once that rests, so that typing and a held arrow key open no session on the way. */
function useRested(row?: Row): Row | undefined {
  const [rested, setRested] = useState(row);
  useEffect(() => {
    const timer = setTimeout(() => setRested(row), REST_MS);
    return () => clearTimeout(timer);
  }, [row?.ref]);
  return !rested || row?.ref === rested.ref ? row : rested;
}

export function Preview({ row: selected, onOpen, onBack }: PreviewProps) {
  const row = useRested(selected);
  const back = (
    <IconButton className="history-back" icon={ArrowLeft} label="Back to the list" onClick={onBack} />
  );
  return (
    <section className="history-preview" aria-label="Preview">
      {row?.session ? (
        <SessionView key={row.ref} sessionRef={row.ref} spot={spotOf(row)} leading={back} />
      ) : (
        <>
          {back}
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
