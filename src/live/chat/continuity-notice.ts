import type { Plan } from '../../core/continuity/plan.ts';
import { maskingReport } from '../../core/session/secrets/tally.ts';

interface Start {
  /** It is a new session, under messages of another. */
  readonly isReset: boolean;
  readonly hasAttached: boolean;
  /** Of a resume, or of a fork that the agent did not make itself. */
  readonly plan?: Plan;
}

/** For the first reply, where the agent knows less than the tab shows. */
export function continuityNotice(label: string, { isReset, hasAttached, plan }: Start): string | undefined {
  if (isReset)
    return hasAttached
      ? `This is a new session: ${label} sees only the earlier messages that you attached.`
      : `This is a new session: ${label} cannot see the earlier messages.`;
  const lacks = plan?.warnings.filter(({ kind }) => kind === 'memory' || kind === 'left-out') ?? [];
  const given = plan?.relation ? [`This is a new session: ${label} was given the conversation as text.`] : [];
  const masking = typeof plan?.masked === 'number' ? [maskingReport(plan.masked)] : [];
  return [...given, ...lacks.map(({ text }) => text), ...masking].join(' ') || undefined;
}
