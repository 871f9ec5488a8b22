import { RethreadError } from '../../../core/base/errors.ts';
import { currentFolder } from '../../../core/base/places.ts';
import { parseSelection } from '../../../core/continuity/attach.ts';
import type { Intent } from '../../../core/continuity/plan.ts';
import { latestIn } from '../../../core/continuity/planning.ts';
import { carryOn, type CarryOnOptions } from '../carry-on.ts';
import { type ReadingOptions, withHistory } from '../open-history.ts';

interface Options
  extends
    ReadingOptions,
    CarryOnOptions,
    Pick<Intent, 'to' | 'at' | 'budget' | 'revision' | 'cwd' | 'putBack' | 'makeWorktree' | 'fresh'> {
  readonly last?: boolean;
  readonly attach?: string;
  /** False with `--no-launch`. */
  readonly launch?: boolean;
}

/** What followed `--`, or undefined if there was none. */
function passedOn(argv: readonly string[]): string[] | undefined {
  return argv.includes('--') ? argv.slice(argv.indexOf('--') + 1) : undefined;
}

/** `operands` holds the ref, and then whatever followed `--`. */
export async function continueSession(
  action: Intent['action'],
  operands: readonly string[],
  options: Options,
): Promise<void> {
  const {
    to,
    at,
    budget,
    revision,
    cwd,
    putBack,
    makeWorktree,
    fresh,
    last,
    launch = action !== 'put-back',
  } = options;
  const args = action === 'put-back' ? undefined : passedOn(process.argv);
  const [ref, stray] = operands.slice(0, operands.length - (args?.length ?? 0));
  if ((ref === undefined) !== (last === true))
    throw new RethreadError('usage', `Name one session, or give --last for this folder's latest.`);
  if (stray !== undefined)
    throw new RethreadError('usage', `Put -- before arguments for the agent, such as "${stray}".`);
  const open = launch ? 'terminal' : 'none';
  process.exitCode = await withHistory(options, (history) => {
    const intent = {
      action,
      ref: ref ?? latestIn(history, currentFolder()),
      open,
      to,
      at,
      budget,
      revision,
      attach: options.attach === undefined ? undefined : parseSelection(options.attach),
      cwd,
      putBack,
      makeWorktree,
      fresh,
      args,
    } as const;
    return carryOn(history, intent, options);
  });
}
