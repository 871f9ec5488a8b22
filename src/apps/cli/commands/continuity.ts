import { RethreadError } from '../../../core/base/errors.ts';
import { currentFolder } from '../../../core/base/places.ts';
import { parseSelection } from '../../../core/continuity/attach.ts';
import type { Intent } from '../../../core/continuity/plan.ts';
import { isMeantAsRef, latestIn, standingOut } from '../../../core/continuity/planning.ts';
import type { History } from '../../../core/history/history.ts';
import { plainLine } from '../../terminal/text.ts';
import { carryOn, type CarryOnOptions } from '../carry-on.ts';
import { type ReadingOptions, withHistory } from '../open-history.ts';

interface Options
  extends
    ReadingOptions,
    CarryOnOptions,
    Pick<
      Intent,
      'to' | 'at' | 'budget' | 'revision' | 'cwd' | 'putBack' | 'makeWorktree' | 'fresh' | 'asIs' | 'prompt'
    > {
  readonly last?: boolean;
  readonly editor?: boolean;
  readonly attach?: string;
  /** True without a name. */
  readonly worktree?: string | true;
  /** False with `--no-launch`. */
  readonly launch?: boolean;
}

const CANDIDATES = 8;

const oneSession = () =>
  new RethreadError('usage', `Name one session, or give --last for this folder's latest.`);

/** What followed `--`, or undefined if there was none. */
function passedOn(argv: readonly string[]): string[] | undefined {
  return argv.includes('--') ? argv.slice(argv.indexOf('--') + 1) : undefined;
}

/** By a search, and by the picker unless one session stands out. Undefined if the user closes that. */
async function chooseByWords(
  history: History,
  query: string,
  options: Options,
  given: Partial<Intent>,
): Promise<Intent | undefined> {
  const cwd = currentFolder();
  const ref = query && standingOut(history, query, cwd);
  if (ref) return { ...given, action: 'resume', ref };
  if (process.stdin.isTTY && process.stdout.isTTY && process.env.TERM !== 'dumb' && !options.json)
    return (await import('../../tui/picker.ts')).openPicker(history, {
      query,
      given,
      refresh: options.refresh,
    });
  if (!query) throw oneSession();
  const { sessions } = history.search(query, { cwd, limit: CANDIDATES });
  if (sessions.length === 0) throw new RethreadError('not-found', `No session is or matches "${query}".`);
  const lines = sessions.map((session) => plainLine(`  ${session.ref}  ${session.title}`));
  throw new RethreadError(
    'ambiguous',
    [`No one session stands out for "${query}". Name one:`, ...lines].join('\n'),
  );
}

/** `operands` holds a ref or words to search for, and then whatever followed `--`. */
export async function continueSession(
  action: Intent['action'],
  operands: readonly string[],
  options: Options,
): Promise<void> {
  const { to, at, budget, revision, cwd, putBack, makeWorktree, fresh, asIs, prompt, worktree, last } =
    options;
  const args = action === 'put-back' ? undefined : passedOn(process.argv);
  const words = operands.slice(0, operands.length - (args?.length ?? 0));
  const [first, stray] = words;
  if (!last && first === undefined && typeof worktree === 'string')
    throw new RethreadError(
      'usage',
      `"${worktree}" was read as the worktree's name. Name the session before --worktree.`,
    );
  if (last ? first !== undefined : first === undefined && action !== 'resume') throw oneSession();
  const given = {
    open: (options.launch ?? action !== 'put-back') ? 'terminal' : 'none',
    attach: options.attach === undefined ? undefined : parseSelection(options.attach),
    newWorktree: worktree === true ? '' : worktree,
    to,
    at,
    budget,
    revision,
    cwd,
    putBack,
    makeWorktree,
    fresh,
    inEditor: options.editor,
    asIs,
    prompt,
    args,
  } as const;
  const intentIn = (history: History) => {
    if (last) return { ...given, action, ref: latestIn(history, currentFolder()) };
    if (first === undefined || (action === 'resume' && !isMeantAsRef(history, first, stray === undefined)))
      return chooseByWords(history, words.join(' '), options, given);
    if (stray !== undefined)
      throw new RethreadError('usage', `Put -- before arguments for the agent, such as "${stray}".`);
    return { ...given, action, ref: first };
  };
  process.exitCode = await withHistory(options, async (history) => {
    const intent = await intentIn(history);
    return intent ? carryOn(history, intent, options) : 0;
  });
}
