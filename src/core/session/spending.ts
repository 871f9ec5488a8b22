// When a session's tokens were used, in a form that can be added up over sessions.
import type { Tokens } from './model.ts';
import type { Outline, OutlineMessage } from './outline.ts';

/** Every time zone's day starts on one. */
export const QUARTER_HOUR = 15 * 60_000;

/**
 * The requests of one turn within one quarter hour. A copy of them in another session has the same time and
 * mark. The time is null where the agent records none, or only a total for the session.
 */
export type Spend = [
  time: number | null,
  mark: number,
  input: number,
  output: number,
  cacheRead: number,
  cacheWrite: number,
];

const quarterOf = (time: number | null) => time && Math.floor(time / QUARTER_HOUR);

const mixed = (hash: number, count: number) => Math.imul(hash ^ count, 0x01000193);

/** Leaves out the turns before `ownFrom`, which a fork inherited. */
export function spendingOf({ messages, usage }: Outline, ownFrom: number): Spend[] {
  const spending: Spend[] = [];
  let [next, time] = [0, null as number | null];
  let [turn, lastTurn]: (OutlineMessage | undefined)[] = [];
  for (const { position, input, output, cacheRead, cacheWrite } of usage.toSorted(
    (a, b) => a.position - b.position,
  )) {
    for (let message; (message = messages[next]) && message.position < position; next++) {
      time = message.time ?? time;
      if (message.isPrompt) turn = message;
    }
    // What stands before every message is the session's own total.
    if (next > 0 && position < ownFrom) continue;
    let spend = spending.at(-1);
    if (!spend || turn !== lastTurn || quarterOf(spend[0]) !== quarterOf(time)) {
      const mark = mixed(mixed(mixed(mixed(turn?.promptKey ?? 0, input), output), cacheRead), cacheWrite);
      spending.push((spend = [time, mark, 0, 0, 0, 0]));
      lastTurn = turn;
    }
    spend[2] += input;
    spend[3] += output;
    spend[4] += cacheRead;
    spend[5] += cacheWrite;
  }
  return spending;
}

export function tokensSpent(spending: readonly Spend[]): Tokens {
  const sum = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
  for (const spend of spending) addSpend(sum, spend);
  return sum;
}

export function addSpend(sum: Record<keyof Tokens, number>, spend: Spend): void {
  sum.input += spend[2];
  sum.output += spend[3];
  sum.cacheRead += spend[4];
  sum.cacheWrite += spend[5];
}
