import type { DayFigures, Stats } from '../../../core/history/stats/figures.ts';

const DAY_MS = 86_400_000;
const MOST_BARS = 100;

export interface DayRange {
  readonly first: string;
  readonly last: string;
}

/** A bar of the chart. */
interface Period extends DayRange {
  readonly days: readonly DayFigures[];
}

// Days arrive as names. Counting them in UTC keeps clock changes and the browser's zone out of it.
const numberOf = (day: string) => Date.parse(day) / DAY_MS;
const nameOf = (number: number) => new Date(number * DAY_MS).toISOString().slice(0, 10);

/** From the first day to the last or today, idle ones included: a day each, or as many weeks as it takes to fit. */
export function periodsOf({ after, before, today, days }: Stats): Period[] {
  const first = numberOf(after ?? days[0]?.day ?? today);
  const last = before
    ? numberOf(before) - 1
    : Math.max(numberOf(today), numberOf(days.at(-1)?.day ?? today) || 0);
  const span = last - first + 1;
  const length = span <= MOST_BARS ? 1 : 7 * Math.ceil(span / 7 / MOST_BARS);
  const byPeriod = Map.groupBy(days, ({ day }) => Math.floor((last - numberOf(day)) / length));
  return Array.from({ length: Math.ceil(span / length) }, (_, ago) => ({
    first: nameOf(Math.max(first, last - (ago + 1) * length + 1)),
    last: nameOf(last - ago * length),
    days: byPeriod.get(ago) ?? [],
  })).reverse();
}

export const dayAfter = (day: string): string => nameOf(numberOf(day) + 1);

const DATES = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeZone: 'UTC' });

export const datesLabel = (first: string, last = first): string =>
  DATES.formatRange(Date.parse(first), Date.parse(last));
