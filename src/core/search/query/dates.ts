import { RethreadError } from '../../base/errors.ts';

const DAYS = { d: 1, w: 7 };
const WEEKDAYS = ['sunday', 'monday', 'tuesday', 'wednesday', 'thursday', 'friday', 'saturday'];
const HOUR_MS = 3_600_000;

/**
 * The start of a local day: `2026-02-10`, `2026-02`, `today`, `yesterday`, the latest `monday` or `mon`, or `7d`, `2w`,
 * `3m`, `1y` ago. `2h` is that very moment two hours ago.
 */
export function startOfDay(filter: string, value: string, now: Date): number {
  const [year, month, day] = [now.getFullYear(), now.getMonth(), now.getDate()];
  const word = value.toLowerCase();
  if (/^\d{1,4}h$/.test(word)) return now.getTime() - parseInt(word, 10) * HOUR_MS;
  const weekday = word.length < 3 ? -1 : WEEKDAYS.findIndex((name) => name.startsWith(word));
  const named = weekday < 0 ? ['today', 'yesterday'].indexOf(word) : (now.getDay() - weekday + 7) % 7;
  const relative = named < 0 ? word : `${named}d`;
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
    `${filter && `${filter}:`}${value} is not a date. Use 2026-02-10, today, yesterday, monday, 2h, 7d, 2w, 3m or 1y.`,
  );
}

/** The day, month or year that a date names. A length of time, such as `7d`, runs on to the present. */
export function periodNamed(value: string, now: Date): { after: number; before: number } {
  const after = startOfDay('', value, now);
  if (/^\d+[a-z]$/i.test(value)) return { after, before: Infinity };
  const end = new Date(after);
  if (/^\d{4}$/.test(value)) return { after, before: end.setFullYear(end.getFullYear() + 1) };
  if (/^\d{4}[-/]\d\d?$/.test(value)) return { after, before: end.setMonth(end.getMonth() + 1) };
  return { after, before: end.setHours(24, 0, 0, 0) };
}

/** `2026-02-10`. */
export function localDay(time: number): string {
  const date = new Date(time);
  const padded = (part: number, width = 2) => String(part).padStart(width, '0');
  return `${padded(date.getFullYear(), 4)}-${padded(date.getMonth() + 1)}-${padded(date.getDate())}`;
}
