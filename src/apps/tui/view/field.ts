import { graphemes, takeWidth, widthOf } from '../../terminal/text.ts';
import type { Field } from '../input/field.ts';

/** The part of a field that fits, scrolled so that its cursor shows. */
export function fieldView({ before, after }: Field, width: number): { text: string; column: number } {
  const room = Math.max(1, width - 2);
  const reversed = (text: string) => graphemes(text).reverse().join('');
  const tail = before.slice(before.length - takeWidth(reversed(before.slice(-room * 8)), room - 1).length);
  const shown = tail.length < before.length ? `…${tail}` : tail;
  const column = widthOf(shown);
  return { text: shown + takeWidth(after, room - column), column };
}
