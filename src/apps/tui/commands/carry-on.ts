// Asks what a plan needs to know. It starts nothing: the picker's caller gets the intent.
import { RethreadError } from '../../../core/base/errors.ts';
import { shellQuote } from '../../../core/base/programs.ts';
import { listAttachable, selectAttachment } from '../../../core/continuity/attach.ts';
import { forkPoints } from '../../../core/continuity/fork-points.ts';
import { planView } from '../../../core/continuity/plan-view.ts';
import type { Intent, Plan } from '../../../core/continuity/plan.ts';
import { planFor } from '../../../core/continuity/planning.ts';
import { shellLine } from '../../../core/continuity/shell-line.ts';
import { handoffTargets } from '../../../core/continuity/targets.ts';
import { paneFor } from '../../../core/continuity/tmux.ts';
import { textTurns } from '../../../core/continuity/turns.ts';
import { carryOnIntent } from '../../../core/continuity/wording.ts';
import type { Row } from '../../../core/history/listing.ts';
import { planLines } from '../../terminal/plan-lines.ts';
import { chooseAttachment } from './attach.ts';
import { choose, confirm, type Context, enter, enterPath, type Handler } from './context.ts';

/** Plans until nothing is in the way. Undefined if the user gives up. */
async function settle(intent: Intent, context: Context): Promise<Plan | undefined> {
  const plan = planFor(context.history, { ...context.given, ...intent, open: context.open });
  const { obstacle } = planView(plan, context.history.places.home);
  if (!obstacle) return plan;
  if (obstacle.choices.length === 0) throw new RethreadError('refused', obstacle.question);
  const choice = await choose(context, 'Before it starts', obstacle.choices, [obstacle.question]);
  if (!choice?.asksFolder) return choice && settle(choice.intent, context);
  const cwd = await enterPath(context, 'Work in which folder?', '');
  return cwd ? settle({ ...choice.intent, cwd }, context) : undefined;
}

async function agreed(plan: Plan | undefined, context: Context): Promise<Intent | undefined> {
  if (!plan || plan.intent.inEditor) return plan?.intent;
  const view = planView(plan, context.history.places.home);
  return (await confirm(context, `${view.verb}?`, planLines(view))) ? plan.intent : undefined;
}

/** Anything but the agent's own session is shown first. */
export const resume: Handler = async ({ ref }, context) => {
  // A chat shows any session, and asks how to go on when a message is sent.
  if (context.open === 'chat') return { action: 'resume', ref };
  const intent = { ...context.given, action: 'resume', ref, open: context.open } as const;
  if (paneFor(context.history, intent)) return intent;
  const plan = await settle({ action: 'resume', ref }, context);
  return plan?.continuity === 'native' && !plan.relation ? plan.intent : agreed(plan, context);
};

export const showPlan: Handler = async ({ ref }, context) =>
  agreed(await settle({ action: 'resume', ref }, context), context);

async function forkFrom(row: Row, context: Context, more: Partial<Intent> = {}): Promise<Intent | undefined> {
  const match =
    'snippet' in row && row.messageId && !row.matchedBranch
      ? { label: 'At the match', at: row.messageId, detail: row.snippet }
      : undefined;
  const points = forkPoints(context.history.transcript(row.ref), match);
  const point = points.length > 1 ? await choose(context, 'From where?', points) : points[0];
  return (
    point && agreed(await settle({ action: 'fork', ref: row.ref, at: point.at, ...more }, context), context)
  );
}

export const fork: Handler = (row, context) => forkFrom(row, context);

export const forkInWorktree: Handler = async (row, context) => {
  const newWorktree = await enter(context, 'Name of the new branch and worktree', '', [
    'Leave it empty to have one chosen.',
  ]);
  return newWorktree === undefined ? undefined : forkFrom(row, context, { newWorktree });
};

const installedAgents = ({ profile }: Row, { history, open }: Context) =>
  handoffTargets(history, profile, open).filter(({ isInstalled }) => isInstalled);

export const attach: Handler = async (row, context) => {
  const { ref } = row;
  if (context.open === 'chat') return 'In a chat, Ctrl+R attaches earlier messages.';
  const turns = textTurns(context.history.transcript(ref));
  const chosen = await chooseAttachment(context, {
    select: async (selection) => selectAttachment(turns, selection),
    list: async () => listAttachable(turns),
  });
  if (!chosen) return undefined;
  const targets = installedAgents(row, context).sort((a, b) => Number(b.isOwn) - Number(a.isOwn));
  const target =
    targets.length > 0 ? await choose(context, 'For a new session of', targets) : { profile: undefined };
  const intent = { action: 'fork', ref, to: target?.profile, attach: chosen.selection } as const;
  return target && agreed(await settle(intent, context), context);
};

export const handOff: Handler = async (row, context) => {
  const targets = installedAgents(row, context).filter(({ isOwn }) => !isOwn);
  if (targets.length === 0)
    throw new RethreadError(
      'unavailable',
      'No other agent is installed. "rethread doctor" says how to get one.',
    );
  const target = await choose(context, 'Hand off to', targets);
  return target && forkFrom(row, context, { to: target.profile });
};

export const carryOn: Handler = async (row, context) => {
  if (context.open === 'chat') return 'In a chat, open the session and say what to do next.';
  const targets = installedAgents(row, context);
  if (targets.length === 0)
    throw new RethreadError('unavailable', 'No agent is installed. "rethread doctor" says how to get one.');
  const options = targets.map((target) => ({
    ...target,
    detail: target.isOwn ? 'its own session' : undefined,
  }));
  const target = await choose(context, 'Carry on where it stopped, in', options);
  return target && agreed(await settle(carryOnIntent(row.ref, target), context), context);
};

/** Where the agent's own command would not be enough, it is Rethread's. */
export const copyCommand: Handler = ({ ref }, context) => {
  const plan = planFor(context.history, { action: 'resume', ref });
  const isEnough = plan.continuity === 'native' && !plan.obstacle && plan.steps.length === 0;
  const line = isEnough ? shellLine(plan) : shellQuote(['rethread', 'resume', ref]);
  context.copy(line);
  return `Copied: ${line}`;
};
