import './transcript.css';
import { type ReactNode, useEffect, useLayoutEffect, useRef, useState } from 'react';
import { Virtualizer, type VirtualizerHandle } from 'virtua';
import { countLeading } from '../../../core/base/sorted.ts';
import type { Message } from '../../../core/session/model.ts';
import type { ToolRun } from '../../../core/session/tool-runs.ts';
import { useCommand } from '../commands/commands.ts';
import { useTopRow } from '../components/open-views.ts';
import { FindBar, type Found } from './find-bar.tsx';
import { RunLine } from './fold.tsx';
import { MessageHeading, type MessageOptions, MessageView } from './message-view.tsx';
import { MARGIN_PX, type RowBox, useAnchor } from './use-anchor.ts';
import { type MessageSource, PAGE_SIZE, type Pages, usePages } from './use-pages.ts';
import { usePaintedWords } from './use-painted-words.ts';
import { type Runs, useRuns } from './use-runs.ts';

const NONE: readonly Message[] = [];
const READ_AHEAD = 10;
/** So many messages of a folded run are fetched for its summary. */
const SUMMARISED = 2 * PAGE_SIZE;

interface TranscriptProps extends MessageOptions {
  /** Under this name, its place is found again after a restart of the server. */
  readonly name: string;
  /** Give the transcript a new `key` when these become other messages altogether. */
  readonly source: MessageSource;
  /** Held by the page, and shown after those of the source. */
  readonly live?: readonly Message[];
  /** The last live message may still grow. */
  readonly isWriting?: boolean;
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

function Run({ run, runs, pages }: { readonly run: ToolRun; readonly runs: Runs; readonly pages: Pages }) {
  const { start, end, calls } = run;
  const indexes = Array.from({ length: Math.min(end - start, SUMMARISED) }, (_, at) => start + at);
  useEffect(() => indexes.forEach(pages.want), [start, end, pages.version]);
  const parts = indexes.flatMap((index) => pages.at(index)?.parts ?? []);
  return (
    <div className="message">
      <RunLine calls={calls} parts={parts} isOpen={runs.isOpen(run)} onToggle={() => runs.toggle(run)} />
    </div>
  );
}

/** Messages of any number: only those near the view are fetched and drawn. It fills the flex column that it is in. */
export function Transcript({
  name,
  source,
  live = NONE,
  isWriting,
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
  const [isFinding, setIsFinding] = useState(false);
  // The last match stays unfolded and in place when Find is closed. Only its paint goes.
  const [latest, setLatest] = useState<{ found?: Found; isPainted: boolean; since?: Found }>();
  const { found, isPainted } =
    latest && latest.since === startAt ? latest : { found: startAt, isPainted: true };
  const length = source.length + live.length;
  const runs = useRuns(source, length, found);
  const { rows } = runs;
  function boxOf(index: number): RowBox {
    const at = Math.max(0, countLeading(rows, (one) => one <= index) - 1);
    return { top: list.current?.getItemOffset(at) ?? 0, height: list.current?.getItemSize(at) ?? 0 };
  }
  const { holdAt, settle, isAtEnd } = useAnchor(scroller, boxOf, words);
  useCommand('find', () => setIsFinding(true), !isFinding);
  usePaintedWords(scroller, isPainted ? found : undefined, (range) => {
    words.current = range;
    settle();
  });
  useLayoutEffect(() => holdAt('end'), [followKey]);
  useLayoutEffect(() => holdAt(startAt?.index ?? 'end'), [startAt]);
  const [formerTop, setTop] = useTopRow(name);
  useLayoutEffect(() => {
    if (formerTop !== undefined) holdAt(formerTop);
  }, []);

  function show(next: Found | undefined): void {
    words.current = undefined;
    setLatest({ found: next ?? found, isPainted: next !== undefined, since: startAt });
    if (next || found) holdAt(next?.index);
  }

  function onScroll(offset: number): void {
    setTop(isAtEnd() ? undefined : rows[list.current?.findItemIndex(offset + MARGIN_PX + 1) ?? 0]);
  }

  const messageAt = (index: number) =>
    index < source.length ? pages.at(index) : live[index - source.length];

  function row(index: number) {
    const [message, previous, run] = [messageAt(index), messageAt(index - 1), runs.runAt(index)];
    const agentLabel = labelAt?.(index) ?? options.agentLabel;
    const isFound = index === found?.index;
    return (
      <div key={index} className="transcript-row">
        {before?.(index)}
        <Stored index={index} pages={pages}>
          {message && (
            <>
              {run?.start === index && (
                <>
                  <MessageHeading message={message} previous={previous} agentLabel={agentLabel} />
                  <Run run={run} runs={runs} pages={pages} />
                </>
              )}
              {(!run || runs.isOpen(run)) && (
                <div aria-current={isFound || undefined}>
                  <MessageView
                    {...options}
                    message={message}
                    index={index}
                    previous={previous}
                    agentLabel={agentLabel}
                    found={isFound ? found : undefined}
                    isInRun={run !== undefined}
                  />
                </div>
              )}
            </>
          )}
        </Stored>
      </div>
    );
  }

  return (
    <div className="transcript">
      {isFinding && (
        <FindBar
          source={source}
          version={`${pages.version} ${live.length} ${isWriting}`}
          onFound={show}
          onClose={() => {
            show(undefined);
            setIsFinding(false);
            scroller.current?.focus();
          }}
        />
      )}
      <div ref={scroller} className="transcript-scroll" role="group" aria-label="Transcript" tabIndex={0}>
        <Virtualizer ref={list} data={rows} itemSize={72} bufferSize={600} onScroll={onScroll}>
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
