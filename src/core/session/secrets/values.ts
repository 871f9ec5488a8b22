// Where an assigned value ends. When in doubt it is the longer reading, since a password can hold any character.
import { isMadeOfWords } from './shapes.ts';

export interface Span {
  readonly start: number;
  readonly end: number;
}

/**
 * How a value is tied to its name.
 * - `equals`: `NAME=value`. `assign`: a colon, or any other operator. `words`: a space, or a word such as "is".
 * - `pair`: a `value` field after a `name` field. `block`: a YAML block. `element`: XML.
 * - `fallback`: a default, as after `||`. `argument`: the next argument of a call.
 */
export type Sign = 'equals' | 'assign' | 'words' | 'pair' | 'block' | 'element' | 'fallback' | 'argument';

export interface Value {
  /** Enough of the value to judge it by, without its quotes. Of a bare value, the first word. */
  readonly text: string;
  readonly isQuoted: boolean;
  /** Nothing but the name and this value is on the line, apart from a tool's prefix and a comment. */
  readonly fillsLine: boolean;
  /** If the name begins its line and the value is bare: what follows the sign, up to a comment. */
  readonly setting?: string;
  /** The name is a command's option, such as `--password`. */
  readonly followsOption: boolean;
  /** The whole value. Finding it takes time in proportion to its length. */
  readonly span: () => Span;
}

interface Place {
  readonly nameStart: number;
  readonly start: number;
  readonly sign: Sign;
}

/** Only so much of a line is looked at to judge a value, which keeps masking linear in time. */
const REACH = 300;

/** Line numbers, file names, diff marks, list marks, and the words that declare a variable. */
const LINE_PREFIX =
  /^(?:\S*[\d:→│|]\S*\s|[^A-Za-z]|export |set (?:-[A-Za-z]+ )?|setenv |ENV |ARG )*?(?:\S*[\d:→│|.-])?$/;
/** After a variable's value, the start of the command that it is set for. */
const COMMAND =
  /^\s+(?:[A-Z_][A-Z\d_]*=|[\\|&;>#)]+(?:\s|$)|#|\.{0,2}\/\w|(?:psql|pg_\w+|mysql\w*|np[mx]|pnpm|yarn|bunx?|node|python3?|uv|pytest|go|cargo|make|docker|bash|sh|curl|git|gh|java|mvn|ruby|bundle|rails|php|aws|kubectl|terraform)(?:\s|$))|\s--?[a-z][a-z-]*(?:[\s=]|$)/;
const NEXT_ESCAPED_LINE = String.raw`(?:\\r)?\\n(?:\\n)*(?:[A-Z][A-Z\d_]{2,}=|\s|["']?$)`;

function lineAround(text: string, { nameStart, start }: Place): { before: string; rest: string } {
  const before = text.slice(Math.max(0, nameStart - REACH), nameStart);
  return {
    before: before.slice(Math.max(before.lastIndexOf('\n'), before.lastIndexOf('\r')) + 1),
    rest: /^[^\r\n]*/.exec(text.slice(start, start + REACH))![0],
  };
}

/** What ends a bare value, given what its name stands in. */
function endingOf(before: string, sign: Sign): RegExp {
  if (sign === 'element') return /\]\]>|<\/[\w:.-]+>|[\r\n]|$/;
  if (sign === 'fallback') return /\}|$/;
  if (sign === 'equals' && /(?:\?|=\S*&(?:amp;)?)$/.test(before)) return /[\s&"'`<>]|$/;
  if (sign === 'equals' && /=.*;$/.test(before))
    return /;(?=[A-Za-z ]{3,}=|\s|["'`]|$)|["'`][,;)]*(?=\s|$)|\s|$/;
  const quote = sign === 'equals' ? /["'`]$/.exec(before)?.[0] : undefined;
  const closing = quote ? String.raw`\\?${quote}(?=[\s,;:.)\]}]|$)|[\r\n]` : String.raw`\s`;
  return new RegExp(`${closing}|${NEXT_ESCAPED_LINE}|$`);
}

/** The length of a quoted value that begins `rest`, or undefined if its quote is not closed on this line. */
function quotedLength(rest: string, quote: string, isSetting: boolean): number | undefined {
  let close = rest.indexOf(quote);
  while (
    close > 0 &&
    /(?<!\\)\\(?:\\\\)*$/.test(rest.slice(Math.max(0, close - 9), close)) &&
    rest.includes(quote, close + 1)
  )
    close = rest.indexOf(quote, close + 1);
  if (close < 0) return undefined;
  // Files that are printed, not parsed, hold passwords with their own quotes in them.
  const tail = /^\S*/.exec(rest.slice(close + quote.length))![0];
  const isCode =
    /^[,;)\]}>/]*$|^[,;)\]}]+\\?["'{[]*\w+\\?["']?[:=(]|^\\n/.test(tail) ||
    (/^[,;)\]}.+]/.test(tail) && isMadeOfWords(tail));
  if (isCode && !(isSetting && tail.endsWith(quote))) return close;
  const last = tail.lastIndexOf(quote);
  return (
    close +
    quote.length +
    (last >= 0 && /^[,;)\]}]*$/.test(tail.slice(last + quote.length)) ? last : tail.length)
  );
}

const restOfLine = (text: string, start: number) => {
  const line = /[^\r\n]*/y;
  line.lastIndex = start;
  return line.exec(text)![0];
};

const withoutComment = (line: string) => line.replace(/\s+# .*|\s+$/, '');

export function readValue(text: string, place: Place): Value {
  const { nameStart, start, sign } = place;
  const { before, rest } = lineAround(text, place);
  const startsLine = LINE_PREFIX.test(before.slice(-80).replace(/\S{20,}/g, (word) => word.slice(-20)));
  const followsOption = /(?:^|\s)--?$/.test(before) && before.trim() !== '-';
  const signText = text.slice(nameStart, start);
  // Python puts letters before some strings. In an environment file they would be part of the value.
  const opening = /^(?:(?:[rfb]{1,2}(?=["'].*["'][,)]*$))?(\\{0,3}["'`]))/.exec(rest);
  const isPlain = sign === 'element' || (opening?.[0] !== opening?.[1] && /[A-Z\d]=$/.test(signText));
  const quote = isPlain ? undefined : opening?.[1];

  if (quote) {
    const isSetting = startsLine && sign === 'equals';
    const inside = rest.slice(opening![0].length);
    // In `prompt("Password: ")` the quote closes the string that the name is in.
    const closesString =
      `${before}${signText}`.split(quote).length % 2 === 0 && /^(?:[\s,;)\]}+.]|$)/.test(inside);
    const length =
      quotedLength(inside, quote, isSetting) ?? (rest.length === REACH ? inside.length : undefined);
    if (closesString || length !== undefined) {
      const from = start + opening![0].length;
      const span = () => {
        const line = length === inside.length && rest.length === REACH ? restOfLine(text, from) : inside;
        return { start: from, end: from + (quotedLength(line, quote, isSetting) ?? line.length) };
      };
      return {
        text: closesString ? '' : inside.slice(0, length),
        isQuoted: true,
        fillsLine: false,
        followsOption,
        span,
      };
    }
  }

  const ending = endingOf(before, sign);
  const word = rest.slice(0, rest.search(ending));
  const after = rest.slice(word.length);
  const span = () => {
    if (word.length === REACH) {
      const end = new RegExp(ending, 'g');
      end.lastIndex = start + REACH;
      return { start, end: end.exec(text)!.index };
    }
    // A value in a file runs to the end of its line, spaces and all.
    const goesOn =
      startsLine && !followsOption && sign !== 'words' && /^[ \t]+\S/.test(after) && !COMMAND.test(after);
    return {
      start,
      end: start + (goesOn ? withoutComment(restOfLine(text, start)) : word).length,
    };
  };
  const fillsLine = startsLine && /^(?:\s+#.*|\s*)$/.test(after);
  const setting = startsLine ? withoutComment(rest) : undefined;
  return { text: word, isQuoted: sign === 'element', fillsLine, setting, followsOption, span };
}
