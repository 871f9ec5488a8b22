// How every app words the outline of a turn.
import { counted } from '../labels.ts';
import type { Place, Turn } from './outline.ts';
import type { Stop } from './stop.ts';

/** A line under a prompt, and the message that it leads to. */
export interface Detail extends Place {
  readonly label: string;
  readonly text: string;
  readonly tone: 'plain' | 'good' | 'bad' | 'quiet';
}

export const NO_PROMPT = '(no prompt)';

const NAMED_FILES = 6;
const NAMED_FAILURES = 3;

const OUTCOMES: Record<Stop['kind'], readonly [label: string, tone: Detail['tone'], fallback: string]> = {
  finished: ['reply', 'plain', ''],
  limit: ['limit', 'bad', ''],
  error: ['error', 'bad', ''],
  interrupted: ['stopped', 'quiet', 'Interrupted'],
  unanswered: ['no reply', 'quiet', ''],
  'cut-off': ['no reply', 'quiet', 'Ends in the middle of the work'],
};

/** Without the session's folder, if the file is in it. */
export const pathWithin = (file: string, cwd: string | null): string =>
  cwd && file.startsWith(cwd) && /^[\\/]./.test(file.slice(cwd.length)) ? file.slice(cwd.length + 1) : file;

/** `cart.ts, cart.test.ts and 4 more`. One file has its path. Several have their names, which is all that fits a line. */
export function filesLabel(paths: readonly string[], cwd: string | null): string {
  if (paths.length === 1) return pathWithin(paths[0]!, cwd);
  const names = [...new Set(paths.map((path) => path.split(/[\\/]/).at(-1)))];
  const more = names.length > NAMED_FILES ? ', …' : '';
  return `${counted(paths.length, 'file')}: ${names.slice(0, NAMED_FILES).join(', ')}${more}`;
}

export const commitLabel = ({ hash, subject }: Pick<Turn['commits'][number], 'hash' | 'subject'>): string =>
  hash ? `${hash} ${subject}` : subject;

const detail = ({ number, messageId }: Place, label: string, text: string, tone: Detail['tone']): Detail => ({
  number,
  messageId,
  label,
  text,
  tone,
});

/** The last few that still stand are named. The others share a line. */
function failureDetails({ failures }: Turn, cwd: string | null): Detail[] {
  const named = failures.filter(({ since }) => since !== 'passed').slice(-NAMED_FAILURES);
  const others = failures.filter((failure) => !named.includes(failure));
  const short = (command: string) => command.replace(`cd ${cwd} && `, '');
  const [first] = others;
  const passed = others.every(({ since }) => since === 'passed') ? 'passed later: ' : '';
  const rest =
    passed +
    others
      .map(({ command }) => short(command))
      .slice(0, NAMED_FAILURES)
      .join('; ');
  const count = others.length > 1 ? `${counted(others.length, 'command')}${passed ? ', ' : ': '}` : '';
  return [
    ...(first ? [detail(first, 'failed', count + rest, 'quiet')] : []),
    ...named.map((failure) => detail(failure, 'failed', short(failure.command), 'bad')),
  ];
}

/** In the order in which they happened. */
export function detailsOf(turn: Turn, cwd: string | null): Detail[] {
  const { files, outcome } = turn;
  const paths = files.map(({ path }) => path);
  const details = [
    ...turn.interjections.map((one) => detail(one, 'you', one.text, 'plain')),
    ...files.slice(0, 1).map((first) => detail(first, 'edited', filesLabel(paths, cwd), 'plain')),
    ...failureDetails(turn, cwd),
    ...turn.commits.map((one) => detail(one, 'commit', commitLabel(one), 'good')),
    ...turn.pullRequests.map((one) => detail(one, 'opened', one.url, 'good')),
    ...turn.compactions.map((one) => detail(one, 'context', 'Compacted', 'quiet')),
  ];
  if (outcome) {
    const [label, tone, fallback] = OUTCOMES[outcome.kind];
    details.push(detail(outcome, label, outcome.text || fallback, tone));
  }
  return details.sort((a, b) => a.number - b.number);
}
