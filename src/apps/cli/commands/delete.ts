import { RethreadError } from '../../../core/base/errors.ts';
import type { History } from '../../../core/history/history.ts';
import {
  deleteSessions,
  type DeletionPlan,
  matchingRefs,
  planDeletion,
  recentRefs,
} from '../../../core/history/organise/delete.ts';
import { planPruning } from '../../../core/history/organise/prune.ts';
import { readdSession, removedRefs } from '../../../core/history/organise/readd.ts';
import { worktreeOf } from '../../../core/project/worktree.ts';
import { counted } from '../../../core/session/labels.ts';
import { plainLine } from '../../terminal/text.ts';
import { askYesOrNo } from '../asking.ts';
import { type ReadingOptions, withHistory } from '../open-history.ts';
import { print, printJson, tell, withStatusLine } from '../output.ts';

interface DeleteOptions extends ReadingOptions {
  readonly yes?: boolean;
  readonly dryRun?: boolean;
}

const SHOWN_SESSIONS = 20;

async function confirm(question: string): Promise<void> {
  if (!process.stdin.isTTY) throw new RethreadError('usage', 'Nothing was deleted. Add --yes to confirm.');
  if (!(await askYesOrNo(question))) throw new RethreadError('refused', 'Nothing was deleted.');
}

async function carryOut(
  history: History,
  plan: DeletionPlan,
  { yes, dryRun, json }: DeleteOptions,
): Promise<void> {
  const { sessions, forks, onlyHere, notes } = plan;
  const count = counted(sessions.length, 'session');
  const shown = dryRun ? sessions : sessions.slice(0, SHOWN_SESSIONS);
  if (!json || !(yes || dryRun)) {
    for (const { ref, title } of shown) tell(plainLine(`${ref}  ${title}`));
    if (shown.length < sessions.length)
      tell(`and ${sessions.length - shown.length} more; --dry-run lists them.`);
    notes.forEach(tell);
  }
  if (sessions.length > 0 && !dryRun) {
    if (!yes) await confirm(`Delete ${count} from Rethread?`);
    await withStatusLine((show) => {
      show('Deleting, and rewriting the index so that nothing is left in it');
      return deleteSessions(history, plan);
    });
  }
  if (json) printJson({ deleted: !dryRun, sessions, onlyHere, forks, notes });
  else
    tell(sessions.length === 0 ? 'Nothing to delete.' : `${dryRun ? 'Would delete' : 'Deleted'} ${count}.`);
}

export function remove(
  refs: readonly string[],
  options: DeleteOptions & { query?: string; recent?: boolean; here?: boolean },
): Promise<void> {
  const { query, recent, here } = options;
  if (refs.length > 0 === (query !== undefined || recent === true))
    throw new RethreadError('usage', 'Say which sessions, in one way: their refs, --query or --recent.');
  const within = here ? worktreeOf(process.cwd()) : undefined;
  return withHistory(options, (history) => {
    let chosen = refs;
    if (recent) chosen = recentRefs(history, within);
    if (query !== undefined) chosen = matchingRefs(history, query, process.cwd(), within);
    return carryOut(history, planDeletion(history, chosen), options);
  });
}

export const prune = (options: DeleteOptions): Promise<void> =>
  withHistory(options, async (history) => {
    if (options.refresh !== false) await history.refresher.refresh();
    return carryOut(history, planPruning(history), options);
  });

export function readd(ref: string | undefined, options: ReadingOptions): Promise<void> {
  return withHistory(options, async (history) => {
    if (ref !== undefined) {
      const session = await readdSession(history, ref);
      return options.json ? printJson({ session }) : tell(`Added again: ${session.title}`);
    }
    const refs = removedRefs(history);
    if (options.json) printJson({ refs });
    else if (refs.length > 0) print(refs.map(plainLine).join('\n'));
    else tell('No session was deleted.');
  });
}
