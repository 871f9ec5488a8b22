import { type Range, searchable, type Term } from '../query/term.ts';

export interface Snippet {
  /** One line of plain text. */
  readonly snippet: string;
  readonly highlights: readonly Range[];
}

const BEFORE = 30;
const LENGTH = 200;
const HIGHLIGHT_LIMIT = 200;

/** Where the terms stand in a text that is already in NFC: in order, and not overlapping. */
export function highlightsOf(text: string, terms: readonly Term[]): Range[] {
  const target = searchable(text);
  const merged: [number, number][] = [];
  for (const [start, end] of terms
    .flatMap((term) => term.find(target, HIGHLIGHT_LIMIT))
    .sort((a, b) => a[0] - b[0])) {
    const last = merged.at(-1);
    if (last && start <= last[1]) last[1] = Math.max(last[1], end);
    else merged.push([start, end]);
  }
  return merged;
}

/** The words around one place in a text. */
export function snippetAt(text: string, at: number, terms: readonly Term[]): Snippet {
  const lead = text.slice(Math.max(0, at - BEFORE), at);
  const opening = at > BEFORE ? `…${lead.slice(lead.search(/\s/) + 1)}` : lead;
  const rest = text.slice(at, at + LENGTH * 2);
  const line = (opening + rest)

    .replace(/[\s\0-\x1f\x7f-\x9f]+/g, ' ')
    .trim();
  const isCut = line.length > LENGTH || at + rest.length < text.length;
  const snippet = (isCut ? `${line.slice(0, LENGTH)}…` : line).toWellFormed();
  return { snippet, highlights: highlightsOf(snippet, terms) };
}
