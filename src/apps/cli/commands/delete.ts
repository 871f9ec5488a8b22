import { RethreadError } from '../../../core/base/errors.ts';
import type { History } from '../../../core/history/history.ts';
import { deleteSessions, matchingRefs, recentRefs } from '../../../core/history/organise/delete.ts';
import {
  type DeletionPlan,
  planDeletion,
  sparingLastCopies,
} from '../../../core/history/organise/deletion-plan.ts';
import { planPruning } from '../../../core/history/organise/prune.ts';
import { readdSession, removedRefs } from '../../../core/history/organise/readd.ts';
import { worktreeOf } from '../../../core/project/worktree.ts';
import { counted } from '../../../core/session/labels.ts';
import { plainLine } from '../../terminal/text.ts';
import { askYesOrNo } from '../asking.ts';
import { type ReadingOptions, withHistory } from '../open-history.ts';
import { print, printJson, tell } from '../output.ts';

interface DeleteOptions extends ReadingOptions {
  readonly yes?: boolean;
  readonly lastCopies?: boolean;
  readonly dryRun?: boolean;
}

const SHOWN_SESSIONS = 20;

async function confirm(question: string): Promise<void> {
  if (!process.stdin.isTTY) throw new RethreadError('usage', 'Nothing was deleted. Add --yes to confirm.');
  if (!(await askYesOrNo(question))) throw new RethreadError('refused', 'Nothing was deleted.');
}

function describe({ items, notes }: DeletionPlan, isWhole: boolean): void {
  const shown = items.filter(({ warnings }, at) => isWhole || at < SHOWN_SESSIONS || warnings.length > 0);
  for (const { ref, day, title, warnings, file } of shown) {
    tell(plainLine(`${ref}  ${day}  ${title}`));
    for (const line of file ? [...warnings, `The agent's file: ${file}`] : warnings)
      tell(`    ${plainLine(line)}`);
  }
  if (shown.length < items.length) tell(`and ${items.length - shown.length} more; --dry-run lists them.`);
  notes.forEach(tell);
}

/** The second question, which --yes does not answer. Off a terminal the answer is no, and the command fails. */
async function mayTakeLastCopies({ onlyHere }: DeletionPlan): Promise<boolean> {
  const count = counted(onlyHere.length, 'session');
  if (process.stdin.isTTY)
    return askYesOrNo(`All or part of ${count} exists nowhere else. Delete that too, for good?`);
  tell(
    `rethread: Kept ${count} with content that exists nowhere else. Add --last-copies to delete that too.`,
  );
  process.exitCode = 1;
  return false;
}

async function carryOut(
  history: History,
  proposed: DeletionPlan,
  { yes, lastCopies, dryRun, json }: DeleteOptions,
  isBulk: boolean,
): Promise<void> {
  if (!json || !(yes || dryRun)) describe(proposed, dryRun === true);
  let plan = proposed;
  let purged = !dryRun;
  if (plan.sessions.length > 0 && !dryRun) {
    if (!yes) await confirm(`Delete ${counted(plan.sessions.length, 'session')} from Rethread?`);
    if (isBulk && plan.onlyHere.length > 0 && !lastCopies && !(await mayTakeLastCopies(plan)))
      plan = sparingLastCopies(history, plan);
    purged = await deleteSessions(history, plan);
  }
  const { sessions, items, forks, onlyHere, notes } = plan;
  const spared = plan === proposed ? [] : proposed.onlyHere;
  if (json) printJson({ deleted: !dryRun, purged, sessions, items, onlyHere, spared, forks, notes });
  else if (sessions.length === 0) tell(spared.length > 0 ? 'Nothing was deleted.' : 'Nothing to delete.');
  else tell(`${dryRun ? 'Would delete' : 'Deleted'} ${counted(sessions.length, 'session')}.`);
  if (!json && !purged && !dryRun)
    tell('The purge goes on in the background. "rethread refresh" returns when no trace is left.');
}

export function remove(
  refs: readonly string[],
  options: DeleteOptions & { query?: string; recent?: boolean; here?: boolean },
): Promise<void> {
  const { query, recent, here } = options;
  if (refs.length > 0 === (query !== undefined || recent === true))
    throw new RethreadError('usage', 'Say which sessions, in one way: their refs, --query or --recent.');
  const within = here ? worktreeOf(process.cwd()) : undefined;
  return withHistory({ ...options, mayFallBehind: refs.length > 0 }, async (history) => {
    let chosen = refs;
    if (recent) chosen = recentRefs(history, within);
    if (query !== undefined) chosen = await matchingRefs(history, query, process.cwd(), within);
    const plan = planDeletion(history, chosen);
    return carryOut(history, plan, options, refs.length === 0 || plan.sessions.length > 1);
  });
}

export const prune = (options: DeleteOptions): Promise<void> =>
  withHistory(options, async (history) => {
    if (options.refresh !== false) await history.refresher.refresh();
    return carryOut(history, planPruning(history), options, true);
  });

export function readd(ref: string | undefined, options: ReadingOptions): Promise<void> {
  return withHistory(options, async (history) => {
    if (ref !== undefined) {
      const session = await readdSession(history, ref);
      return options.json ? printJson({ session }) : tell(`In the history: ${session.title}`);
    }
    const refs = removedRefs(history);
    if (options.json) printJson({ refs });
    else if (refs.length > 0) print(refs.map(plainLine).join('\n'));
    else tell('No session was deleted.');
  });
}
