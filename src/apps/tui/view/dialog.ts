import { plain } from '../../../core/base/plain-text.ts';
import { fitSpans, painted, type Span } from '../../terminal/spans.ts';
import type { Style } from '../../terminal/style.ts';
import { wrap } from '../../terminal/text.ts';
import type { Dialog } from '../dialog.ts';
import type { Frame, Size } from '../screen.ts';
import { fieldView } from './field.ts';

function answerLines(dialog: Dialog, { columns, rows }: Size, style: Style): Span[][] {
  if (dialog.kind === 'input') return [[['› ', style.accent], [fieldView(dialog.field, columns - 2).text]]];
  if (dialog.kind !== 'menu') return [];
  const top = Math.max(0, dialog.selected - rows + 1);
  return dialog.options
    .map(({ label, detail }, at): Span[] => [
      [at === dialog.selected ? '▌' : ' ', style.accent],
      [at < 9 ? `${at + 1} ` : '  ', style.dim],
      [label, at === dialog.selected ? style.bold : undefined],
      [detail ? `  ${detail}` : '', style.dim],
    ])
    .slice(top, top + rows);
}

/** A box as wide as the screen. When it is too tall, its text gives way to its answers. */
export function dialogBox(dialog: Dialog, { columns, rows }: Size, style: Style): Frame {
  const inner = { columns: Math.max(4, columns - 4), rows: Math.max(1, rows - 2) };
  const answers = answerLines(dialog, inner, style);
  const text = dialog.lines
    .flatMap((line) => plain(line).split('\n'))
    .flatMap((line) => wrap(line, inner.columns));
  const room = inner.rows - answers.length;
  const gap = answers.length > 0 && text.length > 0 ? [''] : [];
  const shown =
    text.length + gap.length <= room ? [...text, ...gap] : [...text, ...gap].slice(0, room).fill('…', -1);
  const edge = style.accent;
  const title = fitSpans(
    [
      ['─', edge],
      [` ${dialog.title} `, style.bold],
    ],
    inner.columns + 2,
    ['─', edge],
  );
  const body = [...shown.map((line): Span[] => [[line]]), ...answers];
  return {
    lines: [
      edge('╭') + painted(title) + edge('╮'),
      ...body.map((spans) => `${edge('│')} ${painted(fitSpans(spans, inner.columns))} ${edge('│')}`),
      edge(`╰${'─'.repeat(inner.columns + 2)}╯`),
    ],
    cursor:
      dialog.kind === 'input'
        ? { row: body.length, column: 4 + fieldView(dialog.field, inner.columns - 2).column }
        : undefined,
  };
}
