// What statistics consist of, and how every app words them.
import { shortBytes, shortCount, withCommas } from '../../session/labels.ts';
import { allTokens, type Tokens } from '../../session/model.ts';

export interface Figures {
  /** Without subagents. */
  readonly sessions: number;
  readonly subagents: number;
  readonly tokens: Tokens;
  /** Of the originals that Rethread keeps. */
  readonly bytes: number;
  /** In US dollars at list prices, of the tokens that have a price. */
  readonly cost: number;
  readonly unpricedTokens: number;
}

export type AgentFigures = Figures & { readonly agent: string };

/** Sessions that name no folder have no root. */
export type ProjectFigures = Figures & { readonly root: string | null; readonly name: string };

/** A session counts on each day that it was active, and its bytes on the last of them. */
export type DayFigures = Figures & { readonly day: string; readonly agents: readonly AgentFigures[] };

export interface Stats {
  /** The first day that counts, if one was given. Days are local, as `2026-02-10`. */
  readonly after: string | null;
  /** The first day that does not count, if one was given. */
  readonly before: string | null;
  readonly today: string;
  readonly total: Figures;
  /** Most tokens first. */
  readonly agents: readonly AgentFigures[];
  readonly projects: readonly ProjectFigures[];
  /** Costliest first. */
  readonly models: readonly (Figures & { readonly model: string })[];
  /** Costliest first, each with its subagents. */
  readonly sessions: readonly (Figures & {
    readonly ref: string;
    readonly agent: string;
    readonly title: string;
  })[];
  /** Only those with activity, earliest first. */
  readonly days: readonly DayFigures[];
  /** A week is named by its Monday, and a month as `2026-02`. */
  readonly weeks: readonly (Figures & { readonly week: string })[];
  readonly months: readonly (Figures & { readonly month: string })[];
  /** The search index, which is of every session whatever was asked for. */
  readonly indexBytes: number;
}

export interface Column {
  readonly label: string;
  readonly of: (figures: Figures) => number;
  readonly format: (value: number) => string;
}

function dollars(amount: number): string {
  if (amount > 0 && amount < 0.005) return '<$0.01';
  return `$${amount >= 1000 ? withCommas(Math.round(amount)) : amount.toFixed(2)}`;
}

export const MEASURES = {
  cost: { label: 'Cost', of: ({ cost }) => cost, format: dollars },
  sessions: { label: 'Sessions', of: ({ sessions }) => sessions, format: withCommas },
  tokens: { label: 'Tokens', of: allTokens, format: shortCount },
  disk: { label: 'Disk', of: ({ bytes }) => bytes, format: shortBytes },
} satisfies Record<string, Column>;

export const COLUMNS: readonly Column[] = [
  MEASURES.sessions,
  { label: 'Input', of: ({ tokens }) => tokens.input, format: shortCount },
  { label: 'Output', of: ({ tokens }) => tokens.output, format: shortCount },
  { label: 'Cache', of: ({ tokens }) => tokens.cacheRead + tokens.cacheWrite, format: shortCount },
  MEASURES.tokens,
  MEASURES.disk,
  MEASURES.cost,
];

/** A cost that leaves out unpriced tokens ends in `+`. */
export function cellOf(column: Column, figures: Figures): string {
  const value = column.of(figures);
  if (column === MEASURES.cost && figures.unpricedTokens > 0)
    return value === 0 ? 'unpriced' : `${dollars(value)}+`;
  return value === 0 ? '–' : column.format(value);
}

/** What every app says beside a cost. */
export function costCaveat({ models }: Stats): string {
  const unpriced = models.filter(({ unpricedTokens }) => unpricedTokens > 0).map(({ model }) => model);
  const named = `${unpriced.slice(0, 3).join(', ')}${unpriced.length > 3 ? ` and ${unpriced.length - 3} more` : ''}`;
  const missing =
    unpriced.length > 0
      ? ` It leaves out ${named}, for which "prices" in the settings can give a price.`
      : '';
  return `Cost is at list prices for the API. A subscription is not billed this way.${missing}`;
}
