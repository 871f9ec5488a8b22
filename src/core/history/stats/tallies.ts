// The running sums behind each row of the statistics.
import type { SessionRow } from '../../index/session-rows.ts';
import { localDay } from '../../search/query/dates.ts';
import { allTokens, type Tokens } from '../../session/model.ts';
import type { Figures } from './figures.ts';

export const NO_TOKENS = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };

export class Tally implements Figures {
  sessions = 0;
  subagents = 0;
  readonly tokens = { ...NO_TOKENS };
  bytes = 0;
  cost = 0;
  unpricedTokens = 0;
  #lastCounted?: SessionRow;

  /** Sessions are taken one after another, so each counts once however often it is given. */
  count(row: SessionRow): void {
    if (row !== this.#lastCounted) this[row.relation === 'subagent' ? 'subagents' : 'sessions']++;
    this.#lastCounted = row;
  }

  spend(tokens: Tokens, cost: number | undefined): void {
    this.tokens.input += tokens.input;
    this.tokens.output += tokens.output;
    this.tokens.cacheRead += tokens.cacheRead;
    this.tokens.cacheWrite += tokens.cacheWrite;
    if (cost === undefined) this.unpricedTokens += allTokens({ tokens });
    else this.cost += cost;
  }

  get figures(): Figures {
    const { sessions, subagents, tokens, bytes, unpricedTokens } = this;
    return { sessions, subagents, tokens, bytes, cost: Math.round(this.cost * 1e6) / 1e6, unpricedTokens };
  }
}

export class Tallies<Key> extends Map<Key, Tally> {
  of(key: Key): Tally {
    if (!this.has(key)) this.set(key, new Tally());
    return this.get(key)!;
  }

  rows<Label>(label: (key: Key) => Label): (Label & Figures)[] {
    return Array.from(this, ([key, tally]) => ({ ...label(key), ...tally.figures }));
  }
}

/** The tallies of each local day, week and month. */
export class Calendar {
  readonly days = new Tallies<string>();
  readonly weeks = new Tallies<string>();
  readonly months = new Tallies<string>();
  readonly agentsByDay = new Map<string, Tallies<string>>();
  // Most times fall on the day of the one before.
  #last = { start: 0, end: 0, agent: '', tallies: [] as Tally[] };

  at(time: number, agent: string): readonly Tally[] {
    if (time >= this.#last.start && time < this.#last.end && agent === this.#last.agent)
      return this.#last.tallies;
    const date = new Date(time);
    const day = localDay(time);
    const monday = localDay(new Date(time).setDate(date.getDate() - ((date.getDay() + 6) % 7)));
    const agents = this.agentsByDay.get(day) ?? new Tallies<string>();
    this.agentsByDay.set(day, agents);
    const tallies = [
      this.days.of(day),
      this.weeks.of(monday),
      this.months.of(day.slice(0, -3)),
      agents.of(agent),
    ];
    this.#last = { start: date.setHours(0, 0, 0, 0), end: date.setHours(24, 0, 0, 0), agent, tallies };
    return tallies;
  }
}
