// Asks what a plan needs to know. It starts nothing: the picker's caller gets the intent.
import { profileLabel, programOf } from '../../../core/agents/profiles.ts';
import { RethreadError } from '../../../core/base/errors.ts';
import { shellQuote } from '../../../core/base/programs.ts';
import { listAttachable, selectAttachment } from '../../../core/continuity/attach.ts';
import type { Intent, Plan } from '../../../core/continuity/plan.ts';
import { planFor } from '../../../core/continuity/planning.ts';
import { shellLine } from '../../../core/continuity/shell-line.ts';
import { textTurns } from '../../../core/continuity/turns.ts';
import type { Row } from '../../../core/history/listing.ts';
import { obstacleMessage, planLines } from '../../terminal/plan-lines.ts';
import { chooseAttachment } from './attach.ts';
import { choose, confirm, type Context, enterPath, type Handler } from './context.ts';

/** Plans until nothing is in the way. Undefined if the user gives up. */
async function settle(intent: Intent, context: Context): Promise<Plan | undefined> {
  const plan = planFor(context.history, { ...intent, open: context.open });
  if (!plan.obstacle) return plan;
  const message = obstacleMessage(plan, plan.obstacle);
  if (plan.obstacle.choices.length === 0) throw new RethreadError('refused', message);
  const choice = await choose(context, 'Before it starts', plan.obstacle.choices, [message]);
  if (!choice?.asksFolder) return choice && settle(choice.intent, context);
  const cwd = await enterPath(context, 'Work in which folder?', '');
  return cwd ? settle({ ...choice.intent, cwd }, context) : undefined;
}

async function agreed(plan: Plan | undefined, context: Context): Promise<Intent | undefined> {
  if (!plan) return undefined;
  const titles = { fork: 'Fork?', handoff: 'Hand off?', resume: 'Resume?' };
  const title = plan.attachment ? 'Start a new session?' : titles[plan.relation ?? 'resume'];
  return (await confirm(context, title, planLines(plan))) ? plan.intent : undefined;
}

/** Anything but the agent's own session is shown first. */
export const resume: Handler = async ({ ref }, context) => {
  // A chat shows any session, and asks how to go on when a message is sent.
  if (context.open === 'chat') return { action: 'resume', ref };
  const plan = await settle({ action: 'resume', ref }, context);
  return plan?.continuity === 'native' && !plan.relation ? plan.intent : agreed(plan, context);
};

export const showPlan: Handler = async ({ ref }, context) =>
  agreed(await settle({ action: 'resume', ref }, context), context);

/** The end, the search's match, and then just before each prompt, latest first. */
function forkPoints(row: Row, { history }: Context): { label: string; detail?: string; at?: string }[] {
  const { items } = history.transcript(row.ref);
  const first = items.findIndex((item) => item.isPrompt);
  const beforePrompts = items.flatMap((item, index) =>
    item.isPrompt && index > first
      ? [{ label: 'Before', detail: item.prompt, at: items[index - 1]?.id }]
      : [],
  );
  const match = 'snippet' in row &&
    row.messageId &&
    !row.matchedBranch && { at: row.messageId, detail: row.snippet };
  return [
    { label: 'At the end' },
    ...(match ? [{ label: 'At the match', ...match }] : []),
    ...beforePrompts.reverse(),
  ];
}

async function forkTo(to: string | undefined, row: Row, context: Context): Promise<Intent | undefined> {
  const points = forkPoints(row, context);
  const point = points.length > 1 ? await choose(context, 'From where?', points) : points[0];
  return point && agreed(await settle({ action: 'fork', ref: row.ref, to, at: point.at }, context), context);
}

export const fork: Handler = (row, context) => forkTo(undefined, row, context);

const installedAgents = ({ history: { profiles, env } }: Context) =>
  profiles
    .filter((profile) => programOf(profile, env).file)
    .map((profile) => ({ label: profileLabel(profile), to: profile.name }));

export const attach: Handler = async ({ ref, profile }, context) => {
  if (context.open === 'chat') return 'In a chat, Ctrl+R attaches earlier messages.';
  const turns = textTurns(context.history.transcript(ref));
  const chosen = await chooseAttachment(context, {
    select: async (selection) => selectAttachment(turns, selection),
    list: async () => listAttachable(turns),
  });
  if (!chosen) return undefined;
  const targets = installedAgents(context).toSorted(
    (a, b) => Number(b.to === profile) - Number(a.to === profile),
  );
  const target =
    targets.length > 0 ? await choose(context, 'For a new session of', targets) : { to: undefined };
  const intent = { action: 'fork', ref, to: target?.to, attach: chosen.selection } as const;
  return target && agreed(await settle(intent, context), context);
};

export const handOff: Handler = async (row, context) => {
  const targets = installedAgents(context).filter(({ to }) => to !== row.profile);
  if (targets.length === 0)
    throw new RethreadError(
      'unavailable',
      'No other agent is installed. "rethread doctor" says how to get one.',
    );
  const target = await choose(context, 'Hand off to', targets);
  return target && forkTo(target.to, row, context);
};

/** Where the agent's own command would not be enough, it is Rethread's. */
export const copyCommand: Handler = ({ ref }, context) => {
  const plan = planFor(context.history, { action: 'resume', ref });
  const isEnough = plan.continuity === 'native' && !plan.obstacle && plan.steps.length === 0;
  const line = isEnough ? shellLine(plan) : shellQuote(['rethread', 'resume', ref]);
  context.copy(line);
  return `Copied: ${line}`;
};
