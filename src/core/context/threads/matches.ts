// Where a query's words stand in masked messages.
import { RethreadError } from '../../base/errors.ts';
import { flatText } from '../../base/json.ts';
import { parseQuery } from '../../search/query/parse.ts';
import { searchable, type Term } from '../../search/query/term.ts';
import { highlightsOf, snippetAt } from '../../search/rank/snippet.ts';
import { counted } from '../../session/labels.ts';
import { eachOf, type MessageList } from '../../session/message-list.ts';
import { type Message, type Part, textOf } from '../../session/model.ts';
import { maskMessage } from '../../session/secrets/mask.ts';
import { estimateTokens } from '../../session/tokens.ts';
import { messageText } from '../quoting.ts';
import { escapeQuote } from './scope.ts';

const NEARBY = 150;
const LISTED_MATCHES = 20;

/** Around the place that has the most different matches close together. */
export function bestSnippet(text: string, terms: readonly Term[]): string | undefined {
  const ranges = highlightsOf(text, terms);
  const [best] = ranges
    .map(([start], at) => {
      const near = ranges.slice(at, at + 20).filter(([other]) => other < start + NEARBY);
      return { start, variety: new Set(near.map((range) => text.slice(...range).toLowerCase())).size };
    })
    .sort((a, b) => b.variety - a.variety);
  return best && snippetAt(text, best.start, terms).snippet;
}

/** An agent records its call before it is answered, so every search would find itself. */
const withoutEchoes = (message: Message): Message => ({
  ...message,
  parts: message.parts.filter(
    (part) => part.type !== 'tool' || !/(?:(?:find|read)_thread|list_work)$/.test(part.name),
  ),
});

export const searchedText = (message: Message): string =>
  messageText(withoutEchoes(message), true).normalize();

const rawText = (part: Part) =>
  part.type === 'tool'
    ? [part.name, flatText(part.input), part.output, part.diff].join('\n')
    : 'text' in part
      ? part.text
      : '';

function countTerms(text: string, terms: readonly Term[]): number {
  const target = searchable(text);
  return terms.filter((term) => term.find(target).length > 0).length;
}

/** The best matches of a query in one session that fit a budget, in the session's order, and a line to follow them. */
export function matchesIn(
  messages: MessageList,
  query: string,
  budget: number,
): { lines: string[]; note: string } {
  const { terms, excluded } = parseQuery(query);
  if (terms.length === 0) throw new RethreadError('usage', 'The query has no word to look for.');
  let found: { number: number; isSaid: boolean }[] = [];
  let [most, number] = [1, 0];
  for (const message of eachOf(messages)) {
    number++;
    // Masking is slow and only takes words away, so it is done once the unmasked text has enough of them.
    if (countTerms(message.parts.map(rawText).join('\n'), terms) < most) continue;
    const text = searchedText(message);
    const count = countTerms(text, excluded) > 0 ? 0 : countTerms(text, terms);
    if (count > most) [most, found] = [count, []];
    if (count === most)
      found.push({ number, isSaid: countTerms(textOf(maskMessage(message).parts), terms) === count });
  }

  const chosen: { number: number; line: string }[] = [];
  let left = budget;
  // What was said comes before tool output.
  for (const one of found.toSorted((a, b) => Number(b.isSaid) - Number(a.isSaid)).slice(0, LISTED_MATCHES)) {
    const message = messages.slice(one.number - 1, one.number)[0]!;
    const line = escapeQuote(`[${one.number}] ${message.role}: ${bestSnippet(searchedText(message), terms)}`);
    if ((left -= estimateTokens(line) + 1) < 0) break;
    chosen.push({ number: one.number, line });
  }
  const words = most < terms.length ? `${most} of the ${terms.length} words` : 'the query';
  const shown = chosen.length < found.length ? `, of which ${chosen.length} are shown` : '';
  return {
    lines: chosen.sort((a, b) => a.number - b.number).map(({ line }) => line),
    note:
      found.length === 0
        ? 'No message matches.'
        : `${counted(found.length, 'message')} with ${words}${shown}. To read one, pass its number as "around".`,
  };
}
