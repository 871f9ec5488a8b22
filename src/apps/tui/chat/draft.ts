// The message being typed: the picker's field, with line breaks.
import { plain } from '../../../core/base/plain-text.ts';
import { takeWidth, widthOf } from '../../terminal/text.ts';
import { edit, type Field } from '../input/field.ts';
import type { Key } from '../input/keys.ts';

export const draftWith = (text: string): Field => ({ before: text, after: '' });

/** To the same column of the line above or below. Undefined if there is none. */
function changeLine({ before, after }: Field, isUp: boolean): Field | undefined {
  const text = before + after;
  const start = before.lastIndexOf('\n') + 1;
  const target = isUp
    ? start > 0 && before.slice(0, start - 1).lastIndexOf('\n') + 1
    : after.includes('\n') && before.length + after.indexOf('\n') + 1;
  if (target === false) return undefined;
  const [line = ''] = text.slice(target).split('\n', 1);
  const at = target + takeWidth(line, widthOf(before.slice(start))).length;
  return { before: text.slice(0, at), after: text.slice(at) };
}

/** Undefined for a key that does not edit. */
export function editDraft(draft: Field, key: Key): Field | undefined {
  const { before } = draft;
  if (key.name === 'paste')
    return { ...draft, before: before + plain(key.text?.replace(/\r\n?/g, '\n') ?? '') };
  if (key.name === 'alt+enter') return { ...draft, before: `${before}\n` };
  if (key.name === 'enter' && before.endsWith('\\')) return { ...draft, before: `${before.slice(0, -1)}\n` };
  return key.name === 'up' || key.name === 'down' ? changeLine(draft, key.name === 'up') : edit(draft, key);
}

function broken(text: string, width: number): string[] {
  return text.split('\n').flatMap((line) => {
    const pieces: string[] = [];
    let rest = plain(line).replaceAll('\t', '  ');
    do {
      const piece = takeWidth(rest, width) || rest.slice(0, 1);
      pieces.push(piece);
      rest = rest.slice(piece.length);
    } while (rest);
    return pieces;
  });
}

/** At most `rows` lines, of which one has the cursor. */
export function draftView({ before, after }: Field, width: number, rows: number) {
  const upToCursor = broken(before, width);
  const top = Math.max(0, upToCursor.length - rows);
  return {
    lines: broken(before + after, width).slice(top, top + rows),
    row: upToCursor.length - 1 - top,
    column: widthOf(upToCursor.at(-1) ?? ''),
  };
}
