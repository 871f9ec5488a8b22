// Makes a title of a prompt: from where it starts to say something, without what was pasted into it.
import { asTitle } from '../model.ts';
import { maskSecrets } from '../secrets/mask.ts';
import { unshared } from './shared.ts';
import { isAction, isFiller, isGrammar, weightOf, withoutLeadIn, withoutPadding } from './vocabulary.ts';

export interface Gist {
  readonly text: string;
  /** How many telling words it has. */
  readonly weight: number;
  /** How many sentences came before it that were typed, but told nothing. */
  readonly skipped: number;
}

/** About as much of a title as a list shows. */
export const IN_SIGHT = 45;
/** So many characters of common words may stand before the telling ones. */
const RUN_UP = 20;
/** A sentence of fewer characters leaves room in sight for the next. */
const SHORT = 30;
const LONG = 70;
/** How many sentences are searched for telling words, and how many characters of each. */
const [SENTENCE_LIMIT, LENGTH_LIMIT] = [8, 600];

const FENCED = /```[^]*?(?:```|$)/g;
/** Not one of HTML's, which a person may be asking about. */
const TAG_NAME = String.raw`(?!(?:[abip]|h\d|div|span|img|svg|script|style|iframe|button|input|form|table)[ >])[a-z][\w-]*`;
const TAGGED = new RegExp(String.raw`^[ \t]*<(${TAG_NAME})(?: [^>\n]*)?>[^]*?</\1>`, 'gim');
const TAG = new RegExp(String.raw`^\s*<${TAG_NAME}(?: [^>\n]*)?>|</${TAG_NAME}>`, 'gi');
const PASTED_LINE = [
  /^\s*(?:[$%➜⎿⏺│┃|✓✔✗✘⨯×{}]|[-=+]{3} |@@ |at \S+(?: \(|:\d)|File "|Traceback \(|npm (?:ERR|WARN|error)|goroutine \d)/,
  /^\W*(?:\d+ (?:issues?|problems?|errors?|warnings?)\b[^a-z]*|[\w-]+: \d+\s*|[\^~]+\s*)$/,
  /^\W*(?:\d{4}[-/]\d\d[-/]\d\d|\d\d:\d\d:\d\d|(?:TRACE|DEBUG|INFO|WARN|WARNING|ERROR|FATAL|FAIL|PASS)\b)/,
  /^\s*(?:\S+[:(]\d+[:,]\d+\)?:|[\w.]*(?:Error|Exception)(?:\[\w+\])?: |(?:error(?:\[\w+\])?|warning|fatal|hint|remote): )|^(?: {4}|\t)\s*[^\s*\d-]|[(=].*;\s*$|[{}]\s*$/,
];
const BULLET = /^(?:[\s>❯•*-]|\d{1,2}[.)] )+/;
const HEADING = /^#+ +(?:(?:implementation )?plan\s*[:–—-]\s*)?/i;
const ROLE_PLAY = /^(?:you are|you['’]re|act as) an? /i;
const SENTENCE_END = /(?<=[.?!:]\s)(?<!\b(?:e\.g|i\.e|vs)\. )|(?<=[。？！：])/;
/** As in "Fix lint errors:", which is worth its room before the words that follow. */
const LABEL = /^.{1,18}: $/;
const WEB_ADDRESS = /https?:\/\/[!-~]*[\w/]/g;
const LONG_PATH = /(?<![\w.@~/\\-])@?(?:[A-Z]:)?(?:[\w.~-]*[/\\]){2,}(?=([\w.-]+))/g;

/** What a person would call the thing at an address, if the address tells. */
function nameOfAddress(address: string): string {
  const [, kind, number] = /\/(pull|merge_requests|issues)\/(\d+)/.exec(address) ?? [];
  if (kind) return `${kind === 'issues' ? 'issue' : 'PR'} ${number}`;
  const [, ticket = '', slug = ''] = /\/([A-Z]+-\d+)(?:\/([\w-]+))?/.exec(address) ?? [];
  return `${ticket} ${slug.replaceAll('-', ' ')}`.trim();
}

const tidied = (sentence: string) =>
  sentence
    .replace(/\[([^[\]]*)\]\([^()\s]*\)/g, '$1')
    .replace(WEB_ADDRESS, nameOfAddress)
    .replace(/\bPR\W*(?:\d+ )?(?=PR \d)|\[(?:Image|Pasted text) #\d[^\]]*\]|\*\*/g, '')
    .replace(LONG_PATH, (folders, name: string) => (folders.length > 20 || /\.\w/.test(name) ? '' : folders));

interface Sentence {
  readonly text: string;
  readonly isHeading: boolean;
}

function* sentencesOf(lines: Iterable<string>, openings: readonly string[]): Iterable<Sentence> {
  for (const line of lines) {
    const bare = line.replace(TAG, '').replace(BULLET, '').trimEnd() + ' ';
    const isHeading = HEADING.test(bare);
    for (const sentence of isHeading ? [bare.replace(HEADING, '')] : bare.split(SENTENCE_END)) {
      const text = ROLE_PLAY.test(sentence)
        ? ''
        : tidied(unshared(sentence.slice(0, LENGTH_LIMIT), openings));
      if (/[\p{L}\d]/u.test(text)) yield { text, isHeading };
    }
  }
}

/** Drops the lead-in, and common words that would push the telling ones out of sight. */
function fromThePoint(sentence: string): string {
  const text = withoutLeadIn(sentence);
  const words = text.split(/(?<= )/);
  let first = words.findIndex((word) => weightOf(word) > 0);
  // A phrase stays whole, and so does a verb with its object: "update the test runner".
  while (first > 0 && !isGrammar(words[first - 1]!)) first--;
  const verb = words.findLastIndex((word, at) => at < first && at >= first - 4 && isAction(word));
  const rest = words.slice(verb < 0 ? Math.max(0, first) : verb).join('');
  const standsAlone = rest.length >= SHORT && weightOf(rest) > 1 && rest.trim().includes(' ');
  return text.length - rest.length > RUN_UP && standsAlone ? rest : text;
}

/** How many telling words a list has room to show. */
export const weightInSight = (title: string): number =>
  weightOf(title.length > IN_SIGHT ? title.slice(0, IN_SIGHT + 1).replace(/ [!-~]{0,4}$/, '') : title);

/** A long sentence that is slow to get going is worded as a headline. */
const condensed = (sentence: string) =>
  sentence.length > LONG && weightInSight(sentence) < 4 ? withoutPadding(sentence) : sentence;

/** From one sentence on. A heading stands alone. */
function titleFrom(sentences: readonly Sentence[], at: number): string {
  const { text = '', isHeading } = sentences[at] ?? {};
  if (isHeading) return asTitle(text.replaceAll('`', ''));
  const end = sentences.findIndex((other, place) => place > at && other.isHeading);
  const rest = sentences.slice(at + 1, end < 0 ? undefined : end).map((other) => other.text);
  const label = withoutLeadIn(sentences[at - 1]?.text ?? '');
  const start = (LABEL.test(label) ? label : '') + condensed(fromThePoint(text));
  const title = asTitle(start + rest.join('')).replace(/[\s:,-]+$/, '');
  const isCut = !sentences[0]?.text.startsWith(start.slice(0, start.indexOf(' ') + 1));
  return isCut ? title.replace(/^\p{Ll}(?=\p{Ll}* )/u, (letter) => letter.toUpperCase()) : title;
}

function gistOfLines(lines: Iterable<string>, openings: readonly string[]): Gist {
  const sentences: Sentence[] = [];
  for (const sentence of sentencesOf(lines, openings)) if (sentences.push(sentence) >= SENTENCE_LIMIT) break;
  // Any heading but one such as "Context" was written to be a title.
  const weigh = ({ text, isHeading }: Sentence) =>
    isHeading && (weightOf(text) > 0 || text.trim().split(' ').length > 3)
      ? Infinity
      : weightOf(withoutLeadIn(text));
  const start =
    sentences.find((one) => weigh(one) >= (one.text.length < SHORT ? 1 : 2)) ??
    sentences.find((one) => weigh(one) > 0) ??
    sentences.find(({ text }) => !isFiller(text)) ??
    sentences[0];
  const at = start ? sentences.indexOf(start) : 0;
  const text = titleFrom(sentences, at);
  return { text, weight: start?.isHeading ? weigh(start) : weightOf(text), skipped: at };
}

/** The name of a command gives way where it would push its arguments out of sight. */
const withoutCommand = (prompt: string) =>
  prompt.length > IN_SIGHT ? prompt.replace(/^\s*\/[\w:-]+\s+/, '') : prompt;

/** One at a time, since the first few mostly give the title. */
function* typedLines(text: string): Iterable<string> {
  for (const line of text.split(/[\r\n]+/))
    if (!PASTED_LINE.some((pattern) => pattern.test(line))) yield line;
}

/** `openings` are those of the sessions that begin most like this one. */
export function gistOf(prompt: string, openings: readonly string[] = []): Gist {
  // Masked first, because a title may leave out the words by which a secret is recognised.
  const prose = withoutCommand(maskSecrets(prompt)).replace(FENCED, '\n').trim();
  // A tagged block is an application's instructions if anything stands beside it, and else holds the request.
  const untagged = prose.replace(TAGGED, '');
  const gist = gistOfLines(typedLines(untagged), openings);
  return gist.text || untagged === prose ? gist : gistOfLines(typedLines(prose), openings);
}

/** The line of a pasted log that says what went wrong. */
export function errorIn(prompt: string): string {
  const line = maskSecrets(prompt)
    .split('\n')
    .find((one) => /error|exception|fail|fatal|panic/i.test(one) && weightOf(one) > 1);
  return asTitle(tidied(line?.slice(0, LENGTH_LIMIT) ?? '').replace(/^(?:[^\p{L}]|(?<=\d)[TZ])+/u, ''));
}
