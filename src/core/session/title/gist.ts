// Makes a title of a prompt: from where it starts to say something, without what was pasted into it.
import { asTitle } from '../model.ts';
import { unshared } from './shared.ts';
import { isFiller, weightOf, withoutLeadIn } from './vocabulary.ts';

export interface Gist {
  readonly text: string;
  /** How many telling words it has near its start. */
  readonly weight: number;
}

/** About as much of a title as a list shows. */
const IN_SIGHT = 45;
/** Telling words in sight that end the search for a start: in its own clause, or with those after it. */
const ENOUGH = { clause: 2, title: 3 };
/** As in "Fix lint errors:", which is worth its room before the words that follow. */
const SHORT_LABEL = 22;
/** How far into a prompt the search for telling words goes. */
const CLAUSE_LIMIT = 16;

const FENCED = /```[^]*?(?:```|$)/g;
const TAGGED = /^\s*<([a-z][\w-]*)(?: [^>\n]*)?>[^]*?<\/\1>/gim;
const TAG = /^\s*<\/?[a-z][\w-]*(?: [^>\n]*)?>|<\/[a-z][\w-]*>/gi;
const PASTED_LINE = [
  /^\s*(?:[$%⎿⏺│┃|✓✔✗✘⨯×{}]|[-=+]{3} |@@ |at \S+(?: \(|:\d)|File "|Traceback \(|npm (?:ERR|WARN|error)|goroutine \d)/,
  /^\W*(?:\d{4}[-/]\d\d[-/]\d\d|\d\d:\d\d:\d\d|(?:TRACE|DEBUG|INFO|WARN|WARNING|ERROR|FATAL|FAIL|PASS)\b)/,
  /^\s*(?:\S+[:(]\d+[:,]\d+\)?:|[\w.]*(?:Error|Exception)(?:\[\w+\])?: |error(?:\[\w+\])?: )|^(?: {4}|\t)\s*[^\s*\d-]|[;{}]\s*$/,
];
const BULLET = /^(?:[\s>❯•*-]|\d{1,2}[.)] )+/;
const HEADING = /^#+ +(?:(?:implementation )?plan\s*[:–—-]\s*)?/i;
const ROLE_PLAY = /^(?:you are|you['’]re|act as) an? /i;
const SENTENCE_END = /(?<=[.?!:]\s)(?<!\b(?:e\.g|i\.e|vs)\. )|(?<=[。？！：])/;
const CLAUSE_END = /(?<=,\s|\s[-–—]\s|\s->\s|[，、])|(?<=\s)(?=(?:and|but|because|when) )|(?<=\b(?:issue|bug|problem) (?:that|where) )/;
const WEB_ADDRESS = /https?:\/\/[!-~]*[\w/]/g;
const LONG_PATH = /(?<![\w.@~/\\-])@?(?:[A-Z]:)?(?:[\w.~-]*[/\\]){2,}(?=[\w-]*\.\w)/g;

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
    .replace(/\bPR\W*(?:\d+ )?(?=PR \d)|\[(?:Image|Pasted text) #\d[^\]]*\]|\*\*|`/g, '')
    .replace(LONG_PATH, (folders) => (folders.length > 12 ? '' : folders));

interface Clause {
  readonly text: string;
  readonly isHeading: boolean;
}

function* clausesOf(lines: readonly string[], openings: readonly string[]): Iterable<Clause> {
  for (const line of lines) {
    const bare = line.replace(TAG, '').replace(BULLET, '').slice(0, 2000);
    const isHeading = HEADING.test(bare);
    for (const sentence of isHeading ? [bare.replace(HEADING, '')] : bare.split(SENTENCE_END)) {
      if (ROLE_PLAY.test(sentence)) continue;
      const own = tidied(unshared(`${sentence} `, openings)).replace(/(?<=[。？！：]) $/, '');
      for (const text of isHeading ? [own] : own.split(CLAUSE_END)) if (text.trim()) yield { text, isHeading };
    }
  }
}

/** From one clause on. A heading stands alone. */
function joined(clauses: readonly Clause[], from: number): string {
  const end = clauses.findIndex(({ isHeading }, at) => at > from && (isHeading || clauses[from]?.isHeading));
  const whole = asTitle(clauses.slice(from, end < 0 ? undefined : end).map(({ text }) => text).join(''));
  const rest = withoutLeadIn(whole).replace(/[\s:,-]+$/, '');
  const isCut = from > 0 || !whole.startsWith(rest);
  return isCut ? rest.replace(/^\p{Ll}(?=\p{Ll}* )/u, (letter) => letter.toUpperCase()) : rest;
}

const weightInSight = (text: string) =>
  weightOf(text.length > IN_SIGHT ? text.slice(0, IN_SIGHT + 1).replace(/ [!-~]{0,5}$/, '') : text);

/** Takes in a short clause before this one, unless that stands apart and tells nothing. */
function withLabel(clauses: readonly Clause[], at: number): number {
  const before = clauses[at - 1];
  if (!before || before.isHeading || clauses[at]?.isHeading) return at;
  const label = withoutLeadIn(before.text);
  const isLabel = label.length <= SHORT_LABEL && (/:\s*$/.test(label) || weightOf(label) > 0 || !/\W\s*$/.test(label));
  return isLabel && !isFiller(label) ? at - 1 : at;
}

function gistOfLines(lines: readonly string[], openings: readonly string[]): Gist {
  const clauses: Clause[] = [];
  const starts: { at: number; weight: number }[] = [];
  for (const clause of clausesOf(lines, openings)) if (clauses.push(clause) >= CLAUSE_LIMIT) break;
  for (const [at, { text, isHeading }] of clauses.entries()) {
    const own = weightInSight(withoutLeadIn(text));
    if (own === 0) continue;
    const weight = weightInSight(joined(clauses, at));
    if (own >= ENOUGH.clause || weight >= ENOUGH.title || isHeading)
      return { text: joined(clauses, withLabel(clauses, at)), weight };
    starts.push({ at, weight });
  }
  const [best] = starts.sort((a, b) => b.weight - a.weight);
  const at = best ? withLabel(clauses, best.at) : clauses.findIndex(({ text }) => !isFiller(text));
  return { text: joined(clauses, Math.max(0, at)), weight: best?.weight ?? 0 };
}

/** The name of a command gives way where it would push its arguments out of sight. */
const withoutCommand = (prompt: string) =>
  prompt.length > IN_SIGHT ? prompt.replace(/^\s*\/[\w:-]+\s+/, '') : prompt;

const typedLines = (text: string) =>
  text.split(/[\r\n]+/).filter((line) => !PASTED_LINE.some((pattern) => pattern.test(line)));

/** `openings` are those of the sessions that begin most like this one. */
export function gistOf(prompt: string, openings: readonly string[] = []): Gist {
  const prose = withoutCommand(prompt).replace(FENCED, '\n').trim();
  // A tagged block is an application's instructions if anything stands beside it, and else holds the request.
  const untagged = prose.replace(TAGGED, '');
  const gist = gistOfLines(typedLines(untagged), openings);
  return gist.text || untagged === prose ? gist : gistOfLines(typedLines(prose), openings);
}

/** The line of a pasted log that says what went wrong. */
export function errorIn(prompt: string): string {
  const line = prompt.split('\n').find((one) => /error|exception|fail|fatal|panic/i.test(one) && weightOf(one) > 1);
  return asTitle(tidied(line?.slice(0, 2000) ?? '').replace(/^(?:[^\p{L}]|(?<=\d)[TZ])+/u, ''));
}
