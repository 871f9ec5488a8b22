import { median, percentile } from './timing.ts';

const TOOLS = ['Rethread', 'fast-resume', 'agentsview'] as const;

export type Tool = (typeof TOOLS)[number];

/** By the heading of their column. */
type Figures = Readonly<Record<string, string>>;

export type Row = readonly [measure: string, figures: Figures];

export const ours = (measure: string, figure: string): Row => [measure, { Rethread: figure }];

export const duration = (ms: number): string =>
  ms >= 1000 ? `${(ms / 1000).toFixed(2)} s` : `${ms.toFixed(Math.abs(ms) < 10 ? 1 : 0)} ms`;

export const medianTime = (times: readonly number[]): string => duration(median(times));

export const spread = (times: readonly number[]): string =>
  `${medianTime(times)} / ${duration(percentile(times, 0.95))}`;

export const megabytes = (bytes: number): string => `${(bytes / 1e6).toFixed(bytes < 1e7 ? 1 : 0)} MB`;

export const percent = (share: number, digits = 0): string => `${(share * 100).toFixed(digits)}%`;

export const outOf = (count: number, total: number): string => `${count} of ${total}`;

const line = (cells: readonly string[]) => `| ${cells.join(' | ')} |`;

export function table(rows: readonly Row[]): string {
  const used = new Set(rows.flatMap(([, figures]) => Object.keys(figures)));
  const columns = [...new Set([...TOOLS.filter((tool) => used.has(tool)), ...used])];
  return [
    line(['', ...columns]),
    line(['---', ...columns.map(() => '--:')]),
    ...rows.map(([measure, figures]) => line([measure, ...columns.map((column) => figures[column] ?? '')])),
  ].join('\n');
}
