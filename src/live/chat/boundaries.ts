// The words around local history, for every app. Nothing here needs Node.
import type { ChatView, Gap } from './model.ts';

const REASONS: Readonly<Record<Gap['cause'], (agent: string) => string>> = {
  broken: (agent) => `The session's record is broken after these messages, so ${agent} cannot see them.`,
  // Some agents keep the newest turns beside the summary.
  compacted: (agent) =>
    `The session was compacted: ${agent} has only a summary of these messages, and perhaps the last few.`,
  'left-out': (agent) =>
    `Some or all of these messages did not fit in the handoff, so ${agent} was not given those.`,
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

/** What the agent will remember at the next message, where that is not simply the transcript. */
export function continuityAhead(view: ChatView): string | undefined {
  const { isGone, isNew, isFork, localCount, showsMessagePicker, agentLabel } = view;
  if (isGone) return `${agentLabel} no longer has this session. When you send, you choose how to go on.`;
  if (!isNew) return undefined;
  if (isFork) return `Your message starts a new session, and ${agentLabel} is given the conversation above.`;
  const knowledge = showsMessagePicker ? 'know only what you attach' : 'not know the messages above';
  return localCount > 0 ? `Your message starts a new session. ${agentLabel} will ${knowledge}.` : undefined;
}

/** Above a message that only Rethread's log has. */
export const UNRECORDED = 'Local history: the agent did not record this, and cannot see it.';

/** Which agent wrote the message at this index. */
export const speakerAt = ({ speakers, agentLabel }: ChatView, index: number): string =>
  speakers.find(({ end }) => index < end)?.label ?? agentLabel;
