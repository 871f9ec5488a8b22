import type { Row } from '../../../core/history/listing.ts';
import type { Term } from '../../../core/search/query/term.ts';
import { counted, displayTitle, linkLabel } from '../../../core/session/labels.ts';
import type { ContinuationLink } from '../../../core/session/model.ts';
import { type Line, paintsFor } from '../../terminal/message-lines.ts';
import type { Style } from '../../terminal/style.ts';
import { pathLine, plainLine } from '../../terminal/text.ts';
import { fitSpans, painted, type Span, withMatches } from './spans.ts';

export interface PreviewView {
  readonly row: Row;
  readonly links?: readonly ContinuationLink[];
  readonly lines: readonly Line[];
  readonly terms: readonly Term[];
  readonly home: string;
}

const EMPHASIS = /(`[^`]+`|(?<![\w*])\*\*[^*\s][^*]*\*\*)/;

/** Markdown stays as it was written, with its headings, code and emphasis picked out. */
function proseSpans(text: string, style: Style): Span[] {
  if (/^#{1,6} /.test(text)) return [[text, style.bold]];
  if (/^\s*```/.test(text)) return [[text, style.dim]];
  return text.split(EMPHASIS).map((piece, at): Span => {
    if (at % 2 === 0) return [piece];
    return piece.startsWith('`') ? [piece, style.accent] : [piece.slice(2, -2), style.bold];
  });
}

function lineSpans({ text, tone }: Line, terms: readonly Term[], style: Style): Span[] {
  const paint = paintsFor(style)[tone];
  if (tone === 'speaker') {
    const [speaker = '', ...rest] = text.split('  ');
    return [
      [speaker, paint],
      [`  ${rest.join('  ')}`, style.dim],
    ];
  }
  const marked = withMatches(text, terms, style.match, paint);
  // A match may reach across emphasis, and matters more.
  return tone === 'text' && marked.length === 1 ? proseSpans(text, style) : marked;
}

/** Under the list, `isRuled` sets it apart. */
export function previewLines(
  { row, links = [], lines, terms, home }: PreviewView,
  width: number,
  isRuled: boolean,
  style: Style,
): string[] {
  const title: Span = [` ${displayTitle(row)} `, style.bold];
  const margin: Span = [isRuled ? '  ' : ' '];
  const facts = [
    row.cwd && pathLine(row.cwd, home),
    row.branch,
    row.model,
    counted(row.messageCount, 'message'),
  ];
  return [
    isRuled ? fitSpans([['─', style.dim], title], width, ['─', style.dim]) : fitSpans([title], width),
    fitSpans([margin, [facts.filter(Boolean).join(' · '), style.dim]], width),
    ...links.map((link) =>
      fitSpans([margin, [`${linkLabel(link)}: `, style.dim], [plainLine(link.title)]], width),
    ),
    ...lines.map((line) => [margin, ...lineSpans(line, terms, style)]),
  ].map(painted);
}
