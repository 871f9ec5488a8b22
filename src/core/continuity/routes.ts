// The planner's first half: by which way the conversation reaches the agent.
import type { Opening } from '../agents/continuation.ts';
import { counted } from '../session/labels.ts';
import type { Attachment } from './attach.ts';
import type { Choice, Continuity, Intent, Obstacle, Step } from './plan.ts';
import type { Situation } from './situation.ts';
import { CARRY_ON_IN_NEW_SESSION } from './wording.ts';

export interface Route {
  readonly continuity: Continuity;
  readonly reason: string;
  /** Undefined where there is nothing to run. */
  readonly args?: readonly string[];
  readonly steps: readonly Step[];
  /** Set if it makes a session, with its id if that is known. */
  readonly creates?: Pick<Opening, 'id'>;
  /** A step runs the agent's program. */
  readonly runsAgent?: boolean;
  /** Its arguments already hold the intent's prompt. */
  readonly hasPrompt?: boolean;
  readonly obstacle?: Obstacle;
}

/** Whether the agent is given text that Rethread has written, rather than its own records. */
export const sendsText = ({ steps }: Pick<Route, 'steps'>): boolean =>
  steps.some(({ kind }) => kind === 'copy-text' || kind === 'write-context' || kind === 'attach');

function forkChoice(label: string, { ref, open, cwd, args, prompt }: Intent): Choice {
  return { label, intent: { action: 'fork', ref, open, cwd, args, prompt } };
}

/** The same request to each other agent that is installed. */
export function handoffChoices(intent: Intent, { others }: Situation): Choice[] {
  const { ref, open, cwd, at, budget, attach, prompt, newWorktree } = intent;
  return others.map(({ profile, label }) => ({
    label: `Hand off to ${label}`,
    intent: { action: 'fork', ref, open, cwd, at, budget, attach, prompt, newWorktree, to: profile },
  }));
}

const unable = (message: string, choices: readonly Choice[] = []): Route => ({
  continuity: 'fresh',
  reason: message,
  steps: [],
  obstacle: { kind: 'unable', message, choices },
});

const NOBODY_TO_HAND_TO =
  ' No agent that could take it over is installed: "rethread doctor" says how to get one.';

/** For an agent that cannot be started, here or at all. */
function elsewhereRoute(intent: Intent, situation: Situation, why: string): Route {
  const handoffs = handoffChoices(intent, situation);
  return unable(why + (handoffs.length > 0 ? '' : NOBODY_TO_HAND_TO), [
    ...handoffs,
    ...editorChoices(intent, situation),
  ]);
}

function editorChoices({ action, ref, cwd }: Intent, { editor, folder, session }: Situation): Choice[] {
  const isThere = folder.exists && (cwd ?? session.cwd) !== null;
  return editor && isThere
    ? [{ label: `Open the folder in ${editor.label}`, intent: { action, ref, cwd, inEditor: true } }]
    : [];
}

function editorRoute({ editor, folder }: Situation): Route {
  if (!editor) return unable('This session was not held in an editor whose launcher is on PATH.');
  const steps = [{ kind: 'open-editor', program: editor.program } as const];
  return { continuity: 'fresh', reason: `${editor.label} opens ${folder.path}.`, steps };
}

function attachRoute(intent: Intent, { target, offers }: Situation, what = 'the conversation'): Route {
  const { attach, newId, parts = 1, text } = offers;
  const steps = [{ kind: 'attach', id: newId, parts } as const];
  const cause = text
    ? `${target.label} takes a first prompt only in an empty session`
    : `Rethread cannot write a session for ${target.label}`;
  const why = `${cause}, so ${what}`;
  if (intent.open === 'chat')
    return { continuity: 'attached', reason: `${why} is sent with the next prompt.`, steps, creates: {} };
  if (attach) {
    const reason = `${why} goes in a file that the first prompt points to, with secrets masked.`;
    return { continuity: 'attached', reason, args: attach.args, steps, creates: attach, hasPrompt: true };
  }
  const message = `${target.label} takes attached context only in a chat. Open the session with "rethread ui".`;
  return {
    continuity: 'attached',
    reason: `${why} can only be attached.`,
    steps,
    creates: {},
    obstacle: { kind: 'unable', message, choices: [] },
  };
}

/** Whether the intent's prompt can be sent only with the conversation attached to it. */
const mustAttach = ({ prompt, open = 'terminal' }: Intent, { promptArgs, offers }: Situation) =>
  prompt !== undefined && open === 'terminal' && !promptArgs && offers.attach !== undefined;

/** A new session that is given the chosen messages, and nothing else. */
function chosenRoute(intent: Intent, situation: Situation, { ids, label }: Attachment): Route {
  const { target, offers } = situation;
  if (ids.length === 0) {
    const message = 'With nothing attached there is no session to make before the agent starts.';
    return {
      continuity: 'fresh',
      reason: `${target.label} starts an empty session: ${label} attached.`,
      args: [],
      steps: [],
      obstacle: intent.open === 'none' ? { kind: 'unable', message, choices: [] } : undefined,
    };
  }
  const { text, newId } = offers;
  if (!text || mustAttach(intent, situation)) return attachRoute(intent, situation, 'what you chose');
  return {
    continuity: 'attached',
    reason: `A new ${target.label} session starts with what you chose as context, secrets masked, and with nothing else.`,
    args: text.args,
    steps: [{ kind: 'write-context', id: newId }],
    creates: text,
    runsAgent: text.isImport,
  };
}

export function forkRoute(intent: Intent, situation: Situation): Route {
  const { target, own, offers, folder } = situation;
  const { records, text, newId, attachment } = offers;
  if (target.isOnlyRead)
    return elsewhereRoute(intent, situation, `Rethread cannot start a session of ${target.label}.`);
  if (attachment) return chosenRoute(intent, situation, attachment);
  if (mustAttach(intent, situation)) return attachRoute(intent, situation);
  // A fork that is not saved could not be listed, and would be lost if the user left without a prompt.
  const fork = offers.fork?.isSavedLate && records ? undefined : offers.fork;
  const isInPlace =
    !own.putBack &&
    !own.unarchive &&
    !situation.worktree &&
    (!folder.isMoved || own.folderArgs !== undefined);
  if (fork && isInPlace && intent.at === undefined && (intent.open ?? 'terminal') === 'terminal') {
    const args = [...fork.args, ...(folder.isMoved ? (own.folderArgs ?? []) : [])];
    return {
      continuity: 'native',
      reason: `${target.label} forks its own session${fork.isSavedLate ? ', and saves the fork at its first prompt' : ''}.`,
      args,
      steps: [],
      creates: fork,
    };
  }
  const offer = records ?? text;
  if (!offer) return attachRoute(intent, situation);
  const extent = intent.at === undefined ? '' : ' up to that message';
  return {
    continuity: 'copied',
    reason: records
      ? `The session's own records${extent} are written as a new ${target.label} session.`
      : `The turns${extent} are written as a new ${target.label} session: the prompts, the state of the work and the newest turns, as text.`,
    args: offer.args,
    steps: [{ kind: records ? 'copy-records' : 'copy-text', id: newId }],
    creates: offer,
    runsAgent: offer.isImport,
  };
}

function freshRoute(intent: Intent, situation: Situation, why: string): Route {
  const { target, others, editor } = situation;
  const isMissing = target.command.length > 0 && target.program === null && (others.length > 0 || !!editor);
  if (target.isOnlyRead || (isMissing && !intent.fresh)) return elsewhereRoute(intent, situation, why);
  const choices = [
    forkChoice(CARRY_ON_IN_NEW_SESSION, intent),
    ...handoffChoices(intent, situation),
    ...editorChoices(intent, situation),
    { label: `Start ${target.label} with an empty session`, intent: { ...intent, fresh: true } },
  ];
  const obstacle = { kind: 'unable', message: 'The agent would remember nothing.', choices } as const;
  return {
    continuity: 'fresh',
    reason: why,
    args: [],
    steps: [],
    obstacle: intent.fresh ? undefined : obstacle,
  };
}

/** What must be done in the store before the agent can resume, and the question that asks for it. */
function restoring(intent: Intent, { own, target, session }: Situation): Omit<Route, 'continuity'> {
  const { putBack, unarchive } = own;
  const steps: Step[] = [
    ...(putBack ? [{ kind: 'put-back' } as const] : []),
    ...(unarchive ? [{ kind: 'unarchive', args: unarchive } as const] : []),
  ];
  if (steps.length === 0) return { reason: `${target.label} resumes its own session.`, steps };
  const runsAgent = unarchive !== undefined || (putBack && 'isImport' in putBack && putBack.isImport);
  // Asking to resume another machine's session is asking to have it here.
  if (putBack && session.machine) {
    const reason = `The session comes from ${session.machine}. It is put in place, and ${target.label} resumes it as its own.`;
    return { reason, steps, runsAgent };
  }
  const lost = session.sourceGone ? 'this session' : 'an earlier file that this session needs';
  const [kind, message, label] = putBack
    ? (['session-gone', `${target.label} no longer has ${lost}.`, 'Put it back and resume'] as const)
    : (['archived', `${target.label} has archived this session.`, 'Unarchive it and resume'] as const);
  const choices = [{ label, intent: { ...intent, putBack: true } }, forkChoice('Carry on in a copy', intent)];
  return {
    reason: `${target.label} resumes its own session once it is ${putBack ? 'put back from the originals' : 'unarchived'}.`,
    steps,
    runsAgent,
    obstacle: intent.putBack ? undefined : { kind, message, choices },
  };
}

const putBackRefusal = ({ own }: Situation) =>
  own.putBack && 'refused' in own.putBack ? own.putBack.refused : undefined;

const behindReason = ({ own, target, session }: Situation) =>
  `${target.label}'s file for this session lacks ${counted(own.behind ?? 0, 'message')}${session.machine ? ` from ${session.machine}` : ''}, and Rethread never replaces it.`;

/** A fork in place of a session that the agent cannot open as it is shown. */
function copyRoute(intent: Intent, situation: Situation, why: string): Route {
  const copy = forkRoute(intent, situation);
  return { ...copy, reason: `${why} ${copy.reason}` };
}

export function resumeRoute(intent: Intent, situation: Situation): Route {
  const { own, folder, target, session } = situation;
  if (intent.inEditor) return editorRoute(situation);
  if (own.behind) return copyRoute(intent, situation, behindReason(situation));
  const refusal = 'refused' in own.resume ? own.resume.refused : putBackRefusal(situation);
  if (refusal !== undefined || 'refused' in own.resume) return freshRoute(intent, situation, refusal ?? '');
  // Putting back can give a session a new folder, but a session that is in the store is never changed.
  if (folder.isMoved && !own.folderArgs && !session.sourceGone)
    return copyRoute(intent, situation, `${target.label} resumes a session only in its recorded folder.`);
  const args = [...own.resume, ...(folder.isMoved ? (own.folderArgs ?? []) : [])];
  const route = { continuity: 'native', args, ...restoring(intent, situation) } as const;
  if (own.openIn === undefined) return route;
  const message = `This session is open in ${own.openIn}, and two writers would lose turns.`;
  const choices = [forkChoice('Fork it', intent), { label: 'Close it there, then try again', intent }];
  return { ...route, obstacle: { kind: 'open-elsewhere', message, choices } };
}

export function putBackRoute(intent: Intent, situation: Situation): Route {
  const { own, target, offers } = situation;
  if (own.behind && offers.records && intent.revision === undefined)
    return copyRoute(intent, situation, behindReason(situation));
  const refused = own.behind ? behindReason(situation) : putBackRefusal(situation);
  if (refused !== undefined) return unable(refused, [forkChoice(CARRY_ON_IN_NEW_SESSION, intent)]);
  const route = restoring({ ...intent, putBack: true }, situation);
  if ('refused' in own.resume && !target.isOnlyRead)
    return { ...route, continuity: 'fresh', reason: own.resume.refused };
  const reason =
    route.steps.length > 0
      ? route.reason
      : `${target.label} still has this session: there is nothing to put back.`;
  return { ...route, continuity: 'native', reason, args: 'refused' in own.resume ? undefined : own.resume };
}
