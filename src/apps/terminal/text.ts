import { eastAsianWidth } from 'get-east-asian-width';
import { plain } from '../../core/base/plain-text.ts';
import { withTilde } from '../../core/session/labels.ts';

export const plainLine = (text: string): string => plain(text).replace(/[\t\n\u2028\u2029]+/g, ' ');

export const pathLine = (file: string, home: string): string => plainLine(withTilde(file, home));

/** Whether each character takes one cell: Latin, and the usual punctuation, arrows and box drawing. */
const isNarrow = (text: string) =>
  /^[ -~\xa0-\xac\xae-\u02ff\u2010-\u2027\u2190-\u21ff\u2500-\u25fc]*$/.test(text);
// Latin, Cyrillic, punctuation, symbols and CJK that never join a neighbour. The segmenter is slow to start and to run.
const STANDALONE =
  /^[ -~\xa0-\xac\xae-\u02ff\u0400-\u0482\u2010-\u2027\u2030-\u205e\u2190-\u2bff\u3000-\u3029\u3041-\u3096\u30a0-\u30ff\u4e00-\u9fff\uac00-\ud7a3\uff01-\uff9d]*$/;
let segmenter: Intl.Segmenter | undefined;

/** The characters as a person counts them. */
export function graphemes(text: string): string[] {
  return STANDALONE.test(text)
    ? text.split('')
    : Array.from((segmenter ??= new Intl.Segmenter()).segment(text), ({ segment }) => segment);
}

function cellsOf(grapheme: string): number {
  if (grapheme < '\u0300' && grapheme.length === 1) return 1;
  if (/^[\p{M}\p{Cf}]+$/u.test(grapheme)) return 0;
  return /\p{Emoji_Presentation}|\ufe0f/u.test(grapheme) ? 2 : eastAsianWidth(grapheme.codePointAt(0) ?? 0);
}

/** In terminal cells, for one line of plain text. */
export const widthOf = (text: string): number =>
  isNarrow(text) ? text.length : graphemes(text).reduce((width, grapheme) => width + cellsOf(grapheme), 0);

/** The longest start of a line that fits. */
export function takeWidth(text: string, width: number): string {
  if (isNarrow(text)) return text.slice(0, Math.max(0, width));
  let taken = '';
  let left = width;
  for (const grapheme of graphemes(text.slice(0, Math.max(0, width) * 8))) {
    if ((left -= cellsOf(grapheme)) < 0) break;
    taken += grapheme;
  }
  return taken;
}

export const clip = (text: string, width: number): string =>
  takeWidth(text, width).length === text.length
    ? text
    : `${takeWidth(text, width - 1)}${width > 0 ? '…' : ''}`;

/** Exactly this wide. */
export function fit(text: string, width: number): string {
  const clipped = clip(text, width);
  return clipped + ' '.repeat(Math.max(0, width - widthOf(clipped)));
}

/** Breaks one line of plain text, at spaces where there are any. Later lines keep its indent. */
export function wrap(text: string, width: number): string[] {
  const indent = ' '.repeat(Math.min(/^ *(?:[-+*·▸] +|\d+\. )?/.exec(text)?.[0].length ?? 0, width >> 1));
  const lines: string[] = [];
  for (let rest = text, lead = ''; ; lead = indent) {
    const fitting = takeWidth(rest, width - lead.length) || String.fromCodePoint(rest.codePointAt(0) ?? 32);
    if (fitting.length >= rest.length) return [...lines, lead + rest];
    const space = rest.lastIndexOf(' ', fitting.length);
    const end = space > fitting.length / 2 ? space : fitting.length;
    lines.push(lead + rest.slice(0, end));
    if (!(rest = rest.slice(end).trimStart())) return lines;
  }
}
