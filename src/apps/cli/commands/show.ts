import { agentLabel } from '../../../core/agents/agents.ts';
import { RethreadError } from '../../../core/base/errors.ts';
import type { Revision, Transcript } from '../../../core/history/transcript.ts';
import { counted, displayTitle, linkLabel, tagsOf } from '../../../core/session/labels.ts';
import { pagesOf, stretchOf } from '../../../core/session/message-list.ts';
import { allTokens, type ContinuationLink, type Message, type Session } from '../../../core/session/model.ts';
import { type Line, messageLines, paintsFor } from '../../terminal/message-lines.ts';
import { plainLine } from '../../terminal/text.ts';
import { type ReadingOptions, withHistory } from '../open-history.ts';
import { style, tell, toJson } from '../output.ts';
import { page, stream } from '../pager.ts';

interface ShowOptions extends ReadingOptions {
  readonly at?: string;
  readonly revision?: number;
  readonly branches?: boolean;
  readonly full?: boolean;
  readonly ids?: boolean;
}

function* asJson(head: object, messages: Iterable<readonly Message[]>): Iterable<string> {
  yield `${toJson(head).slice(0, -1)},"messages":[`;
  let separator = '';
  for (const some of messages) {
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

function* asText(
  head: string,
  session: Session,
  messages: Iterable<readonly Message[]>,
  options: ShowOptions,
  /** Of the first message, if they are those of the current branch. */
  firstNumber?: number,
): Iterable<string> {
  const paints = paintsFor(style);
  const paint = ({ text, tone }: Line) => `${paints[tone](text)}\n`;
  const layout = {
    agentLabel: agentLabel(session.agent),
    isFull: options.full,
    showsIds: options.ids,
  };
  let previous: Message | undefined;
  let number = firstNumber;
  yield head;
  for (const some of messages) {
    yield some
      .flatMap((message, at) =>
        messageLines(message, { ...layout, number: number && number++, previous: some[at - 1] ?? previous }),
      )
      .map(paint)
      .join('');
    previous = some.at(-1);
  }
}

export function show(ref: string, options: ShowOptions): Promise<void> {
  return withHistory(options, (history) => {
    const session = history.session(ref);
    const open = (allBranches?: boolean) =>
      history.transcript(session.ref, { allBranches, revision: options.revision });
    let transcript = open(options.branches);
    if (options.at && transcript.indexOf(options.at) < 0) transcript = open(true);
    const from = options.at ? transcript.indexOf(options.at) : 0;
    if (from < 0)
      throw new RethreadError(
        'not-found',
        `${session.ref} has no message "${options.at}". --ids shows them.`,
      );
    const revisions = transcript.revisions();
    const { damaged } = history.locate(session.ref).summary;
    if (damaged > 0)
      tell(
        `rethread: ${counted(damaged, 'record')} of this session could not be read: damaged, or too large.`,
      );
    const links = history.catalog.continuationLinks(session);
    const pages = pagesOf(stretchOf(transcript, from));
    if (options.json)
      return stream(asJson({ session, links, revisions, complete: history.refresher.isComplete }, pages));
    const isCurrent = options.revision === undefined && !transcript.items.some(({ branch }) => branch);
    return page(
      asText(
        heading(session, links, transcript, revisions, options),
        session,
        pages,
        options,
        isCurrent ? from + 1 : undefined,
      ),
    );
  });
}
