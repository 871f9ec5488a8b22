// What the planner, the chat and the terminals say alike.
import type { Intent, Obstacle, Plan } from './plan.ts';

export const CARRY_ON_IN_NEW_SESSION = 'Carry on in a new session that is given the conversation';

/** For "carry on where it stopped": the session's own agent resumes it, and any other is handed it. */
export const carryOnIntent = (
  ref: string,
  { profile, isOwn }: { profile: string; isOwn: boolean },
): Intent => ({
  ...(isOwn ? { action: 'resume' } : { action: 'fork', to: profile }),
  ref,
  prompt: 'Carry on where the work stopped. Check how things stand first, and do not redo what is done.',
});

/** Where there is no way at all, the plan's reason says more than its obstacle. */
export const causeOf = ({ reason }: Plan, { kind, message }: Obstacle): string =>
  kind === 'unable' ? reason : message;
