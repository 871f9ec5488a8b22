import type { Relation } from '../session/model.ts';

/** A session as lists and searches see it, with the user's marks applied. */
export interface SessionRow {
  readonly source: number;
  readonly ref: string;
  readonly agent: string;
  readonly title: string;
  readonly cwd: string | null;
  readonly branch: string | null;
  readonly createdAt: number;
  readonly updatedAt: number;
  readonly parent: string | null;
  readonly relation: Relation | null;
  readonly scripted: boolean;
  readonly archived: boolean;
  readonly favorite: boolean;
  readonly gone: boolean;
}

/** The bits of `SessionColumns.states`. */
export const STATE = { subagent: 1, archived: 2, favorite: 4 } as const;

export const stateOf = ({ relation, archived, favorite }: SessionRow): number =>
  (relation === 'subagent' ? STATE.subagent : 0) |
  (archived ? STATE.archived : 0) |
  (favorite ? STATE.favorite : 0);

export type TitleColumns = readonly [sources: readonly number[], titles: readonly string[]];

/** Sessions, latest first, as columns. Ranking needs a little of every one, and the rows of only a few. */
export interface SessionColumns {
  readonly sources: readonly number[];
  readonly updatedAt: readonly number[];
  readonly states: readonly number[];
  hasAllTitles(): boolean;
  /** Unless it has them all at hand, it leaves out titles that cannot have the stem. */
  titles(stem: string): TitleColumns;
  row(at: number): SessionRow;
  /** -1 if it is not among them. */
  placeOf(ref: string): number;
}

export const columnsOf = (rows: readonly SessionRow[]): SessionColumns => ({
  sources: rows.map((row) => row.source),
  updatedAt: rows.map((row) => row.updatedAt),
  states: rows.map(stateOf),
  hasAllTitles: () => true,
  titles: () => [rows.map((row) => row.source), rows.map((row) => row.title)],
  row: (at) => rows[at]!,
  placeOf: (ref) => rows.findIndex((row) => row.ref === ref),
});
