// Everything under the transcript: what needs attention, the draft, its completions and the status line.
import { aboutTokens, folderName } from '../../../core/session/labels.ts';
import { asTitle } from '../../../core/session/model.ts';
import { continuityAhead } from '../../../live/chat/boundaries.ts';
import { attachmentLabel, isBusy } from '../../../live/chat/model.ts';
import { fitSpans, painted, type Span, spread } from '../../terminal/spans.ts';
import type { Style } from '../../terminal/style.ts';
import { plainLine } from '../../terminal/text.ts';
import type { Field } from '../input/field.ts';
import type { Frame, Size } from '../screen.ts';
import type { Completion } from './composer.ts';
import { draftView } from './draft.ts';
import type { PagedChat } from './paged-chat.ts';
import { textLines } from './transcript.ts';

export interface Notice {
  readonly text: string;
  readonly isError?: boolean;
}

export interface Dock {
  readonly chat: PagedChat;
  readonly draft: Field;
  readonly completions: readonly Completion[];
  readonly selected: number;
  readonly notice?: Notice;
  readonly isAtEnd: boolean;
}

const MENU_ROWS = 8;
const HINTS = {
  idle: '/ commands · Ctrl+D leave',
  failed: 'The run failed. /retry sends it again',
  preparing: 'Preparing agent... Esc stops',
  running: 'Working... Esc stops',
  waiting: 'Waiting for you. Tab shows the request',
};

function bannerLines(
  { chat: { view, selectionDetail }, notice }: Dock,
  width: number,
  style: Style,
): string[] {
  const { problem, changedFiles, attachments } = view;
  const changed = changedFiles.map(({ path }) => folderName(path)).join(', ');
  const ahead = continuityAhead(view);
  const banners: Span[] = [
    [view.sending === undefined ? '' : `Sending: ${asTitle(view.sending)}`, style.dim],
    [problem ? `${problem.message}${problem.command ? `\nRun: ${problem.command}` : ''}` : '', style.bad],
    [view.notice ?? '', style.warning],
    [ahead ? `${view.isFork ? '' : 'Local history. '}${ahead}` : '', style.warning],
    [changed && `Changed since it was attached: ${changed}`, style.warning],
    [
      view.showsMessagePicker && !isBusy(view.state)
        ? `Attach earlier messages (Ctrl+R): ${selectionDetail ?? 'none'}`
        : '',
      style.accent,
    ],
    [attachments.length > 0 ? `Attached: ${attachments.map(attachmentLabel).join(', ')}` : '', style.accent],
    [notice?.text ?? '', notice?.isError ? style.bad : style.good],
  ];
  return banners.flatMap(([text, paint]) => (text ? textLines(text, width, paint) : []));
}

function menuLines({ completions, selected }: Dock, { columns, rows }: Size, style: Style): string[] {
  const top = Math.max(0, selected - rows + 1);
  return completions.slice(top, top + rows).map(({ word, detail }, at) => {
    const isSelected = top + at === selected;
    const spans: Span[] = [
      [isSelected ? '▌' : ' ', style.accent],
      [` ${plainLine(word)}`.padEnd(12), isSelected ? style.bold : undefined],
      [` ${detail}`, style.dim],
    ];
    return painted(fitSpans(spans, columns));
  });
}

function statusLine({ chat: { view, followed }, isAtEnd }: Dock, width: number, style: Style): string {
  const pack = followed.pack.value;
  const facts = [
    view.agentLabel,
    view.kind === 'chat' && 'read-only',
    view.choices.find(({ category }) => category === 'model')?.value,
    pack?.tokens && `context: ${aboutTokens(pack.tokens)}`,
  ];
  const hint: Span = isAtEnd
    ? [HINTS[view.state], view.state === 'idle' ? style.dim : style.warning]
    : ['More below: PageDown', style.warning];
  return painted(spread([hint], [[` ${facts.filter(Boolean).join(' · ')}`, style.dim]], width));
}

export function dockFrame(dock: Dock, { columns, rows }: Size, style: Style): Frame {
  const third = Math.max(1, Math.floor(rows / 3));
  const above = [...bannerLines(dock, columns, style).slice(-third), style.dim('─'.repeat(columns))];
  const { lines, row, column } = draftView(dock.draft, Math.max(2, columns - 3), third);
  return {
    lines: [
      ...above,
      ...lines.map((line, at) => (at === 0 ? style.accent('› ') : '  ') + line),
      ...menuLines(dock, { columns, rows: Math.min(MENU_ROWS, third) }, style),
      statusLine(dock, columns, style),
    ],
    cursor: { row: above.length + row, column: 2 + column },
  };
}
