import './transcript.css';
import { type ReactNode, useEffect, useLayoutEffect, useMemo, useRef, useState } from 'react';
import { Virtualizer, type VirtualizerHandle } from 'virtua';
import type { Message } from '../../../core/session/model.ts';
import { useCommand } from '../commands/commands.ts';
import { Sought } from './clipped.tsx';
import { FindBar, type Found } from './find-bar.tsx';
import { type MessageOptions, MessageView } from './message-view.tsx';
import { useAnchor } from './use-anchor.ts';
import { type MessageSource, type Pages, usePages } from './use-pages.ts';
import { usePaintedWords } from './use-painted-words.ts';

const NONE: readonly Message[] = [];
const READ_AHEAD = 10;

interface TranscriptProps extends MessageOptions {
  /** Give the transcript a new `key` when these become other messages altogether. */
  readonly source: MessageSource;
  /** Held by the page, and shown after those of the source. */
  readonly live?: readonly Message[];
  /** Where it opens. By default that is the end, which it then follows. */
  readonly startAt?: Found;
  /** Goes above a message, such as a banner. It is also asked for the index after the last. */
  readonly before?: (index: number) => ReactNode;
  /** For messages that another agent than `agentLabel` wrote. */
  readonly labelAt?: (index: number) => string | undefined;
  /** Goes after the last message, and scrolls with it. */
  readonly children?: ReactNode;
  /** When this changes, as on sending a message, it goes to the end. */
  readonly followKey?: unknown;
}

function Stored({
  index,
  pages,
  children,
}: {
  readonly index: number;
  readonly pages: Pages;
  readonly children: ReactNode;
}) {
  useEffect(
    () => [index, index - READ_AHEAD, index + READ_AHEAD].forEach(pages.want),
    [index, pages.version],
  );
  return children ?? <div className="message-pending muted">{pages.errorAt(index)}</div>;
}

/** Messages of any number: only those near the view are fetched and drawn. It fills the flex column that it is in. */
export function Transcript({
  source,
  live = NONE,
  startAt,
  before,
  labelAt,
  children,
  followKey,
  ...options
}: TranscriptProps) {
  const scroller = useRef<HTMLDivElement>(null);
  const list = useRef<VirtualizerHandle>(null);
  const words = useRef<Range>(undefined);
  const pages = usePages(source);
  const { holdAt, settle } = useAnchor(scroller, list, words);
  const [finding, setFinding] = useState<{ found?: Found }>();
  const found = finding ? finding.found : startAt;
  useCommand('find', () => setFinding({}), !finding);
  usePaintedWords(scroller, found, (range) => {
    words.current = range;
    settle();
  });
  useLayoutEffect(() => holdAt(startAt?.index ?? 'end'), [startAt, followKey]);

  const length = source.length + live.length;
  const rows = useMemo(() => ({ length }), [length]);
  const messageAt = (index: number) =>
    index < source.length ? pages.at(index) : live[index - source.length];

  function row(_: unknown, index: number) {
    const message = messageAt(index);
    const isFound = index === found?.index;
    return (
      <div key={index} className="transcript-row">
        {before?.(index)}
        <div aria-current={isFound || undefined}>
          <Sought value={isFound ? found.pattern : undefined}>
            <Stored index={index} pages={pages}>
              {message && (
                <MessageView
                  message={message}
                  index={index}
                  previous={messageAt(index - 1)}
                  {...options}
                  agentLabel={labelAt?.(index) ?? options.agentLabel}
                />
              )}
            </Stored>
          </Sought>
        </div>
      </div>
    );
  }

  return (
    <div className="transcript">
      {finding && (
        <FindBar
          source={source}
          live={live}
          onFound={(next) => {
            words.current = undefined;
            setFinding({ found: next });
            if (next) holdAt(next.index);
          }}
          onClose={() => {
            holdAt(undefined);
            setFinding(undefined);
            scroller.current?.focus();
          }}
        />
      )}
      <div ref={scroller} className="transcript-scroll" role="group" aria-label="Transcript" tabIndex={0}>
        <Virtualizer ref={list} data={rows} itemSize={72} bufferSize={600}>
          {row}
        </Virtualizer>
        <div className="transcript-row transcript-end">
          {before?.(length)}
          {children}
        </div>
      </div>
    </div>
  );
}
