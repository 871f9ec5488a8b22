import { agentNameOf, listProfiles, type Profile } from '../agents/profiles.ts';
import { RethreadError } from '../base/errors.ts';
import { type Caller, type Env, findPlaces, type Places } from '../base/places.ts';
import { loadSettings, type Settings } from '../base/settings.ts';
import { Catalog } from '../index/catalog.ts';
import type { IndexedChunk } from '../index/chunk-table.ts';
import { editedFiles } from '../index/projections/edits.ts';
import { type Request, requestsOf } from '../index/projections/usage.ts';
import { type SessionColumns, columnsOf, STATE, type SessionRow } from '../index/session-rows.ts';
import type { Origin, SourceRow, StoredSummary } from '../index/source-table.ts';
import { excludedFolderOf } from '../ingest/exclusion.ts';
import { readOnlyAccess } from '../ingest/read-only.ts';
import { Refresher } from '../ingest/refresher.ts';
import { settleLinked } from '../ingest/settle.ts';
import { SourceReader } from '../ingest/source-reader.ts';
import { Storage, type StorageConfig } from '../ingest/storage.ts';
import type { ChatLog } from '../library/chat-log.ts';
import type { LocalState } from '../library/local-state.ts';
import { followStorePath, isReadOnlyLibrary } from '../library/location.ts';
import type { MarkBook, Marks } from '../library/marks.ts';
import type { ProjectNotes } from '../library/notes.ts';
import type { Project } from '../project/identity.ts';
import { worktreeOf } from '../project/worktree.ts';
import { type FilterContext, filterOf } from '../search/query/filters.ts';
import type { Filter, Query } from '../search/query/parse.ts';
import type { Match } from '../search/rank/ranking.ts';
import type { Cancellation, Mask } from '../search/rank/texts.ts';
import type { Found } from '../search/search.ts';
import { Searcher } from '../search/searcher.ts';
import type { Entry } from '../session/entries.ts';
import type { FileUse, Session } from '../session/model.ts';
import type { SessionState } from '../session/state.ts';
import { type Blame, blame, type BlamedSession, type BlameOptions } from './blame/blame.ts';
import { blamedBy, blameMatch, inBlameOrder, shownBlameOf } from './blame/query.ts';
import type { BlameTarget } from './blame/target.ts';
import { machineTest, storeForMirror } from './machines.ts';
import { Projects, type ProjectSurvey } from './projects.ts';
import { States } from './states/states.ts';
import { Transcript, type TranscriptOptions } from './transcript.ts';

export interface Selection {
  readonly limit?: number;
  /** Only sessions of this worktree or plain folder. */
  readonly within?: string;
  /** Only these sessions. Unlike `where`, this reads no other. */
  readonly refs?: readonly string[];
  readonly where?: (row: SessionRow) => boolean;
}

export interface ListOptions extends Selection {
  /** With subagents and archived sessions. */
  readonly all?: boolean;
  /** Only favorites, or only the others. */
  readonly favorite?: boolean;
}

export interface SearchOptions extends Selection {
  /** What `--here`, `dir:.` and `file:./x` are relative to. */
  readonly cwd?: string;
  /** What this hides matches nothing. The hits' titles and snippets are still the caller's to mask. */
  readonly mask?: Mask;
  /** Every word is required, whole and as typed, and nothing is guessed. */
  readonly exact?: boolean;
  readonly signal?: Cancellation;
}

/** It has evidence if it answers a `commit:` or `blame:` filter. */
export type Hit = Session & Match & Partial<Pick<BlamedSession, 'evidence'>>;

export interface SearchResult extends Omit<Found, 'hits'> {
  readonly sessions: readonly Hit[];
}

/** Where a session is stored, and what the index knows of it. */
export interface Located {
  readonly session: Session;
  readonly source: SourceRow;
  readonly origin: Origin;
  readonly summary: StoredSummary;
}

const SEARCH_LIMIT = 20;
/** Processes are looked at again after this, so that most keys in a search field do not wait for it. */
const STATES_KEPT_MS = 3000;

const withLibraryIn = (storePath: string, settings: Settings): Settings => ({
  ...settings,
  session: { ...settings.session, storePath },
});

/**
 * For the modules that make up the facade, in `history/` and `transfer/`. The linter refuses it anywhere else. Unless
 * told otherwise, it first goes over to databases that another process has repaired.
 */
export let storageOf: (history: History, followsRepair?: boolean) => Storage;

/** Every agent's sessions, as one history. Reading never refreshes by itself: see `refresher`. */
export class History {
  static {
    storageOf = (history, followsRepair = true) => {
      if (followsRepair) history.#storage.followRepair();
      return history.#storage;
    };
  }

  readonly env: Env;
  /** The folder that the user is in, where that is not this process's own. */
  readonly cwd?: string;
  readonly places: Places;
  settings: Settings;
  profiles: readonly Profile[];
  /** What a change of `session.storePath` or a lost database has led to, for the user. */
  readonly libraryNotice?: string;
  refresher: Refresher;
  readonly #storage: Storage;
  #surveyed?: { version: string; survey: ProjectSurvey };
  #states?: { version: string; states: States };
  #statesVersion = 0;
  #view?: { version: string; revisionCount: number; catalog: Catalog; searcher: Searcher };

  /** `shared` is a history whose storage this one uses too or, on another thread, what that was opened with. */
  constructor(env: Env, cwd?: string, shared?: History | StorageConfig) {
    this.cwd = cwd;
    this.env = env;
    if (shared) {
      this.places = shared.places;
      this.settings = shared.settings;
      this.profiles =
        shared instanceof History ? shared.profiles : listProfiles(shared.settings, shared.places);
      this.#storage = shared instanceof History ? shared.#storage : new Storage(shared);
      if (shared instanceof History) this.#view = shared.#view;
      this.refresher = new Refresher(this.#storage, this.profiles, env);
      return;
    }
    this.places = findPlaces(env);
    const loaded = loadSettings(this.places);
    this.profiles = listProfiles(loaded, this.places);
    const { folder, notice } = followStorePath(this.places, loaded.session.storePath);
    this.settings = withLibraryIn(folder, loaded);
    const readOnly = isReadOnlyLibrary(folder) ? readOnlyAccess(folder) : undefined;
    this.#storage = new Storage({ places: this.places, settings: this.settings, readOnly });
    this.libraryNotice = [notice, this.#storage.library.notice].filter(Boolean).join(' ') || undefined;
    this.refresher = new Refresher(this.#storage, this.profiles, env);
  }

  /** Where the library is. The server and the tabs go by it. */
  get folder(): string {
    return this.settings.session.storePath;
  }

  /** This history for one request of a command in another folder and environment. It is not to be closed. */
  seenBy({ env, cwd }: Caller): History {
    return new History(env, cwd, this);
  }

  /** For a process that outlives a change of the settings. The library stays where it was opened. */
  reloadSettings(): void {
    const loaded = loadSettings(this.places);
    this.profiles = listProfiles(loaded, this.places);
    this.settings = withLibraryIn(this.#storage.library.folder, loaded);
    this.#storage.config = { ...this.#storage.config, settings: this.settings };
    this.refresher = new Refresher(this.#storage, this.profiles, this.env);
    this.#view = undefined;
  }

  /** The ref that a session has now. It differs from one that a tab holds if copies of the session have parted since. */
  currentRef(ref: string): string {
    return storageOf(this).library.aliases.current(ref);
  }

  get projects(): Projects {
    return new Projects(storageOf(this).library, this.env);
  }

  /** For the `project:` filter. A search field asks at every key, so it is kept until the history changes. */
  #survey(): ProjectSurvey {
    if (this.#surveyed?.version !== this.version) {
      const survey = this.projects.survey();
      this.#surveyed = { version: this.version, survey };
    }
    return this.#surveyed.survey;
  }

  /** What is running, waiting or has failed, as of a moment ago. */
  get states(): States {
    const kept = this.#states;
    const isFresh = kept?.version === this.version && Date.now() - kept.states.takenAt < STATES_KEPT_MS;
    return isFresh ? kept.states : this.checkStates();
  }

  /** Goes up whenever an open session is found in another state than before, whoever asked. */
  get statesVersion(): number {
    return this.#statesVersion;
  }

  /** As `states`, but looks now. No event tells that a process has ended, so an app that stays open calls this. */
  checkStates(): States {
    const [version, states] = [this.version, new States(this.#storage)];
    if (states.signature !== (this.#states?.states.signature ?? '')) this.#statesVersion++;
    this.#states = { version, states };
    return states;
  }

  /** Whether a fork, handoff or continuation of a session has been active since the session was. */
  wasCarriedOn(ref: string): boolean {
    const { catalog } = this;
    const row = catalog.resolve(ref);
    return catalog.forksOf(row).some(({ updatedAt }) => updatedAt > row.updatedAt);
  }

  /** Changes whenever any process has written to the index or the library. Cheap enough to poll. */
  get version(): string {
    const { index, library } = storageOf(this);
    return `${index.db.version} ${library.version}`;
  }

  /** Runs on one snapshot of the index, whatever a refresh is doing. */
  #read<T>(work: (view: { catalog: Catalog; searcher: Searcher }) => T): T {
    const { index } = storageOf(this);
    return index.db.read(() => {
      const version = this.version;
      if (this.#view?.version !== version) {
        const catalog = new Catalog(this.#storage, this.#view?.catalog);
        // A searcher remembers tool output, which a new revision may have changed in a side file.
        const revisionCount = index.chunks.revisionCount();
        const previous = this.#view?.revisionCount === revisionCount ? this.#view.searcher : undefined;
        this.#view = {
          version,
          revisionCount,
          catalog,
          searcher: new Searcher(
            index,
            () => catalog.columns,
            (chunk) => this.#loadEntries(chunk),
            previous,
          ),
        };
      }
      return work(this.#view);
    });
  }

  get catalog(): Catalog {
    return this.#read(({ catalog }) => catalog.load());
  }

  #loadEntries(chunk: IndexedChunk): readonly Entry[] | undefined {
    const { index, library } = this.#storage;
    const earlier = index.chunks.earlierEntries(chunk);
    if (earlier) return earlier;
    const [row, origin] = [index.sources.get(chunk.source), index.sources.origin(chunk.source)];
    if (!row || !origin) return undefined;
    return new SourceReader(library, row, origin).use((reader) => reader.entries(origin.logs, chunk));
  }

  /** Latest activity first. */
  list(options: ListOptions = {}): Session[] {
    if (options.within) this.projects.followMoveTo(options.within);
    return this.#read(({ catalog }) => {
      const columns = select(this.projects, catalog, options);
      const sources = listedPlaces(columns, options, options.limit).map((at) => columns.sources[at]!);
      return catalog.rowsOf(sources).map((row) => catalog.session(row));
    });
  }

  /** Says what lists call a session's folder. */
  projectNamer(): (folder: string | null) => string {
    return this.#read(({ catalog }) => catalog.projectNamer);
  }

  /** How many sessions `list` would give without a limit. */
  count(options: ListOptions = {}): number {
    return this.#read(({ catalog }) => listedPlaces(select(this.projects, catalog, options), options).length);
  }

  /** An agent may not have just any file read, so it gets no `blame:` filter. */
  #filterContext(catalog: Catalog, cwd: string, isForAgent = false) {
    const names = () => [...this.profiles.map(agentNameOf), ...catalog.rows.map(({ agent }) => agent)];
    const agents = () => [...new Set(names())].map((name) => name.toLowerCase());
    return {
      sources: this.#storage.index.sources,
      agents,
      home: this.places.home,
      cwd,
      inState: (state: SessionState) => this.states.filter(state),
      onMachine: (name: string) => machineTest(this.#storage, name),
      inProject: (name: string) => this.#survey().isNamed(name),
      editedFiles: (name?: string) => editedFiles(this.#storage.index.db, name),
      blamedBy: (filter: Filter) => {
        if (isForAgent && filter.name === 'blame')
          throw new RethreadError('usage', 'Use blame_thread for a file.');
        return blamedBy(this, filter, cwd);
      },
    } satisfies FilterContext;
  }

  /** The test for a query of filters alone, such as `agent:codex after:7d`. Relative paths in it start from `cwd`. */
  filter(query: Query, cwd: string): Selection['where'] {
    const [word] = [...query.terms, ...query.excluded];
    if (word)
      throw new RethreadError(
        'usage',
        `"${word.text}" is not a filter, such as agent:codex or after:7d. "rethread search" finds words.`,
      );
    return this.#read(({ catalog }) => filterOf(query, this.#filterContext(catalog, cwd)));
  }

  /** Best first. docs/search.md has the query language. */
  search(
    text: string,
    {
      limit = SEARCH_LIMIT,
      cwd = this.places.home,
      mask,
      signal,
      exact = false,
      ...selection
    }: SearchOptions = {},
  ): SearchResult {
    if (selection.within ?? text.includes('--here')) this.projects.followMoveTo(selection.within ?? cwd);
    return this.#read(({ catalog, searcher }) => {
      const context = this.#filterContext(catalog, cwd, mask !== undefined);
      let blamed: readonly BlamedSession[] | undefined;
      const { hits, ...found } = searcher.search(text, {
        limit,
        exact,
        mask,
        signal,
        select: (query) => {
          const within = query.here ? worktreeOf(cwd) : undefined;
          const selected = select(this.projects, catalog, selection, {
            within,
            where: filterOf(query, context),
          });
          const shownBlame = shownBlameOf(query);
          blamed = shownBlame && context.blamedBy(shownBlame);
          return blamed ? inBlameOrder(selected, blamed) : selected;
        },
      });
      // Spreading one object into another takes as long as reading the session.
      const sessions = hits.map(({ row, match: own }) => {
        const author = blamed?.find(({ ref }) => ref === row.ref);
        const match = author ? blameMatch(author) : own;
        return Object.assign(catalog.session(row), match, { messageId: this.#messageId(row, match) });
      });
      return { sessions, ...found };
    });
  }

  /** Loads whole what a single search reads only in part. That pays for a search field, which searches at every key. */
  loadForSearch(): void {
    this.#read(({ catalog, searcher }) => [
      catalog.load().projectNamer,
      searcher.words,
      searcher.loadTitles(),
    ]);
  }

  /** Edits are indexed in the second stage of a refresh: see `refresher.isComplete`. It blocks while git runs. */
  blame(target: BlameTarget, options: BlameOptions): Blame {
    return this.#read(({ catalog }) => {
      const transcript = (ref: string) => this.transcript(ref, { allBranches: true });
      const { env, projects } = this;
      return blame({ index: this.#storage.index, catalog, projects, env, transcript }, target, options);
    });
  }

  /** A tool result may lie in a later chunk than its call. */
  #messageId(row: SessionRow, { messageId, position }: Match): string | null {
    if (messageId !== null || position === null) return messageId;
    const transcript = this.transcript(row.ref, { allBranches: true });
    return transcript.items[transcript.indexOf(position)]?.id ?? null;
  }

  /** Takes a ref, an id, or a unique start of either. */
  session(ref: string): Session {
    return this.#read(({ catalog }) => catalog.session(catalog.resolve(ref)));
  }

  locate(ref: string): Located {
    return this.#read(({ catalog }) => {
      const row = catalog.resolve(ref);
      const { sources } = this.#storage.index;
      const [source, origin, summary] = [
        sources.get(row.source),
        sources.origin(row.source),
        sources.summary(row.source),
      ];
      if (!source || !origin || !summary)
        throw new RethreadError(
          'damaged',
          `The index has lost ${row.ref}. Run "rethread refresh --rebuild".`,
        );
      const placed = origin.store.device ? { ...origin, store: storeForMirror(this, origin.store) } : origin;
      return { session: catalog.session(row), source, origin: placed, summary };
    });
  }

  transcript(ref: string, options: TranscriptOptions = {}): Transcript {
    return this.#read(() => {
      const { source, origin } = this.locate(ref);
      return new Transcript(this.#storage, source, origin, options);
    });
  }

  get marks(): MarkBook {
    return storageOf(this).library.marks;
  }

  /** Tabs, the workbench's choices and the like. */
  get local(): LocalState {
    return storageOf(this).library.local;
  }

  notes(project: Project): ProjectNotes {
    return storageOf(this).library.notes.of(project);
  }

  chatLog(ref: string): ChatLog {
    return this.#storage.library.chatLog(ref);
  }

  /** Makes a session the fork or handoff of another, which also decides its title and what it inherited. */
  link(ref: string, marks: Pick<Marks, 'parent' | 'relation' | 'title'>): void {
    this.marks.set(ref, marks);
    settleLinked(this.#storage, ref);
  }

  /** Whether `exclude` covers a folder, or else a session for any folder that it worked in. */
  isExcluded(folder: string | null | undefined, ref?: string): boolean {
    const storage = storageOf(this);
    return storage.isExcluded(folder) || (ref !== undefined && excludedFolderOf(storage, ref) !== undefined);
  }

  /** Every place that has or had a session with this id. */
  copies(agent: string, id: string): { readonly key?: string; readonly isGone: boolean }[] {
    const { sources } = storageOf(this).index;
    return sources
      .copies(agent, id)
      .map((row) => ({ key: sources.origin(row.id)?.source.key, isGone: row.gone === 1 }));
  }

  /** The files that the session of a row read or edited. */
  usedFiles(source: number): FileUse[] {
    return storageOf(this).index.sources.files(source);
  }

  /** What each request of a session used, without what a fork inherited. */
  requests(ref: string): Request[] {
    const { source, summary } = this.locate(ref);
    return requestsOf(this.#storage.index.db, source.id, summary.ownFrom, summary.facts.model);
  }

  refsStartingWith(start: string): string[] {
    return storageOf(this).index.listings.refsFrom(start);
  }

  /** Whether an error is damage in the index or the library, which `repairing` can repair. */
  isDamage(error: unknown): boolean {
    return this.#storage.isOwnDamage(error);
  }

  close(): void {
    this.#storage.close();
  }
}

function select(projects: Projects, catalog: Catalog, ...selections: Selection[]): SessionColumns {
  const tests = selections.flatMap(({ within, where }) => {
    const isHere = within && projects.within(within);
    return [...(isHere ? [(row: SessionRow) => isHere(row.cwd)] : []), ...(where ? [where] : [])];
  });
  const refs = selections.find((selection) => selection.refs)?.refs;
  if (tests.length === 0 && !refs) return catalog.columns;
  return columnsOf(
    tests.reduce((rows, test) => rows.filter(test), refs ? catalog.among(refs) : catalog.rows),
  );
}

function listedPlaces(
  { states }: SessionColumns,
  { all, favorite }: ListOptions,
  limit = Infinity,
): number[] {
  const asked = (all ? 0 : STATE.archived | STATE.subagent) | (favorite === undefined ? 0 : STATE.favorite);
  const wanted = favorite ? STATE.favorite : 0;
  const places = [];
  for (let at = 0; at < states.length && places.length < limit; at++)
    if ((states[at]! & asked) === wanted) places.push(at);
  return places;
}
