// Where a chat meets the planner: what stands in the way of a session, and forks.
import fs from 'node:fs';
import { chatLogFormat } from '../../core/agents/chat-log.ts';
import { carryOut } from '../../core/continuity/carry-out.ts';
import { placeOfMessage } from '../../core/continuity/fork-points.ts';
import { makeWorktree } from '../../core/continuity/make-worktree.ts';
import type { Choice, Intent, Plan } from '../../core/continuity/plan.ts';
import { planPatiently } from '../../core/continuity/planning.ts';
import { CARRY_ON_IN_NEW_SESSION, causeOf } from '../../core/continuity/wording.ts';
import type { History } from '../../core/history/history.ts';
import { createWorktree } from '../../core/project/new-worktree.ts';
import type { TabFields } from '../workspace/model.ts';
import type { Consent, TabState } from './model.ts';

export class ConsentNeeded extends Error {
  readonly choices: readonly Choice[];

  constructor(reason: string, choices: readonly Choice[]) {
    super(reason);
    this.choices = choices.filter(
      ({ asksFolder, intent }) => !asksFolder && !intent.fresh && !intent.inEditor,
    );
  }

  get consent(): Consent {
    return { reason: this.message, offers: this.choices.map(({ label }) => label) };
  }
}

function unobstructed(plan: Plan): Plan {
  if (!plan.obstacle) return plan;
  throw new ConsentNeeded(causeOf(plan, plan.obstacle), plan.obstacle.choices);
}

/** Asked before the agent is, since some answer an id that they do not know with an empty session. */
export async function planToResume(history: History, ref: string): Promise<Plan | undefined> {
  const row = history.catalog.find(ref);
  if (!row) return undefined;
  // Where Rethread reads no record of the agent's, only the agent can tell. Without its folder, a fork is the way on.
  if (history.locate(ref).origin.store.format === chatLogFormat.name) {
    if (row.cwd && !fs.existsSync(row.cwd))
      unobstructed(await planPatiently(history, { action: 'fork', ref, open: 'chat' }));
    return undefined;
  }
  const plan = await planPatiently(history, { action: 'resume', ref, open: 'chat' });
  if (plan.relation) throw fallbackFor(history, ref, plan.reason);
  return unobstructed(plan);
}

/** For a session that the agent would not open. */
export function fallbackFor(history: History, ref: string, reason: string): ConsentNeeded {
  return new ConsentNeeded(
    reason,
    history.catalog.find(ref)
      ? [{ label: CARRY_ON_IN_NEW_SESSION, intent: { action: 'fork', ref, open: 'chat' } }]
      : [],
  );
}

/** Carries out an intent as far as that needs no chat, and gives the tab that goes on from there. */
export async function tabFor(history: History, intent: Intent): Promise<TabFields> {
  const plan = unobstructed(await planPatiently(history, { ...intent, open: 'chat' }));
  const { marks } = history;
  const { profile } = plan;
  if (plan.continuity !== 'attached') {
    const ref = (await carryOut(history, plan)).ref ?? plan.from;
    const { chat } = marks.get(plan.from);
    // A fork or handoff of a Chat is a Chat. The choice of model and mode holds only for the same agent.
    if (chat && plan.relation)
      marks.set(ref, {
        chat: { profile, kind: chat.kind, chosen: plan.relation === 'handoff' ? {} : chat.chosen },
      });
    return { ref, profile };
  }
  for (const step of plan.steps) {
    if (step.kind === 'make-worktree') await makeWorktree(step, plan.cwd, history.env);
    if (step.kind === 'new-worktree') await createWorktree(step, history.env);
  }
  const transcript = history.transcript(plan.from);
  const count = intent.at === undefined ? transcript.length : placeOfMessage(transcript, intent.at) + 1;
  const title = history.session(plan.from).title;
  const state = { fork: { ref: plan.from, count }, workingTitle: title, cwd: plan.cwd } satisfies TabState;
  return { profile, title, state };
}
