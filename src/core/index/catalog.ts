import { RethreadError } from '../base/errors.ts';
import type { Library } from '../library/library.ts';
import type { Marks } from '../library/marks.ts';
import type { Relocations } from '../library/projects.ts';
import { projectNamer } from '../project/names.ts';
import type { ContinuationLink, Session } from '../session/model.ts';
import { idOfRef } from '../session/refs.ts';
import type { Listings } from './listing-table.ts';
import type { SearchIndex } from './search-index.ts';
import { type SessionColumns, stateOf, type SessionRow } from './session-rows.ts';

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

/** The items that a ref or an id names, or else those that it is the start of. */
export function matchRefs<T>(items: readonly T[], text: string, refOf: (item: T) => string): T[] {
  const whole = items.filter((item) => refOf(item) === text || idOfRef(refOf(item)) === text);
  if (whole.length > 0 || !text) return whole;
  return items.filter((item) => (text.includes(':') ? refOf(item) : idOfRef(refOf(item))).startsWith(text));
}

/** Whether they change what the columns have of a session. */
const affectColumns = ({
  title,
  favorite,
  archived,
  deleted,
  relation,
  unusedThrough,
  supersededAt,
}: Marks) =>
  (supersededAt ?? title ?? favorite ?? archived ?? deleted ?? relation ?? unusedThrough) !== undefined;

/** Why a session is not listed. A fork that was never used counts as deleted. */
type Omission = 'deleted' | 'hidden' | 'evicted';

/**
 * The sessions of one state of the index, with the user's marks applied. Their order is read at once, and a row when
 * it is first asked for. So until `load` has been called, it must be used within a snapshot of that state.
 */
export class Catalog {
  readonly #storage: Storage;
  readonly #marks: ReadonlyMap<string, Marks>;
  /** All that the rows depend on, besides their sources. */
  readonly #basis: string;
  readonly #turn: number;
  readonly #relocations: Relocations;
  readonly #aliases: ReadonlyMap<string, string>;
  readonly #evictedRefs: ReadonlySet<string>;
  /** Absent while nothing is excluded. */
  readonly #excludedRefs?: ReadonlySet<string>;
  /** By source, the rows that have been read, and why some of them are not listed. */
  readonly #read: Map<number, SessionRow>;
  readonly #omitted: Map<number, Omission>;
  readonly #machines = new Map<string, string | null>();
  #isLoaded = false;
  #rows?: readonly SessionRow[];
  #columns?: SessionColumns;
  #children?: Map<string | null, SessionRow[]>;
  #projectNamer?: (folder: string | null) => string;

  /** It takes over the rows of a `previous` one that have not changed. */
  constructor(storage: Storage, previous?: Catalog) {
    const { listings, db } = storage.index;
    const { exclude } = storage.config.settings;
    this.#storage = storage;
    this.#marks = storage.library.marks.all();
    this.#relocations = storage.library.projects.relocations();
    this.#aliases = storage.library.aliases.all();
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
      this.#aliases.size,
      [...this.#marks],
    ]);
    this.#turn = listings.turn();
    const known = previous && previous.#basis === this.#basis && previous.#isLoaded ? previous : undefined;
    this.#read = new Map(known && known.#read);
    this.#omitted = new Map(known && known.#omitted);
    if (known) {
      const changed = listings.changedAfter(known.#turn);
      for (const source of changed) for (const map of [this.#read, this.#omitted]) map.delete(source);
      this.#take(listings.withIds(changed));
      this.#isLoaded = true;
    } else if (excluded) this.load();
    // The index does not know what the user has said of these, so their rows are needed for the columns.
    else
      this.#take(
        listings.withRefs([
          ...evicted,
          ...[...this.#marks].flatMap(([ref, marks]) => (affectColumns(marks) ? ref : [])),
        ]),
      );
  }

  /** Makes rows of listings, and returns those that are listed. */
  #take(listings: Listings): SessionRow[] {
    const [storage, excludedRefs] = [this.#storage, this.#excludedRefs];
    const otherFolders = excludedRefs && storage.index.sources.otherFolders();
    const rows = listings.source.map((source, at) => {
      const known = this.#read.get(source);
      if (known) return known;
      const ref = listings.ref[at]!;
      const marks = this.#marks.get(ref) ?? NO_MARKS;
      const cwd = marks.cwd ?? listings.cwd[at] ?? null;
      const parent = marks.parent ?? listings.parent[at] ?? null;
      const row: SessionRow = {
        source,
        ref,
        agent: listings.agent[at]!,
        title: marks.title ?? listings.title[at]!,
        cwd: cwd && this.#relocations.locate(cwd, ref),
        branch: listings.branch[at] ?? null,
        createdAt: listings.createdAt[at]!,
        updatedAt: listings.updatedAt[at]!,
        parent: parent && (this.#aliases.get(parent) ?? parent),
        relation: marks.relation ?? listings.relation[at] ?? null,
        scripted: listings.scripted[at] === 1,
        archived:
          marks.archived ?? (listings.archived[at] === 1 || marks.supersededAt === listings.updatedAt[at]),
        favorite: marks.favorite ?? false,
        gone: listings.gone[at] === 1,
      };
      const isHidden =
        excludedRefs &&
        (excludedRefs.has(ref) ||
          [listings.cwd[at], row.cwd, ...(otherFolders?.get(source) ?? [])].some((folder) =>
            storage.isExcluded(folder),
          ));
      const isUnusedFork = row.updatedAt <= (marks.unusedThrough ?? -Infinity);
      const omission =
        marks.deleted || isUnusedFork
          ? 'deleted'
          : isHidden
            ? 'hidden'
            : this.#evictedRefs.has(ref) && 'evicted';
      if (omission) this.#omitted.set(source, omission);
      this.#read.set(source, row);
      return row;
    });
    if (excludedRefs) this.#hideSubagents(excludedRefs);
    return rows.filter(({ source }) => !this.#omitted.has(source));
  }

  /** Those of excluded sessions, at any depth. */
  #hideSubagents(excludedRefs: ReadonlySet<string>): void {
    const parents = new Set<string | null>([
      ...excludedRefs,
      ...this.#omittedAs('hidden').map(({ ref }) => ref),
    ]);
    const subagents = [...this.#read.values()].filter(({ relation }) => relation === 'subagent');
    const isChild = ({ source, parent }: SessionRow) => parents.has(parent) && !this.#omitted.has(source);
    for (let children; (children = subagents.filter(isChild)).length > 0;) {
      for (const { source, ref } of children) {
        this.#omitted.set(source, 'hidden');
        parents.add(ref);
      }
    }
  }

  #omittedAs(wanted: Omission): SessionRow[] {
    return [...this.#omitted].flatMap(([source, omission]) =>
      omission === wanted ? this.#read.get(source)! : [],
    );
  }

  /** Reads every row, after which it can be used outside the snapshot. */
  load(): this {
    if (!this.#isLoaded) this.#take(this.#storage.index.listings.all());
    this.#isLoaded = true;
    this.#rows ??= this.rowsOf(this.columns.sources);
    return this;
  }

  /** Of sources that are listed. */
  rowsOf(sources: readonly number[]): SessionRow[] {
    const unread = sources.filter((source) => !this.#read.has(source));
    if (unread.length > 0) this.#take(this.#storage.index.listings.withIds(unread));
    return sources.map((source) => this.#read.get(source)!);
  }

  /** Latest activity first. */
  get rows(): readonly SessionRow[] {
    return this.load().#rows!;
  }

  /** In excluded folders, but kept from before. */
  get hidden(): readonly SessionRow[] {
    return this.#omittedAs('hidden');
  }

  /** Beyond `session.maxSessions`, but not yet dropped. */
  get evicted(): readonly SessionRow[] {
    return this.#omittedAs('evicted');
  }

  /** The same sessions as `rows`, without reading a row for each. */
  get columns(): SessionColumns {
    if (this.#columns) return this.#columns;
    const { listings } = this.#storage.index;
    const order = listings.order();
    const isListed = (_: number, at: number) => !this.#omitted.has(order.sources[at]!);
    const listed = (column: number[]) => (this.#omitted.size > 0 ? column.filter(isListed) : column);
    const [sources, states] = [listed(order.sources), listed(order.states)];
    if (this.#marks.size > 0) {
      sources.forEach((source, at) => {
        const row = this.#read.get(source);
        if (row) states[at] = stateOf(row);
      });
    }
    return (this.#columns = {
      sources,
      states,
      updatedAt: listed(order.updatedAt),
      hasAllTitles: () => this.#isLoaded,
      titles: (stem) => {
        const [ids, titles] = this.#isLoaded ? [[], []] : listings.titles(stem);
        const isUnread = (_: unknown, at: number) => !this.#read.has(ids[at]!);
        const rows = [...this.#read.values()].filter(({ source }) => !this.#omitted.has(source));
        return [
          ids.filter(isUnread).concat(rows.map(({ source }) => source)),
          titles.filter(isUnread).concat(rows.map(({ title }) => title)),
        ];
      },
      row: (at) => this.rowsOf([sources[at]!])[0]!,
      placeOf: (ref) => sources.indexOf(this.find(ref)?.source ?? 0),
    });
  }

  #childrenOf({ ref }: SessionRow): SessionRow[] {
    if (!this.#children) {
      this.#children = new Map();
      for (const row of [...this.rows, ...this.hidden, ...this.evicted]) {
        if (!this.#children.get(row.parent)?.push(row)) this.#children.set(row.parent, [row]);
      }
    }
    return this.#children.get(ref) ?? [];
  }

  /** A session, then its subagents and theirs, hidden and evicted ones too. They are kept, exported and removed together. */
  familyOf(row: SessionRow): SessionRow[] {
    const family = new Set([row]);
    for (const member of family)
      for (const child of this.#childrenOf(member)) if (child.relation === 'subagent') family.add(child);
    return [...family];
  }

  /** Handoffs too. */
  forksOf(row: SessionRow): SessionRow[] {
    return this.#childrenOf(row).filter(({ relation }) => relation !== 'subagent');
  }

  get projectNamer(): (folder: string | null) => string {
    return (this.#projectNamer ??= projectNamer(
      [
        ...this.#storage.index.listings.folders(),
        ...[...this.#marks.values()].flatMap(({ cwd }) => cwd ?? []),
      ].map((folder) => this.#relocations.locate(folder)),
    ));
  }

  find(given: string): SessionRow | undefined {
    const ref = this.#aliases.get(given) ?? given;
    const rows = this.#isLoaded ? this.rows : this.#take(this.#storage.index.listings.withRefs([ref]));
    return rows.find((row) => row.ref === ref);
  }

  /** Those of these sessions that are listed, latest activity first. */
  among(refs: readonly string[]): SessionRow[] {
    return this.#take(this.#storage.index.listings.withRefs(refs)).sort((a, b) => b.updatedAt - a.updatedAt);
  }

  /** The session that this one carries on from, then those that carry on from it. */
  continuationLinks({ ref, agent, id, parent, relation }: Session): ContinuationLink[] {
    const earlier = relation === 'continuation' && parent ? this.find(parent) : undefined;
    const later = this.#take(this.#storage.index.listings.continuationsOf(agent, id)).sort(
      (a, b) => b.updatedAt - a.updatedAt,
    );
    const { supersededBy } = this.#marks.get(ref) ?? NO_MARKS;
    const successor = supersededBy && this.find(supersededBy);
    if (successor) later.unshift(successor);
    return [
      ...(earlier ? [{ direction: 'continues' as const, ref: earlier.ref, title: earlier.title }] : []),
      ...later
        .filter((row) => row.parent === ref)
        .map((row) => ({ direction: 'continued-in' as const, ref: row.ref, title: row.title })),
    ];
  }

  /** Takes a ref, an id, or a unique start of either. */
  resolve(typed: string, among?: readonly SessionRow[]): SessionRow {
    const [, text = typed] =
      [...this.#aliases].find(([former]) => [former, idOfRef(former)].includes(typed)) ?? [];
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

  /** The name of a device, unless it is this one. */
  machineOf(device: string | undefined): string | null {
    if (device === undefined) return null;
    const { library } = this.#storage;
    if (!this.#machines.has(device))
      this.#machines.set(device, device === library.device.id ? null : library.nameOfDevice(device));
    return this.#machines.get(device) ?? null;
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
      machine: this.machineOf(origin?.store.device),
    };
  }
}
