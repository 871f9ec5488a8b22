import { RethreadError } from '../base/errors.ts';
import type { Marks } from '../library/marks.ts';
import type { ListedSource } from '../search/index/source-table.ts';
import type { SessionRow } from '../search/query/filters.ts';
import type { Session } from '../session/model.ts';
import { idOfRef } from '../session/refs.ts';
import type { Storage } from './storage.ts';

const NO_MARKS: Marks = {};
const NO_TOKENS = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
const SUGGESTIONS = 5;

/** By index, because destructuring an array is slow in code that is not yet compiled. */
function rowOf(listed: ListedSource, marks: Marks): SessionRow {
  const listing = listed[4];
  return {
    source: listed[0],
    ref: listed[1],
    agent: listed[2],
    title: marks.title ?? listing[0],
    cwd: marks.cwd ?? listing[1],
    branch: listing[2],
    createdAt: listing[3],
    updatedAt: listing[4],
    parent: marks.parent ?? (listing[5] && `${listed[2]}:${listing[5]}`),
    relation: marks.relation ?? listing[6],
    scripted: listing[7],
    archived: marks.archived ?? listing[8],
    favorite: marks.favorite ?? false,
    gone: listed[3] === 1,
  };
}

/** The items that a ref or an id names, or else those that it is the start of. */
export function matchRefs<T>(items: readonly T[], text: string, refOf: (item: T) => string): T[] {
  const whole = items.filter((item) => refOf(item) === text || idOfRef(refOf(item)) === text);
  if (whole.length > 0 || !text) return whole;
  return items.filter((item) => (text.includes(':') ? refOf(item) : idOfRef(refOf(item))).startsWith(text));
}

/** The sessions of one state of the index, with the user's marks applied. */
export class Catalog {
  /** Latest activity first. */
  readonly rows: readonly SessionRow[];
  /** In excluded folders, but kept from before. */
  readonly hidden: readonly SessionRow[];
  readonly #storage: Storage;
  /** All that the rows depend on, besides their sources. */
  readonly #basis: string;
  readonly #turn: number;

  /** With a `previous` one, only the sources that have changed since are read. Call it within one snapshot of the index. */
  constructor(storage: Storage, previous?: Catalog) {
    const { sources, db } = storage.index;
    const { exclude } = storage.config.settings;
    const marks = storage.library.marks.all();
    this.#basis = JSON.stringify([db.epoch, exclude, [...marks]]);
    this.#turn = sources.listingTurn();
    const changed =
      previous && previous.#basis === this.#basis ? sources.relistedAfter(previous.#turn) : undefined;
    const stale = new Set(changed);
    const kept = (known: readonly SessionRow[] = []) =>
      changed ? known.filter(({ source }) => !stale.has(source)) : [];
    const [rows, hidden] = [kept(previous?.rows), kept(previous?.hidden)];
    sources.listed(changed).forEach((listed) => {
      const own = marks.get(listed[1]) ?? NO_MARKS;
      const isHidden =
        exclude.length > 0 && (storage.isExcluded(listed[4][1]) || storage.isExcluded(own.cwd));
      if (!own.deleted) (isHidden ? hidden : rows).push(rowOf(listed, own));
    });
    this.#storage = storage;
    this.rows = rows.sort((a, b) => b.updatedAt - a.updatedAt || (a.ref < b.ref ? -1 : 1));
    this.hidden = hidden;
  }

  find(ref: string): SessionRow | undefined {
    return this.rows.find((row) => row.ref === ref);
  }

  /** Takes a ref, an id, or a unique start of either. */
  resolve(text: string, among = this.rows): SessionRow {
    const matches = matchRefs(among, text, ({ ref }) => ref);
    const [first, second] = matches;
    if (!first)
      throw new RethreadError('not-found', `No session is "${text}". "rethread list --all" shows them all.`);
    if (!second) return first;
    const lines = matches.slice(0, SUGGESTIONS).map(({ ref, title }) => `  ${ref}  ${title}`);
    throw new RethreadError(
      'ambiguous',
      [`"${text}" could be any of ${matches.length} sessions:`, ...lines].join('\n'),
    );
  }

  session(row: SessionRow): Session {
    const { sources } = this.#storage.index;
    const summary = sources.summary(row.source);
    const origin = sources.origin(row.source);
    return {
      ref: row.ref,
      agent: row.agent,
      id: summary?.facts.id ?? origin?.source.id ?? idOfRef(row.ref),
      title: row.title,
      cwd: row.cwd,
      parent: row.parent,
      relation: row.relation,
      firstOwnPrompt: summary?.firstOwnPrompt ?? null,
      createdAt: new Date(row.createdAt).toISOString(),
      updatedAt: new Date(row.updatedAt).toISOString(),
      branch: row.branch,
      model: summary?.facts.model ?? null,
      messageCount: summary?.messageCount ?? 0,
      tokens: summary?.tokens ?? NO_TOKENS,
      profile: origin?.store.profile ?? row.agent,
      scripted: row.scripted,
      promptsOnly: summary?.facts.promptsOnly ?? false,
      favorite: row.favorite,
      archived: row.archived,
      sourceGone: row.gone,
    };
  }
}
