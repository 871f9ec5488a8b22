import * as z from 'zod';
import { expandHome } from '../../../core/base/places.ts';
import { carryOut } from '../../../core/continuity/carry-out.ts';
import { needsHandoff } from '../../../core/continuity/editor.ts';
import { forkPoints } from '../../../core/continuity/fork-points.ts';
import { planView } from '../../../core/continuity/plan-view.ts';
import type { Intent } from '../../../core/continuity/plan.ts';
import { planPatiently } from '../../../core/continuity/planning.ts';
import { shellLine } from '../../../core/continuity/shell-line.ts';
import { handoffTargets } from '../../../core/continuity/targets.ts';
import type { History } from '../../../core/history/history.ts';
import { tabFor } from '../../../live/chat/carry-on.ts';
import { call, type Context } from '../route.ts';

const text = z.string().optional();
const Asked = z.object({
  action: z.enum(['resume', 'fork', 'put-back']),
  ref: z.string(),
  open: z.enum(['terminal', 'chat', 'none']).optional(),
  to: text,
  at: text,
  cwd: text,
  budget: z.int().min(1).optional(),
  putBack: z.boolean().optional(),
  makeWorktree: z.boolean().optional(),
  fresh: z.boolean().optional(),
  inEditor: z.boolean().optional(),
  prompt: text,
  newWorktree: text,
});

/** The planner looks for programs, and runs imports, in its history's environment. That must be the caller's. */
async function asCaller<T>(
  { history, caller, watcher, workspaces }: Context,
  asked: Intent,
  work: (history: History, intent: Intent) => T | Promise<T>,
): Promise<T> {
  const cwd = asked.cwd && expandHome(asked.cwd, history.places.home);
  // A tab shows a reply a moment before the history has it, and a fork must not lose that.
  if (workspaces.showing(asked.ref)) await watcher.catchUp();
  try {
    return await work(history.seenBy(caller), { ...asked, cwd });
  } finally {
    watcher.changes.notify();
  }
}

export const continuityRoutes = {
  /** Without the environment, which may hold a profile's keys. */
  'continuity.plan': call(Asked, (asked, context) =>
    asCaller(context, asked, async (history, intent) => {
      const plan = await planPatiently(history, intent);
      const { cwd, profile, command, steps } = plan;
      const line = command.length > 0 ? shellLine(plan) : null;
      return { ...planView(plan, history.places.home), cwd, profile, line, hasSteps: steps.length > 0 };
    }),
  ),

  'continuity.needsHandoff': call(z.object({ ref: z.string() }), ({ ref }, { history }) =>
    needsHandoff(history, ref),
  ),

  'continuity.targets': call(z.object({ ref: z.string() }), ({ ref }, { history, caller }) =>
    handoffTargets(history.seenBy(caller), history.session(ref).profile, 'chat'),
  ),

  /** `at` is a message that the user has already chosen. */
  'continuity.forkPoints': call(z.object({ ref: z.string(), at: text }), ({ ref, at }, { transcripts }) =>
    forkPoints(
      transcripts.get({ ref }).transcript,
      at === undefined ? undefined : { label: 'At the chosen message', at },
    ),
  ),

  /** Plans anew and carries that out. Anything but a put back or opening an editor ends in a tab of this worktree. */
  'continuity.carryOut': call(
    Asked.extend({ worktree: z.string().min(1) }),
    ({ worktree, ...asked }, context) =>
      asCaller(context, asked, async (history, intent) => {
        const opensTab = intent.action !== 'put-back' && !intent.inEditor;
        if (opensTab && intent.open === 'terminal') {
          const former = intent.action === 'resume' ? context.workspaces.showing(intent.ref) : undefined;
          if (former) await context.workspaces.close(former.tab.id);
          // The terminal plans and carries it out as it starts.
          return context.workspaces.open(worktree, {
            kind: 'terminal',
            profile: intent.to,
            state: { intent },
          });
        }
        if (opensTab)
          return context.workspaces.open(worktree, { kind: 'chat', ...(await tabFor(history, intent)) });
        await carryOut(history, await planPatiently(history, intent));
        return null;
      }),
  ),
};
