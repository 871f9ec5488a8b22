import { Recent } from '../../base/recent.ts';
import { findSecrets } from '../../session/secrets/mask.ts';
import { MASK } from '../../session/secrets/tally.ts';
import type { Span } from '../../session/secrets/values.ts';
import { type Range, searchable, type Term } from '../query/term.ts';

export interface Snippet {
  /** One line of plain text. */
  readonly snippet: string;
  readonly highlights: readonly Range[];
}

const BEFORE = 30;
const LENGTH = 200;
const HIGHLIGHT_LIMIT = 200;
/** How far around a snippet to look for secrets, since one may begin or end outside it: half of a long private key. */
const SECRET_REACH = 1700;
/** A query names a secret if it has so many of its characters, or all of a shorter one. `ghp_` names none. */
const NAMING_LENGTH = 12;

/** While a word is typed, most rows keep their passage, and finding its secrets is most of a snippet's cost. */
const CACHED_PASSAGES = 200;

const secretsByPassage = new Recent<string, readonly Span[]>(CACHED_PASSAGES);

/** V8 compiles a pattern once for one-byte strings and again for two-byte ones, and the rules take milliseconds each time. */
const asTwoByte = (text: string) => `…${text}`.slice(1);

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

function isNamed(secret: string, terms: readonly Term[]): boolean {
  const lengthOf = (text: string) => text.replace(/[^\p{L}\p{N}]/gu, '').length;
  const matched = highlightsOf(secret, terms).reduce(
    (sum, range) => sum + lengthOf(secret.slice(...range)),
    0,
  );
  return matched > 0 && matched >= Math.min(NAMING_LENGTH, lengthOf(secret));
}

/** The text around a place, with the secrets masked that the terms do not name, and where the place is in that. */
function maskedAround(whole: string, place: number, terms: readonly Term[]): { text: string; at: number } {
  const from = Math.max(0, place - SECRET_REACH);
  let [text, at] = [whole.slice(from, place + SECRET_REACH), place - from];
  for (const { start, end } of secretsByPassage.get(text, () => findSecrets(asTwoByte(text))).toReversed()) {
    if (isNamed(text.slice(start, end), terms)) continue;
    text = text.slice(0, start) + MASK + text.slice(end);
    if (at > start) at = at < end ? start : at - (end - start) + MASK.length;
  }
  return { text, at };
}

/** The words around one place in a text. */
export function snippetAt(whole: string, place: number, terms: readonly Term[]): Snippet {
  const { text, at } = maskedAround(whole, place, terms);
  const lead = text.slice(Math.max(0, at - BEFORE), at);
  const opening = at > BEFORE ? `…${lead.slice(lead.search(/\s/) + 1)}` : lead;
  const rest = text.slice(at, at + LENGTH * 2);
  const line = (opening + rest).replace(/[\s\0-\x1f\x7f-\x9f]+/g, ' ').trim();
  const isCut = line.length > LENGTH || at + rest.length < text.length;
  const snippet = (isCut ? `${line.slice(0, LENGTH)}…` : line).toWellFormed();
  return { snippet, highlights: highlightsOf(snippet, terms) };
}
