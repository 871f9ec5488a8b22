// Finds text in messages as a reader sees them: without Markdown's marks and without colour codes.
import { setImmediate as pause } from 'node:timers/promises';
import type MarkdownIt from 'markdown-it';
import { plain } from '../base/plain-text.ts';
import {
  callDetails,
  findPattern,
  partMatches,
  type Place,
  type Quote,
  quotePattern,
  shownDiff,
} from './find.ts';
import type { MessageList } from './message-list.ts';
import type { Message, Part } from './model.ts';

/** How often one part of a message has the text. */
export interface Occurrences {
  readonly index: number;
  readonly part: number;
  readonly count: number;
}

type Parser = InstanceType<typeof MarkdownIt>;
type Token = ReturnType<Parser['parse']>[number];

const STEP = 100;
/** How many characters on each side of a match are compared with a quote. */
const CONTEXT_LENGTH = 200;

const loadParser = async (): Promise<Parser> => new (await import('markdown-it')).default();

function textOfToken({ type, content, children }: Token): string {
  if (children) return children.map(textOfToken).join('');
  return type.endsWith('break') ? '\n' : content;
}

/** In the order in which they are shown. A match does not run from one into the next. */
function shownTexts(parser: Parser, { role }: Message, part: Part, pattern: RegExp): string[] {
  const rendered = (markdown: string) => parser.parse(plain(markdown), {}).map(textOfToken);
  switch (part.type) {
    case 'image':
      return [];
    case 'tool':
      return [part.name, shownDiff(part.diff ?? ''), ...callDetails(part, pattern).map(plain)];
    case 'plan':
      return part.steps.length > 0 ? part.steps.map(({ text }) => text) : rendered(part.text);
    case 'text':
      return role === 'user' ? [plain(part.text)] : rendered(part.text);
    case 'reasoning':
      return rendered(part.text);
    case 'context':
      return [plain(part.text)];
    case 'notice':
      return part.kind === 'compaction' ? rendered(part.text) : [plain(part.text)];
  }
}

/** It pauses between steps, so that a long session holds nothing up. */
export async function findOccurrences(
  messages: MessageList,
  text: string,
  signal: Pick<AbortSignal, 'aborted'>,
): Promise<Occurrences[]> {
  const [parser, pattern] = [await loadParser(), findPattern(text)];
  const everywhere = new RegExp(pattern, 'gi');
  const found: Occurrences[] = [];
  for (let start = 0; start < messages.length && !signal.aborted; start += STEP) {
    for (const [at, message] of messages.slice(start, start + STEP).entries()) {
      for (const [part, content] of message.parts.entries()) {
        let count = 0;
        for (const shown of shownTexts(parser, message, content, pattern))
          while (everywhere.test(shown)) count++;
        // What is recorded but not shown, such as a link's address, still leads to its part.
        if (count > 0 || partMatches(content, pattern))
          found.push({ index: start + at, part, count: count || 1 });
      }
    }
    await pause();
  }
  return found;
}

/** The letters and digits on each side of a place, nearest first. Markup and spacing then make no difference. */
function contextAt(text: string, at: number): string[][] {
  const letters = (piece: string) => piece.toLowerCase().match(/[\p{L}\p{N}]/gu) ?? [];
  return [
    letters(text.slice(Math.max(0, at - CONTEXT_LENGTH), at)).reverse(),
    letters(text.slice(at, at + CONTEXT_LENGTH)),
  ];
}

function sharedLength(own: readonly string[], other: readonly string[] = []): number {
  const differsAt = own.findIndex((letter, at) => letter !== other[at]);
  return differsAt < 0 ? own.length : differsAt;
}

/** Of the matches of a quote's words in some messages, the one whose surroundings are most like the quote's. */
export async function locateQuote(
  messages: readonly Message[],
  firstIndex: number,
  quote?: Quote,
): Promise<Place> {
  let [best, bestScore]: [Place, number] = [{ index: firstIndex }, -1];
  const pattern = quote && quotePattern(quote);
  // A hit of blame has no words, and is about a call.
  if (!pattern)
    return { ...best, part: quote && messages[0]?.parts.findIndex(({ type }) => type === 'tool') };
  const parser = await loadParser();
  const wanted = contextAt(quote.snippet, quote.highlights[0]?.[0] ?? 0);
  for (const [at, message] of messages.entries()) {
    for (const [part, content] of message.parts.entries()) {
      const text = shownTexts(parser, message, content, pattern).join('\0');
      let nth = 0;
      for (const { index } of text.matchAll(new RegExp(pattern, 'gi'))) {
        const score = contextAt(text, index).reduce(
          (sum, side, at) => sum + sharedLength(side, wanted[at]),
          0,
        );
        if (score > bestScore) [best, bestScore] = [{ index: firstIndex + at, part, nth }, score];
        nth++;
      }
    }
  }
  return best;
}
