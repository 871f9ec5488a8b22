// Everything under the transcript: what needs attention, the draft, its completions and the status line.
import { aboutTokens, folderName } from '../../../core/session/labels.ts';
import { memoryAhead } from '../../../live/chat/boundaries.ts';
import { attachmentLabel, isBusy, type SlashCommand } from '../../../live/chat/model.ts';
import type { Style } from '../../terminal/style.ts';
import type { Field } from '../input/field.ts';
import type { Frame, Size } from '../screen.ts';
import { fitSpans, painted, type Span, spread } from '../view/spans.ts';
import { draftView } from './draft.ts';
import type { FollowedChat } from './followed-chat.ts';
import { textLines } from './transcript.ts';

export interface Notice {
  readonly text: string;
  readonly isError?: boolean;
}

export interface Dock {
  readonly chat: FollowedChat;
  readonly draft: Field;
  readonly completions: readonly SlashCommand[];
  readonly selected: number;
  readonly notice?: Notice;
  readonly isAtEnd: boolean;
}

const MENU_ROWS = 8;
const HINTS = {
  idle: '/ commands · Ctrl+D leave',
  failed: 'The run failed',
  preparing: 'Preparing agent... Esc stops',
  running: 'Working... Esc stops',
  waiting: 'Waiting for you. Tab shows the request',
};

function noteLines({ chat: { view, memory }, notice }: Dock, width: number, style: Style): string[] {
  const { problem, changedFiles, attachments } = view;
  const changed = changedFiles.map(({ path }) => folderName(path)).join(', ');
  const ahead = memoryAhead(view);
  const notes: Span[] = [
    [problem ? `${problem.message}${problem.command ? `\nRun: ${problem.command}` : ''}` : '', style.bad],
    [view.notice ?? '', style.warning],
    [ahead ? `${view.isFork ? '' : 'Local history. '}${ahead}` : '', style.warning],
    [changed && `Changed since it was attached: ${changed}`, style.warning],
    [
      view.showsMemoryPicker && !isBusy(view.state)
        ? `Attach earlier messages (Ctrl+R): ${memory.summary ?? 'none'}`
        : '',
      style.accent,
    ],
    [attachments.length > 0 ? `Attached: ${attachments.map(attachmentLabel).join(', ')}` : '', style.accent],
    [notice?.text ?? '', notice?.isError ? style.bad : style.good],
  ];
  return notes.flatMap(([text, paint]) => (text ? textLines(text, width, paint) : []));
}

function menuLines({ completions, selected }: Dock, { columns, rows }: Size, style: Style): string[] {
  const top = Math.max(0, selected - rows + 1);
  return completions.slice(top, top + rows).map(({ name, hint, description }, at) => {
    const isSelected = top + at === selected;
    const spans: Span[] = [
      [isSelected ? '▌' : ' ', style.accent],
      [` /${name}`.padEnd(12), isSelected ? style.bold : undefined],
      [` ${[hint, description].filter(Boolean).join(' · ')}`, style.dim],
    ];
    return painted(fitSpans(spans, columns));
  });
}

function statusLine({ chat: { view, pack }, isAtEnd }: Dock, width: number, style: Style): string {
  const facts = [
    view.agentLabel,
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
  const above = [...noteLines(dock, columns, style).slice(-third), style.dim('─'.repeat(columns))];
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
