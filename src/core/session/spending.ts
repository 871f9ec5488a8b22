// When a session's tokens were used, in a form that can be added up over sessions.
import type { Tokens } from './model.ts';
import { HAS_PROMPT, HAS_TIME } from './stubs.ts';
import { NONE, type Tree, USAGE_SIZE } from './tree.ts';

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

/** By position, where in the tree's usage each is, plus one. */
function usageByPosition({ usage, entryCount }: Tree): Int32Array {
  const offsets = new Int32Array(entryCount);
  for (let at = 0; at < usage.length; at += USAGE_SIZE) offsets[usage[at]!] = at + 1;
  return offsets;
}

/** Leaves out the turns before `ownFrom`, which a fork inherited. */
export function spendingOf(tree: Tree, ownFrom: number): Spend[] {
  const { usage, flags, owners, times, messages } = tree;
  const offsets = usageByPosition(tree);
  const spending: Spend[] = [];
  let spend: Spend | undefined;
  let [timed, turn, lastTurn] = [NONE, NONE, NONE];
  for (let position = 0; position < offsets.length; position++) {
    if (owners[position] === position) {
      if (flags[position]! & HAS_TIME) timed = position;
      if (flags[position]! & HAS_PROMPT) turn = position;
    }
    const at = offsets[position]!;
    // What stands before every message is the session's own total.
    if (at === 0 || (position < ownFrom && position > (messages[0] ?? position))) continue;
    const time = timed === NONE ? null : times[timed]!;
    if (!spend || turn !== lastTurn || quarterOf(spend[0]) !== quarterOf(time)) {
      let mark = turn === NONE ? 0 : tree.promptKeyOf(turn);
      for (let field = 0; field < 4; field++) mark = mixed(mark, usage[at + field]!);
      spending.push((spend = [time, mark, 0, 0, 0, 0]));
      lastTurn = turn;
    }
    spend[2] += usage[at]!;
    spend[3] += usage[at + 1]!;
    spend[4] += usage[at + 2]!;
    spend[5] += usage[at + 3]!;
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
