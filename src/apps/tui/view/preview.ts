import type { Row } from '../../../core/history/listing.ts';
import type { Term } from '../../../core/search/query/term.ts';
import { highlightsOf } from '../../../core/search/rank/snippet.ts';
import { counted, displayTitle, linkLabel, statusText } from '../../../core/session/labels.ts';
import type { ContinuationLink } from '../../../core/session/model.ts';
import { type Line, spansOf } from '../../terminal/message-lines.ts';
import { fitSpans, painted, type Span, withRanges } from '../../terminal/spans.ts';
import { stateTag } from '../../terminal/state-tag.ts';
import type { Style } from '../../terminal/style.ts';
import { pathLine, plainLine } from '../../terminal/text.ts';
import type { PreviewContent } from '../preview/preview.ts';

export interface PreviewView extends PreviewContent {
  readonly row: Row;
  readonly links?: readonly ContinuationLink[];
  readonly terms: readonly Term[];
  readonly home: string;
}

function lineSpans(line: Line, { terms, pattern }: PreviewView, style: Style): Span[] {
  if (line.tone === 'speaker') {
    const [speaker = '', ...rest] = line.text.split('  ');
    return [
      [speaker, style.bold],
      [`  ${rest.join('  ')}`, style.dim],
    ];
  }
  const spans = spansOf(line, style).map(([text, paint]): Span => [plainLine(text).normalize(), paint]);
  const text = spans.map(([piece]) => piece).join('');
  const ranges = pattern
    ? Array.from(
        text.matchAll(new RegExp(pattern, 'gi')),
        ({ index, 0: match }) => [index, index + match.length] as const,
      )
    : terms.length > 0
      ? highlightsOf(text, terms)
      : [];
  return withRanges(spans, ranges, style.match);
}

/** Under the list, `isRuled` sets it apart. */
export function previewLines(view: PreviewView, width: number, isRuled: boolean, style: Style): string[] {
  const { row, links = [], lines, cursorRow, home } = view;
  const title: Span = [` ${displayTitle(row)} `, style.bold];
  const margin: Span = [isRuled ? '  ' : ' '];
  const [tag, paint] = stateTag(row, style);
  const status = tag && statusText(row);
  const facts = [
    row.cwd && pathLine(row.cwd, home),
    row.branch,
    row.model,
    counted(row.messageCount, 'message'),
  ];
  return [
    isRuled ? fitSpans([['─', style.dim], title], width, ['─', style.dim]) : fitSpans([title], width),
    fitSpans(
      [margin, [status && `${plainLine(status)} · `, paint], [facts.filter(Boolean).join(' · '), style.dim]],
      width,
    ),
    ...links.map((link) =>
      fitSpans([margin, [`${linkLabel(link)}: `, style.dim], [plainLine(link.title)]], width),
    ),
    ...lines.map((line, at): Span[] => [
      at === cursorRow ? ['▌', style.accent] : margin,
      ...lineSpans(line, view, style),
    ]),
  ].map(painted);
}
