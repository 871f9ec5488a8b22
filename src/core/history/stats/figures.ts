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
}

export type AgentFigures = Figures & { readonly agent: string };

/** Sessions that name no folder have no root. */
export type ProjectFigures = Figures & { readonly root: string | null; readonly name: string };

/** A session counts on each day that it was active, and its bytes on the last of them. */
export type DayFigures = Figures & { readonly day: string; readonly agents: readonly AgentFigures[] };

export interface Stats {
  /** The first day that counts, if one was given. Days are local, as `2026-02-10`. */
  readonly after: string | null;
  readonly today: string;
  readonly total: Figures;
  /** Most tokens first. */
  readonly agents: readonly AgentFigures[];
  readonly projects: readonly ProjectFigures[];
  /** Only those with activity, earliest first. */
  readonly days: readonly DayFigures[];
  /** The search index, which is of every session whatever was asked for. */
  readonly indexBytes: number;
}

export interface Column {
  readonly label: string;
  readonly of: (figures: Figures) => number;
  readonly format: (value: number) => string;
}

export const MEASURES = {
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
];

export const cellOf = ({ of, format }: Column, figures: Figures): string =>
  of(figures) === 0 ? '–' : format(of(figures));
