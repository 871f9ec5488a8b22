import type { Term } from '../../../core/search/query/term.ts';
import { counted, displayTitle } from '../../../core/session/labels.ts';
import type { Line } from '../../terminal/message-lines.ts';
import { withTilde } from '../../terminal/no-history.ts';
import type { Paint, Style } from '../../terminal/style.ts';
import type { Row } from '../results.ts';
import { fitSpans, painted, type Span, withMatches } from './spans.ts';

function paintOf({ tone }: Line, style: Style): Paint | undefined {
  return { speaker: style.bold, call: style.accent, quiet: style.dim, text: undefined }[tone];
}

interface PreviewView {
  readonly row: Row;
  readonly lines: readonly Line[];
  readonly terms: readonly Term[];
  readonly home: string;
  /** Under the list, a rule sets it apart. */
  readonly isRuled: boolean;
}

export function previewLines(
  { row, lines, terms, home, isRuled }: PreviewView,
  width: number,
  style: Style,
): string[] {
  const title: Span = [` ${displayTitle(row)} `, style.bold];
  const facts = [
    row.cwd && withTilde(row.cwd, home),
    row.branch,
    row.model,
    counted(row.messageCount, 'message'),
  ];
  const all: Span[][] = [
    isRuled ? fitSpans([['─', style.dim], title], width, ['─', style.dim]) : fitSpans([title], width),
    fitSpans([[`${isRuled ? '  ' : ' '}${facts.filter(Boolean).join(' · ')}`, style.dim]], width),
    ...lines.map((line): Span[] => [
      [isRuled ? '  ' : ' '],
      ...withMatches(line.text, line.tone === 'speaker' ? [] : terms, style.match, paintOf(line, style)),
    ]),
  ];
  return all.map(painted);
}
