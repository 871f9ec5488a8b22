import type { Request } from '../../index/projections/usage.ts';

const DAY_MS = 86_400_000;
/** What a request's id has room for beside the time of day, within the whole numbers that a double holds. */
const MARKS = 2 ** 26;

/**
 * A fork whose parent is gone, and a history that parted from its copy, repeat requests of another session.
 * A repeat has the same time, input and key. Its output can be greater, if the first copy ended while the reply came in.
 */
export class Repeats {
  /** A map for each day, because one map cannot hold all the requests of a large history. */
  readonly #outputs = new Map<number, Map<number, number>>();

  /** Notes a request. If it is a repeat, gives the most output that it was seen with before. */
  earlierOutput({ time, key, tokens }: Request): number | undefined {
    if (time === undefined) return undefined;
    const day = Math.floor(time / DAY_MS);
    let outputs = this.#outputs.get(day);
    if (!outputs) this.#outputs.set(day, (outputs = new Map()));
    const mark = (((key ?? tokens.output * 8191) % MARKS) + tokens.input * 127 + tokens.cacheRead) % MARKS;
    const id = Math.round(time - day * DAY_MS) * MARKS + mark;
    const earlier = outputs.get(id);
    if (earlier === undefined || tokens.output > earlier) outputs.set(id, tokens.output);
    return earlier;
  }
}
