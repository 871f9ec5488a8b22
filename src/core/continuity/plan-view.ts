// A plan in words, the same in every app.
import { shellQuote } from '../base/programs.ts';
import { aboutTokens, withTilde } from '../session/labels.ts';
import { maskingReport } from '../session/secrets/tally.ts';
import type { Continuity, Obstacle, Plan } from './plan.ts';

export interface Fact {
  readonly label: string;
  readonly text: string;
  /** Lines that belong under it. */
  readonly items?: readonly string[];
}

export interface PlanView {
  /** What going ahead does, as a button would say it. */
  readonly verb: string;
  readonly continuity: Continuity;
  readonly reason: string;
  readonly warnings: readonly string[];
  readonly facts: readonly Fact[];
  /** What must be settled first. Its `question` can stand alone, and its `message` is absent if the reason has it. */
  readonly obstacle:
    | (Pick<Obstacle, 'choices'> & { readonly question: string; readonly message?: string })
    | null;
}

const PREVIEWED_MESSAGES = 10;
const FACT_LENGTH = 200;

function verbOf({ intent, relation, attachment }: Plan): string {
  if (intent.action === 'put-back') return 'Put back';
  if (intent.inEditor) return 'Open the folder';
  if (attachment) return 'Start a new session';
  if (intent.action === 'resume') return relation ? 'Carry on in a copy' : 'Resume';
  return relation === 'handoff' ? 'Hand off' : intent.at === undefined ? 'Fork' : 'Fork from here';
}

const shortened = (text: string) =>
  text.length > FACT_LENGTH ? `${text.slice(0, FACT_LENGTH).toWellFormed()}…` : text;

const fact = (label: string, text: string | null | undefined): Fact[] => (text ? [{ label, text }] : []);

function contentFacts({ attachment, state, recap }: Plan): Fact[] {
  if (attachment) {
    const { label, tokens, outline } = attachment;
    const earlier = outline.length - PREVIEWED_MESSAGES;
    const items = [
      ...(earlier > 0 ? [`(${earlier} more before these)`] : []),
      ...outline.slice(-PREVIEWED_MESSAGES),
    ];
    return outline.length > 0 ? [{ label: 'Attached', text: `${label}, ${aboutTokens(tokens)}`, items }] : [];
  }
  if (state.length > 0) return state.map(({ label, text }) => ({ label, text: shortened(text) }));
  return [
    ...fact('Stopped', recap.stopped),
    ...fact('Last request', recap.request),
    ...fact('Last reply', recap.reply),
  ];
}

export function planView(plan: Plan, home: string): PlanView {
  const { continuity, reason, masked, rememberedArgs, intent, obstacle } = plan;
  const worktree = plan.steps.find((step) => step.kind === 'new-worktree');
  return {
    verb: verbOf(plan),
    continuity,
    reason,
    warnings: plan.warnings.map(({ text }) => text),
    facts: [
      ...contentFacts(plan),
      ...fact(
        'New worktree',
        worktree &&
          `${withTilde(worktree.path, home)}, on branch ${worktree.branch}. It gets the uncommitted changes, but no ignored files.`,
      ),
      ...fact('Secrets', masked === null ? undefined : maskingReport(masked)),
      ...fact('With the arguments from last time', shellQuote(rememberedArgs)),
      ...fact('First prompt', intent.prompt),
    ],
    obstacle: obstacle && {
      choices: obstacle.choices,
      question:
        continuity === 'fresh' && obstacle.kind === 'unable' && reason !== obstacle.message
          ? `${reason} ${obstacle.message}`
          : obstacle.message,
      message: reason.includes(obstacle.message) ? undefined : obstacle.message,
    },
  };
}
