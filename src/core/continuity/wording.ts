// What the planner, the chat and the terminals say alike.
import type { Obstacle, Plan } from './plan.ts';

export const CARRY_ON_IN_NEW_SESSION = 'Carry on in a new session that is given the conversation';

/** Where there is no way at all, the plan's reason says more than its obstacle. */
export const causeOf = ({ reason }: Plan, { kind, message }: Obstacle): string =>
  kind === 'unable' ? reason : message;
