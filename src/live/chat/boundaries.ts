// The words around local history, for every app. Nothing here needs Node.
import type { ChatView, Gap } from './model.ts';

const REASONS: Readonly<Record<Gap['cause'], (agent: string) => string>> = {
  broken: (agent) => `The session's record is broken after these messages, so ${agent} cannot see them.`,
  // Some agents keep the newest turns beside the summary.
  compacted: (agent) =>
    `The session was compacted: ${agent} has only a summary of these messages, and perhaps the last few.`,
  'left-out': (agent) => `These messages did not fit in the handoff, so ${agent} was not given them.`,
};

/** Above the message at `index`: why local history starts there, or else the line that ends it. */
export function boundaryAt(view: ChatView, index: number): { reason?: string; ending?: string } {
  const { localCount, gaps, agentLabel } = view;
  if (index === 0 && localCount > 0)
    return { reason: `${agentLabel} cannot see these messages unless you attach them.` };
  const gap = gaps.find(({ start }) => start === index);
  if (gap) return { reason: REASONS[gap.cause](agentLabel) };
  if (index === localCount && localCount > 0)
    return { ending: `Local history ends. ${agentLabel} starts here.` };
  return gaps.some(({ end }) => end === index) ? { ending: 'Local history ends.' } : {};
}
