// What a tab starts: its own session if the planner allows that, and otherwise a fresh one, with the reason.
import { findProfile, profileLabel } from '../../core/agents/profiles.ts';
import { carryOut } from '../../core/continuity/carry-out.ts';
import type { Choice, Intent, Plan } from '../../core/continuity/plan.ts';
import { planPatiently } from '../../core/continuity/planning.ts';
import { CARRY_ON_IN_NEW_SESSION, causeOf } from '../../core/continuity/wording.ts';
import type { History } from '../../core/history/history.ts';
import { freshLaunch, plannedLaunch, shellLaunch, type TabLaunch } from './launch.ts';
import type { Notice } from './model.ts';
import type { TerminalTab } from './terminal-tab.ts';

/** Something to run, or a question for the user. */
export type Start =
  | {
      readonly launch: TabLaunch;
      readonly fallback?: Notice;
      /** The session that the fallback stands in for. */
      readonly lost?: string;
    }
  | { readonly question: Notice };

const resume = (ref: string): Intent => ({ action: 'resume', ref });
const tryAgain = (ref: string): Choice => ({ label: 'Try again', intent: resume(ref) });

/** `why` is set if the tab should have had something else. */
async function fresh(history: History, tab: TerminalTab, why?: Notice, lost?: string): Promise<Start> {
  const [own, cwd] = [tab.state.lostFolder ?? tab.cwd, tab.usableFolder];
  const name = tab.fields.profile;
  const profile = findProfile(history, name);
  const agent = profile && (await freshLaunch(history, tab, profile, cwd));
  const launch = agent ?? shellLaunch(history, tab, cwd);
  const install = profile?.agent?.install ? ` Install it with: ${profile.agent.install}` : '';
  const causes = [
    why?.reason,
    !name && !tab.isShell && 'This tab has no session and no agent.',
    !agent && !tab.isShell && `${profile ? profileLabel(profile) : name} is not installed.${install}`,
    cwd !== own && `The folder ${own} is gone.`,
  ];
  const cause = causes.find((text) => typeof text === 'string');
  if (!cause) return { launch };
  const instead = `This is ${agent ? 'a fresh session' : 'a shell'}${cwd === own ? '' : ` in ${cwd}`}.`;
  const reason = `${cause.replace(/(?<![.!?”])$/, '.')} ${instead}`;
  return { launch, lost, fallback: { reason, offers: why?.offers ?? [] } };
}

function noticeOf(plan: Plan): Notice {
  const { obstacle, reason, intent, from } = plan;
  if (!obstacle) return { reason, offers: [{ label: 'Carry on in a copy', intent }] };
  const offers = obstacle.choices.filter((choice) => !choice.intent.inEditor);
  return {
    reason: causeOf(plan, obstacle),
    offers: obstacle.kind === 'not-installed' ? [tryAgain(from), ...offers] : offers,
  };
}

async function carryOn(history: History, tab: TerminalTab, intent: Intent, isAsked: boolean): Promise<Start> {
  const plan = await planPatiently(history, { ...intent, open: 'terminal' });
  const { obstacle, relation, from } = plan;
  // A session is written only when the user asks for one.
  if (!obstacle && (isAsked || !relation))
    return { launch: plannedLaunch(history, tab, plan, await carryOut(history, plan)) };
  const { reason, offers } = noticeOf(plan);
  if (isAsked || !tab.state.hasRun || obstacle?.kind === 'open-elsewhere')
    return { question: { reason, offers } };
  return fresh(history, tab, { reason, offers: offers.filter((offer) => !offer.intent.fresh) }, from);
}

/** `history` must have the environment that the program is to get. `asked` is an offer that the user took. */
export async function startOf(history: History, tab: TerminalTab, asked = tab.state.intent): Promise<Start> {
  if (asked) return carryOn(history, tab, asked, true);
  const { hasUnsavedPrompt, awaitsFormer } = tab.state;
  const { ref = awaitsFormer ? tab.fields.formerRef : undefined } = tab.fields;
  if (ref && history.catalog.find(ref)) return carryOn(history, tab, resume(ref), false);
  if (ref)
    return fresh(history, tab, { reason: 'The session is no longer in the history.', offers: [] }, ref);
  if (tab.isShell || !hasUnsavedPrompt) return fresh(history, tab);
  const reason = 'The agent had not saved this tab’s session.';
  return fresh(history, tab, { reason, offers: [] });
}

/** For an agent that ended as soon as it was started on a session. `said` is the end of its screen. */
export function afterRejection(
  history: History,
  tab: TerminalTab,
  launch: TabLaunch,
  said: string,
): Promise<Start> {
  const { plan, label } = launch;
  const ref = tab.fields.ref ?? plan?.from ?? '';
  const plain = plan?.rememberedArgs.length
    ? [{ label: `Resume without ${plan.rememberedArgs.join(' ')}`, intent: { ...resume(ref), args: [] } }]
    : [];
  const offers = [
    tryAgain(ref),
    ...plain,
    { label: CARRY_ON_IN_NEW_SESSION, intent: { action: 'fork', ref } } as const,
  ];
  const reason = `${label} would not open the session${said ? `: “${said}”` : '.'}`;
  return fresh(history, tab, { reason, offers }, ref);
}

/** Where the agent will remember less than the transcript shows, or is on another branch. */
export function warningOf({ plan }: TabLaunch): Notice | undefined {
  const texts = plan?.warnings.flatMap(({ kind, text }) => (kind === 'stale-files' ? [] : text)) ?? [];
  return texts.length > 0 ? { reason: texts.join(' '), offers: [] } : undefined;
}
