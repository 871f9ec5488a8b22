import { messageOf } from '../../src/core/base/errors.ts';
import { median, percentile } from './timing.ts';

const TOOLS = ['Rethread', 'fast-resume', 'agentsview'] as const;

export type Tool = (typeof TOOLS)[number];

/** By the heading of their column. */
type Figures = Readonly<Record<string, string>>;

export type Row = readonly [measure: string, figures: Figures];

const MARK = 'Mark';

export const ours = (measure: string, figure: string, more?: Figures): Row => [
  measure,
  { Rethread: figure, ...more },
];

/** A figure's limit, and whether it keeps to it. */
export const mark = (limit: string, isMet: boolean): Figures => ({
  [MARK]: `${limit}: ${isMet ? 'met' : '**missed**'}`,
});

/** The rows of each part in turn. It fails only when all have run. */
export async function* despiteFailures(parts: Iterable<AsyncIterable<Row>>): AsyncIterable<Row> {
  const faults: string[] = [];
  for (const part of parts) {
    try {
      yield* part;
    } catch (error) {
      faults.push(messageOf(error));
    }
  }
  if (faults.length > 0) throw new Error(faults.join('\n'));
}

export const duration = (ms: number): string =>
  ms >= 1000 ? `${(ms / 1000).toFixed(2)} s` : `${ms.toFixed(Math.abs(ms) < 10 ? 1 : 0)} ms`;

export const medianTime = (times: readonly number[]): string => duration(median(times));

export const spread = (times: readonly number[]): string =>
  `${medianTime(times)} / ${duration(percentile(times, 0.95))}`;

export const megabytes = (bytes: number): string => `${(bytes / 1e6).toFixed(bytes < 1e7 ? 1 : 0)} MB`;

export const percent = (share: number, digits = 0): string => `${(share * 100).toFixed(digits)}%`;

export const outOf = (count: number, total: number): string => `${count} of ${total}`;

const line = (cells: readonly string[]) => `| ${cells.join(' | ')} |`;

/** Rows of one name become one line. */
export function table(rows: readonly Row[]): string {
  const merged = new Map<string, Figures>();
  for (const [measure, figures] of rows) merged.set(measure, { ...merged.get(measure), ...figures });
  const used = new Set(rows.flatMap(([, figures]) => Object.keys(figures)));
  const last = used.delete(MARK) ? [MARK] : [];
  const columns = [...new Set([...TOOLS.filter((tool) => used.has(tool)), ...used]), ...last];
  return [
    line(['', ...columns]),
    line(['---', ...columns.map(() => '--:')]),
    ...[...merged].map(([measure, figures]) =>
      line([measure, ...columns.map((column) => figures[column] ?? '')]),
    ),
  ].join('\n');
}
