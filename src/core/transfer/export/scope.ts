// Which part of a session an export holds.
import type { History } from '../../history/history.ts';
import type { Transcript } from '../../history/transcript.ts';
import type { SessionRow } from '../../index/session-rows.ts';
import { eachOf, stretchOf } from '../../session/message-list.ts';
import type { Message } from '../../session/model.ts';
import { type Omissions, rangeOf, withOmissions } from '../../session/selection.ts';

export interface ExportScope extends Omissions {
  /** The first and the last message, each by its number or id. */
  readonly from?: string;
  readonly to?: string;
  /** By default JSON has them, and Markdown and HTML do not. */
  readonly subagents?: boolean;
}

export const isPartial = ({ from, to, tools, reasoning, subagents }: ExportScope): boolean =>
  Boolean(from ?? to) || [tools, reasoning, subagents].includes(false);

/** The same scope for a subagent, whose messages have numbers of their own. */
export const withoutRange = (scope: ExportScope): ExportScope => ({
  ...scope,
  from: undefined,
  to: undefined,
});

export function* messagesIn(transcript: Transcript, scope: ExportScope): Iterable<Message> {
  for (const message of eachOf(stretchOf(transcript, ...rangeOf(transcript, scope.from, scope.to))))
    yield* withOmissions(message, scope);
}

/** Oldest first. Of a range, those that were started within it. A range that is wrong throws. */
export function subagentsIn(history: History, row: SessionRow, { from, to }: ExportScope): SessionRow[] {
  const { catalog } = history;
  const all = catalog
    .familyOf(row)
    .slice(1)
    .filter(({ ref }) => catalog.find(ref))
    .sort((a, b) => a.createdAt - b.createdAt);
  if (!from && !to) return all;
  const transcript = history.transcript(row.ref);
  const [start, end] = rangeOf(transcript, from, to);
  const [first, next] = [transcript.items[start]?.time ?? -Infinity, transcript.items[end]?.time ?? Infinity];
  return all.filter(({ createdAt }) => createdAt >= first && createdAt < next);
}
