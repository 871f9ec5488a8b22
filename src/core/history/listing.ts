// The list of sessions, as the picker, the workbench and the editor all show it.
import { RethreadError } from '../base/errors.ts';
import type { SessionRow } from '../index/session-rows.ts';
import type { Term } from '../search/query/term.ts';
import { approximationNote } from '../session/labels.ts';
import type { Session } from '../session/model.ts';
import type { Status } from '../session/state.ts';
import type { History, Hit, ListOptions, SearchOptions } from './history.ts';

/** `together`, for an app with a single list, is the favorites and then the rest of `recent`. */
export const SHELVES = ['together', 'recent', 'favorites', 'archived'] as const;

export type Shelf = (typeof SHELVES)[number];

export interface ListingRequest {
  readonly query: string;
  readonly shelf: Shelf;
  readonly limit: number;
  /** What relative paths in the query start from. */
  readonly cwd: string;
  readonly within?: string;
}

export type Row = (Session | Hit) & Status & { readonly project: string };

export interface Listing {
  readonly rows: readonly Row[];
  readonly hasMore: boolean;
  /** What to highlight. Rows have snippets only if there are any. */
  readonly terms: readonly Term[];
  /** How many rows come first as waiting for the user, and then as favorites. None in a search, which ranks them all. */
  readonly waiting: number;
  readonly favorites: number;
  /** Unknown for a search, which stops at its limit. */
  readonly total?: number;
  /** That the matches are approximate, or what is wrong with the query. */
  readonly note?: string;
}

export const EMPTY_LISTING: Listing = { rows: [], hasMore: false, terms: [], waiting: 0, favorites: 0 };

const isArchived = (row: SessionRow) => row.archived;

/** A favorite stays among the favorites when it is archived or a subagent. */
const FAVORITES = { all: true, favorite: true };
const SECTIONS = {
  together: [FAVORITES, { favorite: false }],
  recent: [{}],
  favorites: [FAVORITES],
  archived: [{ all: true, where: isArchived }],
};
const SEARCHED: Partial<Record<Shelf, (row: SessionRow) => boolean>> = {
  favorites: (row) => row.favorite,
  archived: isArchived,
};

export function withStates<T extends Session>(history: History, sessions: readonly T[]): (T & Status)[] {
  const statuses = history.states.of(sessions.map(({ ref }) => ref));
  return sessions.map((session, at) => Object.assign(session, statuses[at]!));
}

/** The sessions of some lists, one list after another, but with those that wait for the user before them all. */
export function waitingFirst(history: History, lists: readonly ListOptions[], limit: number) {
  const refs = history.states.refsIn('waiting');
  const waiting = lists.map((list) => (refs.length > 0 ? history.list({ ...list, refs }) : []));
  const sessions = waiting.flat();
  for (const [at, list] of lists.entries()) {
    const room = Math.max(0, limit - sessions.length) + waiting[at]!.length;
    for (const session of history.list({ ...list, limit: room }))
      if (!refs.includes(session.ref)) sessions.push(session);
  }
  return { sessions: sessions.slice(0, limit), waitingCounts: waiting.map(({ length }) => length) };
}

export function rowsOf(history: History, sessions: readonly (Session | Hit)[]): Row[] {
  const nameOf = history.projectNamer();
  return withStates(history, sessions).map((session) =>
    Object.assign(session, { project: nameOf(session.cwd) }),
  );
}

const sum = (counts: readonly number[]) => counts.reduce((all, count) => all + count, 0);

function listed(history: History, { shelf, limit, within }: ListingRequest): Listing {
  const lists = SECTIONS[shelf].map((section) => ({ ...section, within }));
  const { sessions, waitingCounts } = waitingFirst(history, lists, limit);
  const counts = lists.map((list) => history.count(list));
  const [total, waiting] = [sum(counts), sum(waitingCounts)];
  const favorites = shelf === 'together' ? counts[0]! - waitingCounts[0]! : 0;
  return { rows: rowsOf(history, sessions), hasMore: total > limit, terms: [], waiting, favorites, total };
}

export function searched(
  history: History,
  request: ListingRequest,
  signal?: SearchOptions['signal'],
): Listing {
  const { query, shelf, limit, cwd, within } = request;
  const found = history.search(query, { cwd, within, signal, limit: limit + 1, where: SEARCHED[shelf] });
  const { sessions, terms } = found;
  const rows = rowsOf(history, sessions.slice(0, limit));
  return {
    rows,
    hasMore: sessions.length > limit,
    terms,
    waiting: 0,
    favorites: 0,
    note: approximationNote(found) ?? undefined,
  };
}

/** A query that is not valid yet keeps the `previous` rows, and gets a note. */
export function listingOf(history: History, request: ListingRequest, previous = EMPTY_LISTING): Listing {
  if (!request.query.trim()) return listed(history, request);
  try {
    return searched(history, request);
  } catch (error) {
    if (!(error instanceof RethreadError && error.code === 'usage')) throw error;
    const rows = previous.rows.filter(({ ref }) => history.catalog.find(ref));
    return { ...previous, rows, hasMore: false, note: error.message };
  }
}

/** What decides whether agent badges and the folder filter are worth showing. */
export function varietyOf({ catalog: { rows } }: History) {
  const [first] = rows;
  const folder = rows.find(({ cwd }) => cwd !== null)?.cwd;
  return {
    isEmpty: first === undefined,
    hasSeveralAgents: rows.some(({ agent }) => agent !== first?.agent),
    hasSeveralFolders: rows.some(({ cwd }) => cwd !== null && cwd !== folder),
  };
}
