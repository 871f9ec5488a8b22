import { agentLabel } from '../../../core/agents/agents.ts';
import type { Revision, Transcript } from '../../../core/history/transcript.ts';
import { counted, displayTitle, linkLabel, tagsOf } from '../../../core/session/labels.ts';
import { pagesOf, stretchOf } from '../../../core/session/message-list.ts';
import { allTokens, type ContinuationLink, type Message, type Session } from '../../../core/session/model.ts';
import { type Turn, turnAt, turnRanges } from '../../../core/session/progress/outline.ts';
import { indexOfMessage, type Omissions, rangeOf, withOmissions } from '../../../core/session/selection.ts';
import { type Line, messageLines, spansOf, wrapped } from '../../terminal/message-lines.ts';
import { turnLines } from '../../terminal/outline-lines.ts';
import { painted } from '../../terminal/spans.ts';
import { plainLine } from '../../terminal/text.ts';
import { type ReadingOptions, withHistory } from '../open-history.ts';
import { style, tell, terminalWidth, toJson } from '../output.ts';
import { page, stream } from '../pager.ts';

interface ShowOptions extends ReadingOptions, Omissions {
  readonly at?: string;
  readonly to?: string;
  readonly outline?: boolean;
  readonly prompts?: boolean;
  readonly tail?: number;
  readonly revision?: number;
  readonly branches?: boolean;
  readonly full?: boolean;
  readonly ids?: boolean;
}

interface Numbered {
  readonly message: Message;
  readonly number: number;
}

type Range = readonly [start: number, end: number];

function* asJson(head: object, name: string, pages: Iterable<readonly unknown[]>): Iterable<string> {
  yield `${toJson(head).slice(0, -1)},"${name}":[`;
  let separator = '';
  for (const some of pages) {
    if (some.length === 0) continue;
    yield separator + some.map(toJson).join(',');
    separator = ',';
  }
  yield ']}\n';
}

function heading(
  session: Session,
  links: readonly ContinuationLink[],
  transcript: Transcript,
  revisions: readonly Revision[],
  options: ShowOptions,
): string {
  const tokens = allTokens(session);
  const hidden = transcript.items.some(({ branch }) => branch) ? 0 : transcript.otherBranchCount;
  const notes = [
    [
      session.ref,
      session.cwd,
      session.branch,
      session.model,
      tokens && counted(tokens, 'token'),
      ...tagsOf(session),
    ]
      .filter(Boolean)
      .join('  ·  '),
    session.parent && links[0]?.ref !== session.parent && `A ${session.relation} of ${session.parent}.`,
    ...links.map((link) => `${linkLabel(link)} ${link.ref}: ${link.title}`),
    hidden > 0 &&
      `--branches adds ${counted(hidden, 'message')} from other branches${revisions.length > 1 ? ' and earlier revisions' : ''}.`,
    options.revision !== undefined && `Revision ${options.revision} of ${revisions.length}.`,
    options.revision === undefined &&
      revisions.length > 1 &&
      `The agent rewrote this session. --revision 1 to ${revisions.length} shows each state.`,
  ];
  return [
    style.bold(plainLine(displayTitle(session))),
    ...notes.flatMap((note) => (note ? [style.dim(plainLine(note))] : [])),
    '',
  ].join('\n');
}

/** Off a terminal nothing is wrapped or rendered, so that the text can be searched and copied as it was written. */
function textOf(lines: readonly Line[]): string {
  if (!process.stdout.isTTY) return lines.map(({ text }) => `${text}\n`).join('');
  return lines
    .flatMap((line) => wrapped(line, terminalWidth()))
    .map((line) => `${painted(spansOf(line, style))}\n`)
    .join('');
}

function* messagesAsText(
  head: string,
  session: Session,
  pages: Iterable<readonly Numbered[]>,
  options: ShowOptions,
  /** Only the messages of the current branch have numbers that other commands take. */
  isCurrent: boolean,
): Iterable<string> {
  const layout = {
    agentLabel: agentLabel(session.agent),
    isFull: options.full,
    showsIds: options.ids,
    canvas: process.stdout.isTTY ? { width: terminalWidth(), style } : undefined,
  };
  let previous: Message | undefined;
  yield head;
  for (const some of pages) {
    yield textOf(
      some.flatMap(({ message, number }, at) =>
        messageLines(message, {
          ...layout,
          number: isCurrent ? number : undefined,
          previous: some[at - 1]?.message ?? previous,
        }),
      ),
    );
    previous = some.at(-1)?.message ?? previous;
  }
}

function* outlineAsText(
  head: string,
  { cwd }: Session,
  { length }: Transcript,
  pages: Iterable<readonly Turn[]>,
): Iterable<string> {
  const layout = { width: terminalWidth(), style, cwd, length, textRows: 2 };
  yield `${head}${style.dim('--at NUMBER reads on from any line.')}\n`;
  for (const some of pages) for (const turn of some) yield `\n${textOf(turnLines(turn, layout))}`;
}

function* turnPages(transcript: Transcript, [start, end]: Range, { tail }: ShowOptions): Iterable<Turn[]> {
  for (const range of turnRanges(transcript, start, end).slice(-(tail ?? Infinity)))
    yield [turnAt(transcript, range)];
}

function* messagePages(
  transcript: Transcript,
  [start, end]: Range,
  options: ShowOptions,
): Iterable<Numbered[]> {
  const { prompts, tail } = options;
  const shown = (messages: readonly Message[], from: number) =>
    messages.flatMap((whole, at) =>
      withOmissions(whole, options).map((message) => ({ message, number: from + at + 1 })),
    );
  const shownAt = (at: number) =>
    prompts && !transcript.items[at]?.isPrompt ? [] : shown(transcript.slice(at, at + 1), at);
  if (tail !== undefined)
    for (let [at, left] = [end - 1, tail]; at > start; at--)
      if ((left -= shownAt(at).length) <= 0) start = at;
  if (prompts) for (let at = start; at < end; at++) yield shownAt(at);
  else
    for (const some of pagesOf(stretchOf(transcript, start, end))) {
      yield shown(some, start);
      start += some.length;
    }
}

function* unnumbered(pages: Iterable<Numbered[]>): Iterable<Message[]> {
  for (const some of pages) yield some.map(({ message }) => message);
}

export function show(ref: string, options: ShowOptions): Promise<void> {
  return withHistory(options, (history) => {
    const session = history.session(ref);
    const open = (allBranches?: boolean) =>
      history.transcript(session.ref, { allBranches, revision: options.revision });
    let transcript = open(options.branches);
    if (options.at && indexOfMessage(transcript, options.at) < 0) {
      const whole = open(true);
      if (whole.indexOf(options.at) >= 0) transcript = whole;
    }
    const range = rangeOf(transcript, options.at, options.to);
    const revisions = transcript.revisions();
    const { damaged } = history.locate(session.ref).summary;
    if (damaged > 0)
      tell(
        `rethread: ${counted(damaged, 'record')} of this session could not be read: damaged, or too large.`,
      );
    const links = history.catalog.continuationLinks(session);
    const [turns, messages] = [
      turnPages(transcript, range, options),
      messagePages(transcript, range, options),
    ];
    if (options.json) {
      const facts = { session, links, revisions, complete: history.refresher.isComplete };
      return stream(
        options.outline ? asJson(facts, 'outline', turns) : asJson(facts, 'messages', unnumbered(messages)),
      );
    }
    const isCurrent = options.revision === undefined && !transcript.items.some(({ branch }) => branch);
    const head = heading(session, links, transcript, revisions, options);
    return page(
      options.outline
        ? outlineAsText(head, session, transcript, turns)
        : messagesAsText(head, session, messages, options, isCurrent),
    );
  });
}
