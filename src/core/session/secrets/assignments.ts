// `NAME=value` and its relatives, where only the name says that the value is a secret.
import { assignsSecret } from './assigned-values.ts';
import { classOfName, SECRET_WORD } from './names.ts';
import { readValue, type Sign, type Span } from './values.ts';

/** Of `X-Api-Key` or `db.password` all parts, but of `process.env.DB_PASSWORD` the last. */
const NAME_AROUND =
  /(?:(?<=(?<!\\)((?:(?:[A-Za-z]{1,20}[.-]){1,3}(?![A-Z]{2}))?(?:[A-Za-z]\w{0,60})?))|)\w{1,60}(?:-[A-Za-z]{1,20}){0,3}/y;

const QUOTE = String.raw`(?:\\{0,3}["'\x60])?`;
const GAP = String.raw`[ \t]{0,40}`;
/** A line's end, and whatever a tool put before the next line's text: a number, a file's name, a diff's mark. */
const NEXT_LINE = String.raw`[ \t]*(?:\r?\n|\\n)(?:\S{0,200}[:-]\d+[:-]|\S{1,200}:(?= {2})|[\s\d→│|:+>-]){0,80}?`;

/** What can stand between a name and its value. The first that matches is taken. */
const SIGNS = Object.entries({
  pair: String.raw`${QUOTE},?(?:${GAP}|${NEXT_LINE})${QUOTE}(?:[vV]alue|default)${QUOTE}${GAP}[:=]${GAP}`,
  block: String.raw`: [|>][+-]?${NEXT_LINE}(?=[^\s→│])(?<=\s\s)`,
  element: String.raw`(?:["']?>|</key>\s{0,40}<string>)(?=(?:[^<\n]|<(?![a-z]+[ >])){1,400}?</|<!\[CDATA\[)(?:<!\[CDATA\[)?`,
  fallback: String.raw`${QUOTE}[\])]?${GAP}(?:\|\||\?\?|or)${GAP}(?=["'])|:-(?=[^\s}]+\})`,
  argument: String.raw`(?<=\(\s?["'][\w.-]+)["'],${GAP}(?=["'])`,
  equals: String.raw`=(?![ \t]|[=>]{1,2}(?:\s|["'][\w.-]*["'](?![\w])|[a-z_.]{3,40}\d?(?:[\s)(;,]|$)))`,
  assign: String.raw`${QUOTE}\]?(?:\*\*)?(?:: ?&?(?:str|string|String)| string)?${GAP}(?::=|\?=|=>|=(?!=)|:(?![:=])|：)(?:\*\*(?= ))?${GAP}`,
  words: String.raw`(?:\*\*|\x60)?[ \t](?:(?:is|was|to|[|│]):? )?${GAP}`,
} satisfies Record<Sign, string>).map(([sign, source]) => ({
  sign: sign as Sign,
  pattern: new RegExp(source, 'y'),
}));

/** The name around a secret's word, without a line's number, a file's name or the `\n` of escaped text before it. */
function nameAround(text: string, at: number): Span {
  NAME_AROUND.lastIndex = at;
  const { 0: rest, 1: before = '' } = NAME_AROUND.exec(text)!;
  return { start: at - before.length, end: at + rest.length };
}

function secretAfter(text: string, { start, end }: Span): Span | undefined {
  const name = text.slice(start, end);
  const secretClass = classOfName(name);
  if (!secretClass) return undefined;
  for (const { sign, pattern } of SIGNS) {
    pattern.lastIndex = end;
    if (!pattern.test(text)) continue;
    const value = readValue(text, { nameStart: start, start: pattern.lastIndex, sign });
    return assignsSecret({ name, secretClass, sign, value }) ? value.span() : undefined;
  }
  return undefined;
}

export function* findAssignments(text: string): Iterable<Span> {
  const words = new RegExp(SECRET_WORD);
  for (let word = words.exec(text); word; word = words.exec(text)) {
    const name = nameAround(text, word.index);
    const secret = secretAfter(text, name);
    if (secret) yield secret;
    words.lastIndex = (secret ?? name).end;
  }
}
