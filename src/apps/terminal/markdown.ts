// Markdown as styled lines of a terminal. An unfinished reply is drawn as far as it has come.
import type MarkdownIt from 'markdown-it';
import { plain } from '../../core/base/plain-text.ts';
import { fitSpans, type Span, spansWidth } from './spans.ts';
import type { Paint, Style } from './style.ts';
import { plainLine, takeWidth, widthOf } from './text.ts';

type Parser = InstanceType<typeof MarkdownIt>;
type Token = ReturnType<Parser['parse']>[number];

let parser: Parser | undefined;

/** Loaded on first use, since that takes as long as starting a command. */
export const markdownParser = (): Parser => (parser ??= new (require('markdown-it') as typeof MarkdownIt)());

/** Breaks at spaces and newlines, and inside a word only if that is wider than a line. */
function wrapSpans(spans: readonly Span[], width: number): Span[][] {
  let line: Span[] = [];
  let left = width;
  const lines = [line];
  const breakLine = () => {
    lines.push((line = []));
    left = width;
  };
  for (const [text, paint] of spans)
    for (const word of text.match(/\n| +|[^ \n]+/g) ?? []) {
      let rest = plainLine(word);
      const size = widthOf(rest);
      if (word === '\n' || (size > left && size <= width)) breakLine();
      if (word === '\n' || (line.length === 0 && rest === ' ')) continue;
      while (rest) {
        const piece =
          takeWidth(rest, left) || (left === width ? (Array.from(rest.slice(0, 2))[0] ?? '') : '');
        line.push([piece, paint]);
        left -= widthOf(piece);
        if ((rest = rest.slice(piece.length))) breakLine();
      }
    }
  return lines;
}

function inlineSpans({ children }: Token, style: Style, base?: Paint): Span[] {
  const paints: Record<string, Paint> = { strong: style.bold, em: style.bold, s: style.dim, a: style.accent };
  const open: { paint?: Paint; token?: Token }[] = [{ paint: base }];
  return (children ?? []).flatMap((token, at): Span[] => {
    if (token.nesting === 1) open.push({ paint: paints[token.tag], token });
    if (token.nesting === -1) {
      const target = open.pop()?.token?.attrGet('href');
      return target && target !== children?.[at - 1]?.content ? [[` (${target})`, style.dim]] : [];
    }
    if (token.type.endsWith('break')) return [['\n']];
    if (token.type === 'image') return [[`[image: ${token.content}]`, style.dim]];
    return [[token.content, token.type === 'code_inline' ? style.accent : open.at(-1)?.paint]];
  });
}

/** In columns if they fit. Otherwise each row wraps as text. */
function tableLines(rows: readonly Span[][][], width: number, style: Style): Span[][] {
  const bar: Span = [' │ ', style.dim];
  const widths = (rows[0] ?? []).map((_, at) =>
    rows.reduce((most, row) => Math.max(most, spansWidth(row[at] ?? [])), 0),
  );
  const fits = widths.reduce((sum, one) => sum + one + 3, -2) <= width;
  return rows.flatMap((row) => {
    const cells = row.flatMap((cell, at) => [
      ...(at > 0 ? [bar] : []),
      ...cell,
      [' '.repeat(fits ? (widths[at] ?? 0) - spansWidth(cell) : 0)] as const,
    ]);
    return fits ? [cells] : wrapSpans(cells, width);
  });
}

export function markdownLines(text: string, width: number, style: Style): Span[][] {
  const lines: Span[][] = [];
  /** What stands before the first line of each open item or quote, and before its later ones. */
  const margins: { next: string; later: string }[] = [];
  let table: Span[][][] | undefined;
  const room = () => Math.max(2, width - margins.reduce((sum, { later }) => sum + later.length, 0));
  function add(block: readonly Span[][]): void {
    for (const line of block) {
      const spans: Span[] = [[margins.map(({ next }) => next).join(''), style.dim], ...line];
      lines.push(spansWidth(spans) > width ? fitSpans(spans, width) : spans);
      for (const margin of margins) margin.next = margin.later;
    }
  }

  const tokens = markdownParser().parse(plain(text), {});
  for (const [at, token] of tokens.entries()) {
    const { type, level, nesting, content } = token;
    if (level === 0 && nesting >= 0 && lines.length > 0) lines.push([]);
    if (type === 'list_item_open') {
      const next = token.info ? `${token.info}. ` : '• ';
      margins.push({ next, later: ' '.repeat(next.length) });
    } else if (type === 'blockquote_open') margins.push({ next: '│ ', later: '│ ' });
    else if (type === 'list_item_close' || type === 'blockquote_close') margins.pop();
    else if (type === 'hr') add([[['─'.repeat(room()), style.dim]]]);
    else if (type === 'fence' || type === 'code_block') {
      const code = `  ${content.trimEnd().replaceAll('\n', '\n  ').replaceAll('\t', '  ')}`;
      add(wrapSpans([[code, style.accent]], room()));
    } else if (type === 'tr_open') (table ??= []).push([]);
    else if (type === 'table_close') {
      add(tableLines(table ?? [], room(), style));
      table = undefined;
    } else if (type === 'inline') {
      const spans = inlineSpans(
        token,
        style,
        /^(?:h\d|th)$/.test(tokens[at - 1]?.tag ?? '') ? style.bold : undefined,
      );
      if (table) table.at(-1)?.push(spans);
      else add(wrapSpans(spans, room()));
    }
  }
  return lines;
}
