// How every app words the facts of a session.
import { flatText, isObject, object, string } from '../base/json.ts';
import type { ContinuationLink, OtherBranch, Session, ToolPart } from './model.ts';
import type { SessionState, Status } from './state.ts';

const UNITS = [
  ['y', 365 * 86_400],
  ['mo', 30 * 86_400],
  ['d', 86_400],
  ['h', 3600],
  ['m', 60],
] as const;

/** `5m`, `3d`, `2mo`. */
export function ageOf(time: string, now = Date.now()): string {
  const seconds = (now - Date.parse(time)) / 1000;
  const [unit, length] = UNITS.find(([, size]) => seconds >= size) ?? [];
  return length ? `${Math.floor(seconds / length)}${unit}` : 'now';
}

const UNIT_NAMES = { y: 'year', mo: 'month', d: 'day', h: 'hour', m: 'minute' };

/** `5 minutes ago`. */
export function agoOf(time: string, now = Date.now()): string {
  const seconds = (now - Date.parse(time)) / 1000;
  const found = UNITS.find(([, size]) => seconds >= size);
  return found ? `${counted(Math.floor(seconds / found[1]), UNIT_NAMES[found[0]])} ago` : 'just now';
}

export const folderName = (cwd: string | null): string => cwd?.split(/[\\/]/).findLast(Boolean) ?? cwd ?? '';

/** `shop · fix/rounding`. Agents record a detached head as the branch `HEAD`. */
export const placeOf = ({ project, branch }: { project: string; branch: string | null }): string =>
  [project, branch !== 'HEAD' && branch].filter(Boolean).join(' · ');

/** A file's path from a folder that holds it, or else as it is. */
export function shortPath(file: string, folder = ''): string {
  const isInside = folder !== '' && file.startsWith(folder) && /^[\\/]/.test(file.slice(folder.length));
  return isInside ? file.slice(folder.length + 1) : file;
}

/** With `~` for the home folder. */
export function withTilde(file: string, home: string): string {
  const base = home.replace(/[\\/]+$/, '');
  const rest = file.slice(base.length);
  return base && file.startsWith(base) && /^(?:$|[\\/])/.test(rest) ? `~${rest}` : file;
}

/** What sets a session apart from an ordinary one. */
export function tagsOf(session: Session): string[] {
  const { relation, promptsOnly, sourceGone, archived, machine } = session;
  return [
    machine && `on ${machine}`,
    relation,
    promptsOnly && 'prompts only',
    sourceGone && !promptsOnly && !machine && 'gone from agent',
    archived && 'archived',
  ].filter((tag) => typeof tag === 'string');
}

export const STATE_LABELS: Readonly<Record<SessionState, string>> = {
  waiting: 'waiting for you',
  failed: 'failed',
  running: 'running',
  interrupted: 'interrupted',
  finished: 'finished',
};

/** `failed: usage limit: …`. Empty if nothing is known. */
export function statusText({ state, stateReason, isOpen }: Status): string {
  if (!state) return isOpen ? 'open' : '';
  const stillOpen = isOpen && (state === 'finished' || state === 'interrupted') ? ', still open' : '';
  return `${STATE_LABELS[state]}${stillOpen}${stateReason ? `: ${stateReason}` : ''}`;
}

/** Forks often share their parent's title, so theirs goes on with their first own prompt. */
export function displayTitle({ title, firstOwnPrompt }: Session, room = 40): string {
  if (!firstOwnPrompt || firstOwnPrompt === title) return title;
  return `${title.length > room ? `${title.slice(0, room - 1).toWellFormed()}…` : title} › ${firstOwnPrompt}`;
}

export const linkLabel = ({ direction }: ContinuationLink): string =>
  direction === 'continues' ? 'Continues' : 'Continued in';

export const BRANCH_LABELS: Readonly<Record<OtherBranch, string>> = {
  abandoned: 'abandoned branch',
  subagent: 'subagent',
  earlier: 'earlier revision',
};

export const isInFoldedText = ({ matchedIn }: { matchedIn: string }): boolean =>
  !['title', 'prompt', 'reply'].includes(matchedIn);

const MISSING_WORDS_SHOWN = 3;

/** Goes before a hit's snippet: the words that it lacks, and where it matched if not in the conversation as the agent would resume it. */
export function matchLabel(hit: {
  matchedIn: string;
  matchedBranch: string | null;
  missing: readonly string[];
  evidence?: readonly { text: string }[];
}): string {
  if (hit.evidence) return evidenceLabel({ evidence: hit.evidence });
  const { matchedIn, matchedBranch, missing } = hit;
  const more = missing.length - MISSING_WORDS_SHOWN;
  const lacks =
    missing.length > 0 &&
    `lacks ${missing.slice(0, MISSING_WORDS_SHOWN).join(', ')}${more > 0 ? ` +${more}` : ''}`;
  const place = [
    matchedBranch === 'earlier' ? BRANCH_LABELS.earlier : matchedBranch,
    isInFoldedText(hit) && matchedIn,
  ];
  return [lacks, place.filter(Boolean).join(' ')].filter(Boolean).join('; ');
}

/** A call's most telling argument: its command, file or pattern. */
export function callSummary({ input, files }: ToolPart): string {
  const fields = object(input);
  const command = fields.command ?? fields.cmd;
  const words = Array.isArray(command) ? command.join(' ') : string(command);
  return (
    words ??
    files?.map(({ path }) => path).join(', ') ??
    string(fields.pattern ?? fields.query ?? fields.url ?? fields.description) ??
    flatText(input)
  );
}

/** A command or a patch reads better as it is than as JSON. */
export function inputText(input: unknown): string {
  const asText = (value: unknown) => (typeof value === 'string' ? value : (JSON.stringify(value) ?? ''));
  if (!isObject(input)) return asText(input ?? '');
  return Object.entries(input)
    .map(([name, value]) => `${name}:${asText(value).includes('\n') ? '\n' : ' '}${asText(value)}`)
    .join('\n');
}

/** Not `toLocaleString`, whose first call loads locale data and is slow. */
export const withCommas = (count: number): string => String(count).replace(/\B(?=(?:\d{3})+$)/g, ',');

/** `a and b`, `a, b, and c`. Not `Intl.ListFormat`, for the same reason. */
export const joinedWithAnd = (names: readonly string[]): string =>
  names.length <= 2 ? names.join(' and ') : `${names.slice(0, -1).join(', ')}, and ${names.at(-1)}`;

export const counted = (count: number, noun: string): string =>
  `${withCommas(count)} ${noun}${count === 1 ? '' : 's'}`;

export const aboutTokens = (tokens: number): string => `about ${counted(tokens, 'token')}`;

/** To three figures, in steps of a thousand. */
function scaled(count: number, units: readonly string[]): string {
  const rounded = Number(count.toPrecision(3));
  const step = Math.min(Math.floor(Math.log10(Math.max(1, rounded)) / 3), units.length - 1);
  return `${rounded / 1000 ** step}${units[step]}`;
}

/** `950`, `12.4k`, `3M`. */
export const shortCount = (count: number): string => scaled(count, ['', 'k', 'M', 'B', 'T']);

export const shortBytes = (bytes: number): string => scaled(bytes, [' B', ' kB', ' MB', ' GB', ' TB']);

/** Says what a search did when nothing matched exactly. */
export function approximationNote(result: {
  approximate: string | null;
  corrections: Readonly<Record<string, readonly string[]>>;
}): string | null {
  if (!result.approximate) return null;
  if (result.approximate === 'text') return 'No match with the filters. Showing matches for them as text.';
  const swaps = Object.entries(result.corrections)
    .map(([typed, used]) => `${used.join(' or ')} for "${typed}"`)
    .join(', ');
  if (result.approximate === 'spelling') return `No exact match. Showing close spellings: ${swaps}.`;
  return `No exact match. Showing the best partial matches${swaps && `, with ${swaps}`}.`;
}

export const UNKNOWN_AUTHOR = 'Unknown: no session is recorded as having written this.';

export const evidenceLabel = ({ evidence }: { evidence: readonly { text: string }[] }): string =>
  evidence.map(({ text }) => text).join('; ');

const RANGES_SHOWN = 12;

/** Ascending line numbers as `3-9, 14`. */
export function lineRanges(numbers: readonly number[]): string {
  const starts = numbers.filter((number, at) => numbers[at - 1] !== number - 1);
  const ends = numbers.filter((number, at) => numbers[at + 1] !== number + 1);
  const ranges = starts
    .slice(0, RANGES_SHOWN)
    .map((start, at) => (start === ends[at] ? start : `${start}-${ends[at]}`));
  return ranges.join(', ') + (starts.length > RANGES_SHOWN ? ', …' : '');
}
