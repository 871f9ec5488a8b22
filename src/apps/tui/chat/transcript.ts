import { plain, spelledOut } from '../../../core/base/plain-text.ts';
import type { Message } from '../../../core/session/model.ts';
import { boundaryAt, speakerAt, UNRECORDED } from '../../../live/chat/boundaries.ts';
import { messageLines, spansOf, wrapped } from '../../terminal/message-lines.ts';
import { painted } from '../../terminal/spans.ts';
import type { Paint, Style } from '../../terminal/style.ts';
import { wrap } from '../../terminal/text.ts';
import type { PagedChat } from './paged-chat.ts';
import type { Blocks } from './viewport.ts';

export interface Look {
  readonly width: number;
  readonly style: Style;
  /** Tool output, reasoning and context in full. */
  readonly isFull: boolean;
}

/** What a command has shown. It is no part of the session. */
export interface Output {
  readonly title: string;
  readonly text: string;
}

export const textLines = (text: string, width: number, paint: Paint = (line) => line): string[] =>
  plain(text)
    .replaceAll('\t', '  ')
    .split('\n')
    .flatMap((line) => wrap(line, width).map(paint));

function draw(message: Message, previous: Message | undefined, agentLabel: string, look: Look): string[] {
  const { width, style, isFull } = look;
  const layout = { previous, agentLabel, isFull, canvas: look };
  const lines = messageLines(message, layout)
    .flatMap((line) => wrapped(line, width))
    .map((line) => painted(spansOf(line, style)));
  if (!message.localOnly || previous?.localOnly) return lines;
  const heading = messageLines({ ...message, parts: [] }, layout).flatMap((line) => wrapped(line, width));
  return lines.toSpliced(heading.length, 0, ...textLines(UNRECORDED, width, style.warning));
}

/** A message that has not changed is the same object, so only the one that streams is drawn again. */
const drawn = new WeakMap<Message, { key: string; lines: string[] }>();

function messageBlock(chat: PagedChat, index: number, look: Look): string[] {
  const [message, previous] = [chat.at(index), chat.at(index - 1)];
  if (!message) return [look.style.dim('…')];
  const label = speakerAt(chat.view, index);
  const key = JSON.stringify([look.width, look.isFull, label, previous?.role]);
  let known = drawn.get(message);
  if (known?.key !== key) drawn.set(message, (known = { key, lines: draw(message, previous, label, look) }));
  return known.lines;
}

function lastBlock({ view, length }: PagedChat, output: Output | undefined, look: Look): string[] {
  const { width, style } = look;
  const [request] = view.requests;
  // Here rather than in its dialog, so that all of it can be scrolled through.
  if (request?.type === 'permission') {
    const paintOf = (line: string) => ({ '+': style.good, '-': style.bad })[line[0] ?? ''];
    return [
      '',
      ...textLines(spelledOut(request.title), width, style.bold),
      ...(request.detail ? textLines(spelledOut(request.detail), width) : []),
      ...(request.diff?.trimEnd().split(/\r?\n/) ?? []).flatMap((line) =>
        textLines(spelledOut(line), width, paintOf(line)),
      ),
    ];
  }
  if (output) return ['', ...textLines(output.title, width, style.bold), ...textLines(output.text, width)];
  if (length > 0) return [];
  const rights = view.kind === 'chat' ? 'It can only read' : 'It can edit files and run commands';
  const start = view.ref
    ? `${view.agentLabel} restores this session when you send.`
    : `New session with ${view.agentLabel}. ${rights} in ${view.cwd}.`;
  return ['', ...textLines(start, width, style.dim)];
}

/** A block for each message, and one for what comes after them. */
export function transcriptOf(chat: PagedChat, output: Output | undefined, look: Look): Blocks {
  let last: string[] | undefined;
  return {
    count: chat.length + 1,
    linesOf(index) {
      if (index >= chat.length) return (last ??= lastBlock(chat, output, look));
      const { reason, ending } = boundaryAt(chat.view, index);
      const boundary = reason ? `Local history. ${reason}` : ending;
      const lines = messageBlock(chat, index, look);
      return boundary ? ['', ...textLines(boundary, look.width, look.style.warning), ...lines] : lines;
    },
  };
}
