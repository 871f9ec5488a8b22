import { RethreadError } from '../../base/errors.ts';

const DAYS = { d: 1, w: 7 };

/** The start of a local day: `2026-02-10`, `2026-02`, `today`, `yesterday`, or `7d`, `2w`, `3m`, `1y` ago. */
export function startOfDay(filter: string, value: string, now: Date): number {
  const [year, month, day] = [now.getFullYear(), now.getMonth(), now.getDate()];
  const relative = { today: '0d', yesterday: '1d' }[value.toLowerCase()] ?? value;
  const [, count, unit] = /^(\d{1,4})([dwmy])$/.exec(relative) ?? [];
  if (unit === 'd' || unit === 'w') return new Date(year, month, day - Number(count) * DAYS[unit]).getTime();
  if (unit) {
    const then = month - Number(count) * (unit === 'y' ? 12 : 1);
    const lastDay = new Date(year, then + 1, 0).getDate();
    return new Date(year, then, Math.min(day, lastDay)).getTime();
  }

  const [, y, m = '1', d = '1'] = /^(\d{4})(?:[-/](\d\d?)(?:[-/](\d\d?))?)?$/.exec(value) ?? [];
  const date = new Date(Number(y), Number(m) - 1, Number(d));
  if (date.getMonth() === Number(m) - 1 && date.getDate() === Number(d)) return date.getTime();
  throw new RethreadError(
    'usage',
    `${filter}:${value} is not a date. Use 2026-02-10, today, yesterday, 7d, 2w, 3m or 1y.`,
  );
}
