// What the Markdown and the HTML export say alike.
import { agentLabel } from '../../agents/agents.ts';
import { callSummary, inputText } from '../../session/labels.ts';
import { asTitle, type ImagePart, type Message, type Session, type ToolPart } from '../../session/model.ts';

export const timeLabel = (time: string): string => `${time.slice(0, 16).replace('T', ' ')} UTC`;

export type Fact = readonly [label: string, value: string];

/** One session of an export. */
export interface Chapter {
  readonly session: Session;
  readonly facts: readonly Fact[];
  readonly messages: Iterable<Message>;
}

export function sessionFacts(session: Session): Fact[] {
  const facts: [string, string | null][] = [
    ['Agent', agentLabel(session.agent)],
    ['Model', session.model],
    ['Folder', session.cwd],
    ['Branch', session.branch],
    ['Started', timeLabel(session.createdAt)],
    ['Session', session.ref],
    [session.relation === 'subagent' ? 'Subagent of' : 'Continues', session.parent],
  ];
  return facts.flatMap(([label, value]) => (value ? [[label, value]] : []));
}

/** Undefined for notices and context, which nobody says. */
function speakerOf({ role, parts, author }: Message, session: Session): string | undefined {
  if (role === 'system' || parts.every(({ type }) => type === 'context' || type === 'notice'))
    return undefined;
  return role === 'user' ? 'User' : (author ?? agentLabel(session.agent));
}

/** Each message, with its speaker where that is not the one who spoke last. */
export function* withSpeakers(
  session: Session,
  messages: Iterable<Message>,
): Iterable<[message: Message, speaker: string | undefined]> {
  let last: string | undefined;
  for (const message of messages) {
    const speaker = speakerOf(message, session);
    yield [message, speaker === last ? undefined : speaker];
    last = speaker ?? last;
  }
}

export const callLabel = (call: ToolPart): string =>
  `${asTitle(callSummary(call))}${call.isError ? ' (failed)' : ''}`;

export const imageLabel = ({ path, mediaType }: ImagePart): string =>
  `Image: ${path ?? mediaType ?? 'not kept'}`;

export function callSections({
  input,
  diff,
  output,
}: ToolPart): [kind: 'input' | 'diff' | 'output', text: string][] {
  const sections = [
    ['input', inputText(input)],
    ['diff', diff],
    ['output', output],
  ] as const;
  return sections.flatMap(([kind, text]) => (text?.trim() ? [[kind, text]] : []));
}
