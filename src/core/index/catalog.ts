import { RethreadError } from '../base/errors.ts';
import type { Library } from '../library/library.ts';
import type { Marks } from '../library/marks.ts';
import type { Relocations } from '../library/projects.ts';
import { projectNamer } from '../project/names.ts';
import type { ContinuationLink, Session } from '../session/model.ts';
import { idOfRef } from '../session/refs.ts';
import type { ListedSource } from './listing-table.ts';
import { type Roster, rosterOf, stateOf, type SessionRow } from './roster.ts';
import type { SearchIndex } from './search-index.ts';

/** What a catalog is read from. */
interface Storage {
  readonly index: SearchIndex;
  readonly library: Library;
  readonly config: { readonly settings: { readonly exclude: readonly string[] } };
  isExcluded(folder: string | null | undefined): boolean;
}

const NO_MARKS: Marks = {};
const NO_TOKENS = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
const SUGGESTIONS = 5;

/** By index, because destructuring an array is slow in code that is not yet compiled. */
function rowOf(listed: ListedSource, marks: Marks, relocations: Relocations): SessionRow {
  const listing = listed[4];
  const cwd = marks.cwd ?? listing[1];
  return {
    source: listed[0],
    ref: listed[1],
    agent: listed[2],
    title: marks.title ?? listing[0],
    cwd: cwd && relocations.locate(cwd, listed[1]),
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

/** Deleted, or a fork that was never used. */
const isUnlisted = (listed: ListedSource, { deleted, unusedThrough }: Marks) =>
  deleted === true || (unusedThrough !== undefined && listed[4][4] <= unusedThrough);

/** The items that a ref or an id names, or else those that it is the start of. */
export function matchRefs<T>(items: readonly T[], text: string, refOf: (item: T) => string): T[] {
  const whole = items.filter((item) => refOf(item) === text || idOfRef(refOf(item)) === text);
  if (whole.length > 0 || !text) return whole;
  return items.filter((item) => (text.includes(':') ? refOf(item) : idOfRef(refOf(item))).startsWith(text));
}

/** Whether they change what a roster has of a session. */
const affectRoster = ({ title, favorite, archived, deleted, relation }: Marks) =>
  (title ?? favorite ?? archived ?? deleted ?? relation) !== undefined;

interface Shelves {
  rows: SessionRow[];
  hidden: SessionRow[];
  evicted: SessionRow[];
}

const noRows = (): Shelves => ({ rows: [], hidden: [], evicted: [] });

/** Moves the subagents of excluded sessions, at any depth, to the hidden rows. */
function hideSubagents(shelves: Shelves, excludedRefs: ReadonlySet<string>): void {
  const parents = new Set<string | null>([...excludedRefs, ...shelves.hidden.map(({ ref }) => ref)]);
  const isChild = (row: SessionRow) => row.relation === 'subagent' && parents.has(row.parent);
  for (let children; (children = shelves.rows.filter(isChild)).length > 0;) {
    shelves.rows = shelves.rows.filter((row) => !isChild(row));
    shelves.hidden = shelves.hidden.concat(children);
    for (const { ref } of children) parents.add(ref);
  }
}

/**
 * The sessions of one state of the index, with the user's marks applied. Until it is loaded, it reads only what is
 * asked for, and must be used within a snapshot of that state.
 */
export class Catalog {
  readonly #storage: Storage;
  readonly #marks: ReadonlyMap<string, Marks>;
  /** All that the rows depend on, besides their sources. */
  readonly #basis: string;
  readonly #turn: number;
  readonly #relocations: Relocations;
  readonly #evictedRefs: ReadonlySet<string>;
  /** Absent while nothing is excluded. */
  readonly #excludedRefs?: ReadonlySet<string>;
  #loaded?: Shelves;
  #roster?: Roster;
  #projectNamer?: (folder: string | null) => string;

  /** If a `previous` one was loaded, this one is too, from the sources that have changed since. */
  constructor(storage: Storage, previous?: Catalog) {
    const { listings, db } = storage.index;
    const { exclude } = storage.config.settings;
    this.#storage = storage;
    this.#marks = storage.library.marks.all();
    this.#relocations = storage.library.projects.relocations();
    const evicted = storage.library.evictions.refs();
    const recorded = exclude.length > 0 ? [...storage.library.excluded.all()] : undefined;
    const excluded = recorded?.flatMap(([ref, folder]) => (storage.isExcluded(folder) ? ref : []));
    this.#evictedRefs = new Set(evicted);
    this.#excludedRefs = excluded && new Set(excluded);
    this.#basis = JSON.stringify([
      db.epoch,
      exclude,
      excluded,
      evicted,
      this.#relocations.key,
      [...this.#marks],
    ]);
    this.#turn = listings.turn();
    const known = previous && previous.#basis === this.#basis && previous.#loaded;
    if (known) {
      const changed = listings.changedAfter(previous.#turn);
      const stale = new Set(changed);
      const kept = (rows: readonly SessionRow[]) => rows.filter(({ source }) => !stale.has(source));
      this.#loaded = this.#sorted(listings.withIds(changed), {
        rows: kept(known.rows),
        hidden: kept(known.hidden),
        evicted: kept(known.evicted),
      });
    } else if (exclude.length > 0 || evicted.length > 0) this.load();
  }

  #sorted(listed: readonly ListedSource[], shelves = noRows()): Shelves {
    const [storage, excludedRefs] = [this.#storage, this.#excludedRefs];
    const otherFolders = excludedRefs && storage.index.sources.otherFolders();
    listed.forEach((one) => {
      const own = this.#marks.get(one[1]) ?? NO_MARKS;
      if (isUnlisted(one, own)) return;
      const row = rowOf(one, own, this.#relocations);
      const isHidden =
        excludedRefs &&
        (excludedRefs.has(one[1]) ||
          [one[4][1], row.cwd, ...(otherFolders?.get(one[0]) ?? [])].some((folder) =>
            storage.isExcluded(folder),
          ));
      const isEvicted = this.#evictedRefs.has(one[1]);
      (isHidden ? shelves.hidden : isEvicted ? shelves.evicted : shelves.rows).push(row);
    });
    if (excludedRefs) hideSubagents(shelves, excludedRefs);
    shelves.rows.sort((a, b) => b.updatedAt - a.updatedAt || (a.ref < b.ref ? -1 : 1));
    return shelves;
  }

  #all() {
    if (!this.#loaded) {
      this.#loaded = this.#sorted(this.#storage.index.listings.all());
      this.#roster = undefined;
    }
    return this.#loaded;
  }

  load(): this {
    this.#all();
    return this;
  }

  /** Latest activity first. */
  get rows(): readonly SessionRow[] {
    return this.#all().rows;
  }

  /** In excluded folders, but kept from before. */
  get hidden(): readonly SessionRow[] {
    return this.#all().hidden;
  }

  /** Beyond `session.maxSessions`, but not yet dropped. */
  get evicted(): readonly SessionRow[] {
    return this.#all().evicted;
  }

  /** The same sessions as `rows`, several times quicker to read. */
  get roster(): Roster {
    return (this.#roster ??= this.#loaded ? rosterOf(this.#loaded.rows) : this.#readRoster());
  }

  #readRoster(): Roster {
    const { listings } = this.#storage.index;
    const [sources, updatedAt, states] = listings.columns();
    /** By source. One that is deleted has an empty title. */
    const renamed = new Map<number, string>();
    const deleted = new Set<number>();
    const marked = [...this.#marks].flatMap(([ref, marks]) => (affectRoster(marks) ? ref : []));
    for (const listed of marked.length > 0 ? listings.withRefs(marked) : []) {
      const marks = this.#marks.get(listed[1]) ?? NO_MARKS;
      const at = sources.indexOf(listed[0]);
      states[at] = stateOf(rowOf(listed, marks, this.#relocations));
      const title = isUnlisted(listed, marks) ? '' : marks.title;
      if (title !== undefined) renamed.set(listed[0], title);
      if (isUnlisted(listed, marks)) deleted.add(at);
    }
    const shown = <T>(column: T[]) =>
      deleted.size > 0 ? column.filter((_, at) => !deleted.has(at)) : column;
    const roster: Roster = {
      sources: shown(sources),
      updatedAt: shown(updatedAt),
      states: shown(states),
      isLazy: true,
      titles: (stem) => {
        const [ids, titles] = listings.titles(stem);
        const kept =
          renamed.size > 0 ? titles.map((title, at) => (renamed.has(ids[at]!) ? '' : title)) : titles;
        return [ids.concat([...renamed.keys()]), kept.concat([...renamed.values()])];
      },
      row: (at) => this.#sorted(listings.withIds([roster.sources[at]!])).rows[0]!,
      placeOf: (ref) => roster.sources.indexOf(this.find(ref)?.source ?? 0),
    };
    return roster;
  }

  get projectNamer(): (folder: string | null) => string {
    return (this.#projectNamer ??= projectNamer(
      [
        ...this.#storage.index.listings.folders(),
        ...[...this.#marks.values()].flatMap(({ cwd }) => cwd ?? []),
      ].map((folder) => this.#relocations.locate(folder)),
    ));
  }

  find(ref: string): SessionRow | undefined {
    const { rows } = this.#loaded ?? this.#sorted(this.#storage.index.listings.withRefs([ref]));
    return rows.find((row) => row.ref === ref);
  }

  /** The session that this one carries on from, then those that carry on from it. */
  continuationLinks({ ref, agent, id, parent, relation }: Session): ContinuationLink[] {
    const earlier = relation === 'continuation' && parent ? this.find(parent) : undefined;
    const later = this.#sorted(this.#storage.index.listings.continuationsOf(agent, id)).rows;
    return [
      ...(earlier ? [{ direction: 'continues' as const, ref: earlier.ref, title: earlier.title }] : []),
      ...later
        .filter((row) => row.parent === ref)
        .map((row) => ({ direction: 'continued-in' as const, ref: row.ref, title: row.title })),
    ];
  }

  /** Takes a ref, an id, or a unique start of either. */
  resolve(text: string, among?: readonly SessionRow[]): SessionRow {
    const named = among ? undefined : this.find(text);
    const matches = named ? [named] : matchRefs(among ?? this.rows, text, ({ ref }) => ref);
    const [first, second] = matches;
    const [evicted] = first ? [] : matchRefs([...this.#evictedRefs], text, (ref) => ref);
    if (evicted)
      throw new RethreadError(
        'not-found',
        `${evicted} is beyond session.maxSessions. "rethread re-add ${evicted}" brings it back.`,
      );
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
