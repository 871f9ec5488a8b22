import type { Choice, Intent, Obstacle, Plan } from './plan.ts';
import { forkRoute, handoffChoices, putBackRoute, resumeRoute, type Route, sendsText } from './routes.ts';
import type { Situation } from './situation.ts';
import { warningsOf } from './warnings.ts';
import { CARRY_ON_IN_NEW_SESSION } from './wording.ts';

const ROUTES = { resume: resumeRoute, fork: forkRoute, 'put-back': putBackRoute };

/** Joins the agent's arguments and the user's, so that an id that starts with `-` is not read as an option. */
function joinArguments(own: readonly string[], passedOn: readonly string[], id: string): string[] {
  const at = id.startsWith('-') ? own.lastIndexOf(id) : -1;
  if (at < 0) return [...own, ...passedOn];
  const option = own[at - 1];
  return option?.startsWith('--')
    ? [...own.toSpliced(at - 1, 2, `${option}=${id}`), ...passedOn]
    : [...own.toSpliced(at, 1), ...passedOn, '--', id];
}

function notInstalled(intent: Intent, situation: Situation): Obstacle | undefined {
  const { target } = situation;
  if (target.program !== null || target.command.length === 0) return undefined;
  const install = target.install ? ` Install it with: ${target.install}` : '';
  return {
    kind: 'not-installed',
    message: `${target.label} is not installed ("${target.command[0]}" is not on PATH).${install}`,
    choices: handoffChoices(intent, situation),
  };
}

function folderGone(intent: Intent, { folder }: Situation): Obstacle | undefined {
  const { exists, remake, home } = folder;
  if (exists || (remake && intent.makeWorktree)) return undefined;
  const known: Choice[] = folder.alternatives.map(({ path, why }) => ({
    label: `Work in ${path} (${why})`,
    intent: { ...intent, cwd: path },
  }));
  const again = remake
    ? [
        {
          label: `Make the worktree again, from its branch ${remake.branch}`,
          intent: { ...intent, makeWorktree: true },
        },
      ]
    : [];
  return {
    kind: 'folder-gone',
    message: `The session's folder, ${folder.path}, is missing.`,
    choices: [
      ...known.toSpliced(1, 0, ...again),
      { label: 'Work in another folder', intent, asksFolder: true },
      ...(home ? [{ label: 'Work in the home folder', intent: { ...intent, cwd: home } }] : []),
    ],
  };
}

function takesNoPrompt(
  intent: Intent,
  { target, promptArgs }: Situation,
  { hasPrompt }: Route,
): Obstacle | undefined {
  if (intent.prompt === undefined || promptArgs || hasPrompt) return undefined;
  const inCopy = { label: CARRY_ON_IN_NEW_SESSION, intent: { ...intent, action: 'fork' } } as const;
  const choices = [
    { label: 'Start it without the prompt', intent: { ...intent, prompt: undefined } },
    ...(intent.action === 'resume' ? [inCopy] : []),
  ];
  return { kind: 'unable', message: `${target.label} cannot open this session with a prompt.`, choices };
}

/** What the machine lacks for this route. The program comes first, since no folder helps without it. */
function shortfalls(intent: Intent, situation: Situation, route: Route): Obstacle[] {
  // A route with an obstacle and nothing to run only leads elsewhere.
  if (route.obstacle && !route.args && route.steps.length === 0) return [];
  if (intent.inEditor) return [folderGone(intent, situation) ?? []].flat();
  const open = intent.action === 'put-back' ? 'none' : (intent.open ?? 'terminal');
  return [
    (open === 'terminal' || route.runsAgent) && notInstalled(intent, situation),
    (open !== 'none' || route.runsAgent || intent.newWorktree !== undefined) && folderGone(intent, situation),
    open === 'terminal' && takesNoPrompt(intent, situation, route),
  ].filter((obstacle) => typeof obstacle === 'object');
}

/** Pure: the same intent and situation always give the same plan. */
export function makePlan(intent: Intent, situation: Situation): Plan {
  const { session, target, folder, worktree, offers } = situation;
  const route = ROUTES[intent.action](intent, situation);
  const { continuity, creates, args } = route;
  const lacking = shortfalls(intent, situation, route);
  const isResumed = continuity === 'native' && !creates;
  const isReturn = session.machine !== null && intent.action !== 'fork';
  const rememberedArgs = intent.action === 'resume' && !intent.args ? situation.rememberedArgs : [];
  const remembers =
    !intent.inEditor &&
    intent.cwd !== undefined &&
    intent.cwd !== session.cwd &&
    (!creates || folder.wasLost);
  const remake = intent.makeWorktree && folder.remake;
  const making = remake
    ? [`First, git makes the worktree ${remake.worktree} again, from ${remake.branch}.`]
    : [];
  const passedOn = intent.args ?? rememberedArgs;
  const given = args && joinArguments(args, passedOn, session.id);
  // Only the first `--` ends the options. Another would be taken for the prompt.
  const promptArgs = (route.hasPrompt ? [] : (situation.promptArgs ?? [])).filter(
    (word, at) => at > 0 || word !== '--' || !given?.includes('--'),
  );
  return {
    intent,
    from: session.ref,
    ref: isResumed ? session.ref : creates?.id ? `${target.agent}:${creates.id}` : null,
    relation: creates ? (target.isOwn ? (isReturn ? 'continuation' : 'fork') : 'handoff') : null,
    continuity,
    reason: [route.reason, ...making, ...lacking.map(({ message }) => message)].join(' '),
    profile: target.profile,
    command: given ? [...target.command, ...given, ...promptArgs] : [],
    cwd: worktree?.cwd ?? folder.path,
    program: target.program,
    env: target.env,
    unset: target.unset,
    steps: [
      ...(remake ? [{ kind: 'make-worktree', ...remake } as const] : []),
      ...(remembers ? [{ kind: 'remember-folder' } as const] : []),
      ...(worktree ? [{ kind: 'new-worktree', ...worktree } as const] : []),
      ...route.steps,
    ],
    warnings: intent.inEditor ? [] : warningsOf(situation, route),
    recap: situation.recap,
    state: (sendsText(route) && offers.digest?.state) || [],
    masked: sendsText(route) ? ((offers.attachment ?? offers.digest)?.masked ?? 0) : null,
    attachment: offers.attachment ?? null,
    rememberedArgs,
    isBehind: !!situation.own.behind,
    obstacle: lacking[0] ?? route.obstacle ?? null,
  };
}
