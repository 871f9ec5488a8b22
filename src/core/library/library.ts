import fs from 'node:fs';
import path from 'node:path';
import { type Store, storeKey } from '../agents/stores.ts';
import { whileReplacing } from '../base/lock.ts';
import type { Places } from '../base/places.ts';
import { createPrivateFile } from '../base/private-files.ts';
import { Database } from '../base/sqlite.ts';
import { backUpIfDue, editBackups, restoreBackup, restoredAsOf } from './backups.ts';
import { ChatLog, chatStores } from './chat-log.ts';
import { CopyQueue, type WantedCopy } from './copy-queue.ts';
import { DeletionBook } from './deletions.ts';
import { type Device, thisDevice } from './device.ts';
import { EvictionBook } from './evictions.ts';
import { ExcludedSessions } from './excluded-sessions.ts';
import { Journal } from './journal.ts';
import { entriesOf, hashedName, type Layout, layoutOf, namesIn } from './layout.ts';
import { LocalState } from './local-state.ts';
import { MarkBook } from './marks.ts';
import { migrate, upgrade } from './migrations.ts';
import { NoteBook } from './notes.ts';
import { Originals } from './originals/originals.ts';
import { ProjectBook } from './projects.ts';
import { PURGERS, remove } from './purgers.ts';
import { RefAliases } from './ref-aliases.ts';
import { type Removal, RemovalBook } from './removals.ts';
import { SyncLedger } from './sync/ledger.ts';

/** Names one source for good, in the library and the index. */
export interface SourceName {
  readonly agent: string;
  readonly name: string;
}

/** How far a source's originals are known to be on disk. */
export interface KeptRecord extends SourceName {
  readonly stamp: string;
  readonly sideStamp: string;
  readonly size: number;
}

const EXTENSION = '.rto';
const KEPT_COLUMNS = 'name, agent, stamp, side_stamp AS sideStamp, size';

export const sourceName = (store: Store, key: string): string => hashedName(`${storeKey(store)}\n${key}`);

export async function flush(file: string): Promise<void> {
  const handle = await fs.promises.open(file, 'r+');
  await handle.sync().finally(() => handle.close());
}

async function flushFolder(folder: string): Promise<void> {
  if (process.platform === 'win32') return;
  const handle = await fs.promises.open(folder, 'r');
  await handle.sync().finally(() => handle.close());
}

/** A database that is missing or empty beside its backups was lost, not new. Returns when the backup that took its place was taken. */
function ensureDatabase(file: string): Date | undefined {
  const isThere = () => Boolean(fs.statSync(file, { throwIfNoEntry: false })?.size);
  if (isThere()) return undefined;
  return whileReplacing(path.dirname(file), () => {
    if (isThere()) return undefined;
    const takenAt = restoreBackup(file);
    if (!takenAt) createPrivateFile(file);
    return takenAt;
  });
}

/** The only owner of what cannot be rebuilt. No other module runs SQL on it or names its folders. */
export class Library {
  readonly folder: string;
  readonly journal: Journal;
  readonly marks: MarkBook;
  readonly notes: NoteBook;
  readonly local: LocalState;
  readonly copyQueue: CopyQueue;
  readonly removals: RemovalBook;
  readonly aliases: RefAliases;
  readonly projects: ProjectBook;
  readonly evictions: EvictionBook;
  readonly excluded: ExcludedSessions;
  readonly deletions: DeletionBook;
  readonly sync: SyncLedger;
  /** For the user, if opening it had to fall back on a backup. */
  readonly notice?: string;
  readonly isReadOnly: boolean;
  readonly #db: Database;
  readonly #layout: Layout;
  readonly #places: Places;
  #device?: Device;

  /** With `readOnly`, nothing in the folder is written, and its `scratch` folder may have a copy of the database. */
  constructor(folder: string, places: Places, readOnly?: { readonly scratch?: string }) {
    const file = layoutOf(readOnly?.scratch ?? folder).database;
    const takenAt = ensureDatabase(file);
    if (takenAt) this.notice = `The library database was missing or empty. ${restoredAsOf(takenAt)}.`;
    this.folder = folder;
    this.isReadOnly = readOnly !== undefined;
    this.#layout = layoutOf(folder);
    this.#places = places;
    this.#db = new Database(file, { immutable: readOnly && !readOnly.scratch });
    this.#setUp();
    this.aliases = new RefAliases(this.#db);
    this.journal = new Journal(this.#db, this.#deviceId);
    this.marks = new MarkBook(this.#db, this.journal);
    this.notes = new NoteBook(this.#db, this.journal);
    this.local = new LocalState(this.#db, this.#layout, this.marks, this.aliases);
    this.copyQueue = new CopyQueue(this.#db);
    this.removals = new RemovalBook(this.#db);
    this.projects = new ProjectBook(this.#db);
    this.evictions = new EvictionBook(this.#db);
    this.excluded = new ExcludedSessions(this.#db);
    this.deletions = new DeletionBook(this.#db, this.journal);
    this.sync = new SyncLedger(this.#db);
  }

  get device(): Device {
    return (this.#device ??= thisDevice(this.#places));
  }

  /** As sync last heard of it. */
  nameOfDevice(id: string): string {
    const { name } = this.journal.fields('device', id);
    return typeof name === 'string' ? name : id === this.device.id ? this.device.name : id.slice(0, 8);
  }

  readonly #deviceId = () => (this.isReadOnly ? '' : this.device.id);

  #setUp(): void {
    this.#db.setUp(() => {
      // Without fullfsync, macOS leaves a commit in the drive's cache.
      this.#db.exec('PRAGMA synchronous = FULL; PRAGMA fullfsync = ON');
      migrate(this.#db, this.#deviceId);
      if (this.isReadOnly) this.#db.freezeAs(this.folder);
    });
  }

  /** Goes over to the database that a repair has put in the place of this one, if it has. */
  followRepair(): void {
    if (!this.#db.isReplaced) return;
    ensureDatabase(this.#db.file);
    this.#db.reconnect();
    this.#setUp();
  }

  get file(): string {
    return this.#db.file;
  }

  /** Changes when any process has written. */
  get version(): string {
    return this.#db.version;
  }

  /** Makes several changes, all or none. */
  write<T>(work: () => T): T {
    return this.#db.write(work);
  }

  /** For a read-only library's temporary copy of the database, which a refresh may write to. */
  async whileThawed<T>(work: () => Promise<T>): Promise<T> {
    this.#db.freezeAs(undefined);
    return work().finally(() => this.#db.freezeAs(this.folder));
  }

  /** Throws if the database is damaged. */
  verify(): void {
    this.#db.verify();
  }

  backUpIfDue(minimumAgeMs: number): void {
    if (!this.isReadOnly) backUpIfDue(this.#db, minimumAgeMs);
  }

  /** A folder for each database that was found damaged. */
  setAside(): string[] {
    return entriesOf(this.#layout.damaged);
  }

  chatLog(ref: string): ChatLog {
    return new ChatLog(this.#layout.chats, this.aliases.first(ref));
  }

  chatStores(): Store[] {
    return chatStores(this.#layout.chats);
  }

  /** Removes sessions' files. */
  purgeFiles(removals: readonly Removal[]): void {
    this.write(() => removals.flatMap(({ sources }) => sources).forEach(({ name }) => this.forgetKept(name)));
    for (const { files } of Object.values(PURGERS))
      for (const removal of removals) files?.(this, removal, this.#db);
    this.local.dropDeletedFromAgentLists();
  }

  /**
   * Leaves no word of deleted sessions in the database or its backups. False if a reader held one of them. A database
   * that was set aside stays, since it may hold the only copy of a note.
   */
  purgeRows(refs: readonly string[]): boolean {
    const formerRefs = refs.flatMap((ref) => this.aliases.formerRefs(ref));
    const purge = (db: Database) => {
      upgrade(db, this.#deviceId);
      const marks = new MarkBook(db, new Journal(db, this.#deviceId));
      db.write(() => {
        for (const { rows } of Object.values(PURGERS))
          for (const ref of [...refs, ...formerRefs]) rows?.(db, ref, marks);
      });
    };
    // A crash while restoring a backup leaves a numbered copy.
    for (const file of entriesOf(this.folder)) if (/^\.\d+$/.test(file.replace(this.file, ''))) remove(file);
    purge(this.#db);
    return [this.#db.compact(), editBackups(this.file, purge)].every(Boolean);
  }

  /** A store once seen is remembered, whatever a later caller's environment. */
  stores(): Store[] {
    return this.#db.json<Store[]>('SELECT json_group_array(json(store)) FROM stores');
  }

  rememberStore(store: Store): void {
    this.#db.run('INSERT OR REPLACE INTO stores VALUES (?, ?)', storeKey(store), JSON.stringify(store));
  }

  /** The ref of a source whose history parted from another's under the same id. */
  ownRef(name: string): string | undefined {
    return this.#db.value<string>('SELECT ref FROM refs WHERE name = ?', name);
  }

  giveRef(name: string, ref: string): void {
    this.#db.run('INSERT OR REPLACE INTO refs VALUES (?, ?)', name, ref);
  }

  /** The ref of a source that holds the session with this plain ref. */
  refOf(name: string, plainRef: string): string {
    return this.ownRef(name) ?? this.aliases.current(plainRef);
  }

  /**
   * Gives a session, with all its sources, a new ref. The former one keeps working.
   * If another device chose the ref, that one has carried over the marks that it knew, so only those made here follow.
   */
  renameRef(former: string, ref: string, names: readonly string[], isChosenElsewhere: boolean): void {
    this.write(() => {
      const others = isChosenElsewhere ? this.journal.fieldsOfOthers('session', former) : [];
      const following = Object.entries(this.marks.get(former)).filter(([name]) => !others.includes(name));
      this.marks.replace(ref, { ...Object.fromEntries(following), ...this.marks.get(ref) });
      this.marks.forget(former);
      this.aliases.add(former, ref);
      this.#db.run('UPDATE refs SET ref = ? WHERE ref = ?', ref, former);
      for (const name of names) this.giveRef(name, ref);
    });
  }

  /** Exists only while an import is under way, or after one was interrupted. */
  get incomingFolder(): string {
    return this.#layout.incoming;
  }

  /** Where a file of the library waits while it is imported. */
  stagedPath(file: string): string {
    return path.join(this.incomingFolder, path.relative(this.folder, file));
  }

  get originalsFolder(): string {
    return this.#layout.originals;
  }

  originalsFile({ agent, name }: SourceName): string {
    return path.join(this.#layout.originals, agent, name + EXTENSION);
  }

  openOriginals(source: SourceName, earlier?: Originals): Originals {
    return new Originals(this.originalsFile(source), earlier);
  }

  withOriginals<T>(source: SourceName, work: (originals: Originals) => T): T {
    const originals = this.openOriginals(source);
    try {
      return work(originals);
    } finally {
      originals.close();
    }
  }

  /** From the files themselves, which are the truth even where this database lost track. */
  listOriginals(): SourceName[] {
    return namesIn(this.#layout.originals).flatMap((agent) =>
      namesIn(path.join(this.#layout.originals, agent))
        .filter((file) => file.endsWith(EXTENSION))
        .map((file) => ({ agent, name: file.slice(0, -EXTENSION.length) })),
    );
  }

  kept(name: string): KeptRecord | undefined {
    return this.#db.get<KeptRecord>(`SELECT ${KEPT_COLUMNS} FROM originals WHERE name = ?`, name);
  }

  allKept(): Map<string, KeptRecord> {
    const row =
      "json_object('name', name, 'agent', agent, 'stamp', stamp, 'sideStamp', side_stamp, 'size', size)";
    return this.#db.map(`name, ${row}`, 'originals');
  }

  /** The bytes of each source's originals, by its name. */
  keptSizes(): Record<string, number> {
    return this.#db.json('SELECT json_group_object(name, size) FROM originals');
  }

  /** Has a source copied again, from the first block at or after this offset of its originals. */
  distrustFrom(name: string, offset: number): void {
    this.#db.run("UPDATE originals SET size = ?, stamp = '' WHERE name = ?", offset, name);
  }

  removeOriginals(source: SourceName): void {
    remove(this.originalsFile(source));
    this.forgetKept(source.name);
  }

  forgetKept(name: string): void {
    for (const table of ['originals', 'copy_queue'])
      this.#db.run(`DELETE FROM ${table} WHERE name = ?`, name);
  }

  /** Flushes the files, and only then refers to them and takes what is `done` off the queue. */
  async recordKept(records: readonly KeptRecord[], done: readonly WantedCopy[] = []): Promise<void> {
    if (records.length + done.length === 0) return;
    const files = records.map((record) => this.originalsFile(record));
    const added = records
      .filter(({ name }) => !this.kept(name))
      .map((record) => path.dirname(this.originalsFile(record)));
    await Promise.all([...files.map(flush), ...Array.from(new Set(added), flushFolder)]);
    this.#db.write(() => {
      const sql = 'INSERT OR REPLACE INTO originals VALUES (?, ?, ?, ?, ?)';
      for (const { name, agent, stamp, sideStamp, size } of records)
        this.#db.run(sql, name, agent, stamp, sideStamp, size);
      this.copyQueue.remove(done);
    });
  }

  close(): void {
    this.#db.close();
  }
}
