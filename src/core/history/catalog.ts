import { RethreadError } from '../base/errors.ts';
import type { Marks } from '../library/marks.ts';
import type { ListedSource } from '../search/index/source-table.ts';
import type { SessionRow } from '../search/query/filters.ts';
import type { Session } from '../session/model.ts';
import type { Storage } from './storage.ts';

const NO_MARKS: Marks = {};
const NO_TOKENS = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
const SUGGESTIONS = 5;

function rowOf([source, ref, agent, gone, listing]: ListedSource, marks: Marks): SessionRow {
  const [title, cwd, branch, createdAt, updatedAt, parentId, relation, scripted, archived] = listing;
  return {
    source,
    ref,
    agent,
    title: marks.title ?? title,
    cwd: marks.cwd ?? cwd,
    branch,
    createdAt,
    updatedAt,
    parent: marks.parent ?? (parentId && `${agent}:${parentId}`),
    relation: marks.relation ?? relation,
    scripted,
    archived: marks.archived ?? archived,
    favorite: marks.favorite ?? false,
    gone: gone === 1,
  };
}

const idOf = (ref: string) => ref.slice(ref.indexOf(':') + 1);

/** The items that a ref or an id names, or else those that it is the start of. */
export function matchRefs<T>(items: readonly T[], text: string, refOf: (item: T) => string): T[] {
  const whole = items.filter((item) => refOf(item) === text || idOf(refOf(item)) === text);
  if (whole.length > 0 || !text) return whole;
  return items.filter((item) => (text.includes(':') ? refOf(item) : idOf(refOf(item))).startsWith(text));
}

/** The sessions of one state of the index, with the user's marks applied. */
export class Catalog {
  /** Latest activity first. */
  readonly rows: readonly SessionRow[];
  /** In excluded folders, but kept from before. */
  readonly hidden: readonly SessionRow[];
  readonly #storage: Storage;

  constructor(storage: Storage) {
    const marks = storage.library.marks.all();
    const [rows, hidden]: [SessionRow[], SessionRow[]] = [[], []];
    for (const listed of storage.index.sources.listed()) {
      const own = marks.get(listed[1]) ?? NO_MARKS;
      const row = rowOf(listed, own);
      if (!own.deleted)
        (storage.isExcluded(listed[4][1]) || storage.isExcluded(own.cwd) ? hidden : rows).push(row);
    }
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
      id: summary?.facts.id ?? origin?.source.id ?? idOf(row.ref),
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
