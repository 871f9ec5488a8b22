// Find-in-session. Unlike a search, it is for the very characters typed, in any case. Nothing here needs Node.
import { flatText } from '../base/json.ts';
import { plain } from '../base/plain-text.ts';
import { inputText } from './labels.ts';
import type { Message, Part, ToolPart } from './model.ts';

/** The snippet of a search hit, and where the query's words are in it. */
export interface Quote {
  readonly snippet: string;
  readonly highlights: readonly (readonly [start: number, end: number])[];
}

/** One match in a list of messages. All three count from 0. */
export interface Place {
  readonly index: number;
  readonly part?: number;
  /** Among the matches in that part, as it is shown. */
  readonly nth?: number;
}

const escaped = (text: string) => text.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&');

/** A space also matches a line end, which Markdown shows as one. */
export const findPattern = (text: string): RegExp => new RegExp(escaped(text).replaceAll(' ', '\\s'), 'i');

/** For any of the quote's words. A phrase may have Markdown's marks between its words, which are not shown. */
export function quotePattern({ snippet, highlights }: Quote): RegExp | undefined {
  const phrases = highlights.map((range) =>
    snippet
      .slice(...range)
      .split(/[\s*`]+/)
      .filter(Boolean)
      .map(escaped)
      .join('[\\s*`]*'),
  );
  const longestFirst = [...new Set(phrases)].filter(Boolean).sort((a, b) => b.length - a.length);
  return longestFirst.length > 0 ? new RegExp(longestFirst.join('|'), 'i') : undefined;
}

/** In the text as it was recorded, with its markup. */
export function partMatches(part: Part, pattern: RegExp): boolean {
  if (part.type === 'image') return false;
  const texts =
    part.type === 'tool' ? [part.name, flatText(part.input), part.diff, part.output] : [part.text];
  return texts.some((text) => text !== undefined && pattern.test(text));
}

export const messageMatches = ({ parts }: Message, pattern: RegExp): boolean =>
  parts.some((part) => partMatches(part, pattern));

/** A diff as it is shown: one file's two header lines say the same thing twice. */
export const shownDiff = (diff: string): string =>
  plain(diff)
    .trimEnd()
    .replace(/^--- (?:a\/)?(.+)\n\+\+\+ (?:b\/)?\1$/gm, 'Index: $1');

/** The input and output to show of a call. A diff says all that those of an edit do, unless it lacks what is sought. */
export function callDetails({ input, output, diff, isError }: ToolPart, sought?: RegExp): string[] {
  if (diff && !isError && (sought?.test(shownDiff(diff)) ?? true)) return [];
  return [inputText(input), output?.trimEnd() ?? ''].filter(Boolean);
}
