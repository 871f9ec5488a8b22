import fs from 'node:fs';
import path from 'node:path';
import { type Store, storeKey } from '../agents/stores.ts';
import { whileReplacing } from '../base/lock.ts';
import { createPrivateFile } from '../base/private-files.ts';
import { sha256 } from '../base/sha256.ts';
import { Database } from '../base/sqlite.ts';
import { restoreBackup, restoredAsOf } from './backups.ts';
import { EvictionBook } from './evictions.ts';
import { ExcludedSessions } from './excluded-sessions.ts';
import { MarkBook } from './marks.ts';
import { migrate } from './migrations.ts';
import { Originals } from './originals/originals.ts';
import { RemovalBook } from './removals.ts';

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

const fileNameFor = (text: string) => sha256(text).slice(0, 24);

export const sourceName = (store: Store, key: string): string => fileNameFor(`${storeKey(store)}\n${key}`);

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

/** What cannot be rebuilt: the originals, and what the user has said about sessions. */
export class Library {
  readonly folder: string;
  readonly db: Database;
  readonly marks: MarkBook;
  readonly removals: RemovalBook;
  readonly evictions: EvictionBook;
  readonly excluded: ExcludedSessions;
  /** For the user, if opening it had to fall back on a backup. */
  readonly notice?: string;
  readonly isReadOnly: boolean;

  /** With `readOnly`, nothing in the folder is written, and its `scratch` folder may have a copy of the database. */
  constructor(folder: string, readOnly?: { readonly scratch?: string }) {
    const file = path.join(readOnly?.scratch ?? folder, 'library.db');
    this.isReadOnly = readOnly !== undefined;
    const takenAt = ensureDatabase(file);
    if (takenAt) this.notice = `The library database was missing or empty. ${restoredAsOf(takenAt)}.`;
    this.folder = folder;
    this.db = new Database(file, { immutable: readOnly && !readOnly.scratch });
    this.#setUp();
    this.marks = new MarkBook(this.db);
    this.removals = new RemovalBook(this.db);
    this.evictions = new EvictionBook(this.db);
    this.excluded = new ExcludedSessions(this.db);
  }

  #setUp(): void {
    this.db.setUp(() => {
      // Without fullfsync, macOS leaves a commit in the drive's cache.
      this.db.exec('PRAGMA synchronous = FULL; PRAGMA fullfsync = ON');
      migrate(this.db);
      if (this.isReadOnly) this.db.freezeAs(this.folder);
    });
  }

  reopen(): void {
    ensureDatabase(this.db.file);
    this.db.reconnect();
    this.#setUp();
  }

  /** A store once seen is remembered, whatever a later caller's environment. */
  stores(): Store[] {
    return this.db.json<Store[]>('SELECT json_group_array(json(store)) FROM stores');
  }

  rememberStore(store: Store): void {
    this.db.run('INSERT OR REPLACE INTO stores VALUES (?, ?)', storeKey(store), JSON.stringify(store));
  }

  /** The ref of a source whose history parted from another's under the same id. */
  ownRef(name: string): string | undefined {
    return this.db.value<string>('SELECT ref FROM refs WHERE name = ?', name);
  }

  giveRef(name: string, ref: string): void {
    this.db.run('INSERT OR REPLACE INTO refs VALUES (?, ?)', name, ref);
  }

  /** Exists only while an import is under way, or after one was interrupted. */
  get incomingFolder(): string {
    return path.join(this.folder, 'incoming');
  }

  /** For a session's chat log, attachments and saved screens, which go when it is deleted. Not created here. */
  sessionFolder(ref: string): string {
    return path.join(this.folder, 'sessions', fileNameFor(ref));
  }

  originalsFile({ agent, name }: SourceName): string {
    return path.join(this.folder, 'originals', agent, name + EXTENSION);
  }

  openOriginals(source: SourceName, earlier?: Originals): Originals {
    return new Originals(this.originalsFile(source), earlier);
  }

  /** From the files themselves, which are the truth even where this database lost track. */
  listOriginals(): SourceName[] {
    const root = path.join(this.folder, 'originals');
    // With a separator at its end, a path exists only if it is a folder.
    const namesIn = (folder: string) => (fs.existsSync(folder + path.sep) ? fs.readdirSync(folder) : []);
    return namesIn(root).flatMap((agent) =>
      namesIn(path.join(root, agent))
        .filter((file) => file.endsWith(EXTENSION))
        .map((file) => ({ agent, name: file.slice(0, -EXTENSION.length) })),
    );
  }

  kept(name: string): KeptRecord | undefined {
    return this.db.get<KeptRecord>(`SELECT ${KEPT_COLUMNS} FROM originals WHERE name = ?`, name);
  }

  allKept(): Map<string, KeptRecord> {
    const row =
      "json_object('name', name, 'agent', agent, 'stamp', stamp, 'sideStamp', side_stamp, 'size', size)";
    const records = new Map<string, KeptRecord>();
    for (const record of this.db.json<KeptRecord[]>(`SELECT json_group_array(${row}) FROM originals`))
      records.set(record.name, record);
    return records;
  }

  /** The bytes of each source's originals, by its name. */
  keptSizes(): Record<string, number> {
    return this.db.json('SELECT json_group_object(name, size) FROM originals');
  }

  /** Has a source copied again, from the first block at or after this offset of its originals. */
  distrustFrom(name: string, offset: number): void {
    this.db.run("UPDATE originals SET size = ?, stamp = '' WHERE name = ?", offset, name);
  }

  forgetKept(name: string): void {
    this.db.run('DELETE FROM originals WHERE name = ?', name);
  }

  /** Flushes the files, and only then refers to them. */
  async recordKept(records: readonly KeptRecord[]): Promise<void> {
    if (records.length === 0) return;
    const files = records.map((record) => this.originalsFile(record));
    const added = records
      .filter(({ name }) => !this.kept(name))
      .map((record) => path.dirname(this.originalsFile(record)));
    await Promise.all([...files.map(flush), ...Array.from(new Set(added), flushFolder)]);
    this.db.write(() => {
      for (const { name, agent, stamp, sideStamp, size } of records) {
        this.db.run(
          'INSERT OR REPLACE INTO originals VALUES (?, ?, ?, ?, ?)',
          name,
          agent,
          stamp,
          sideStamp,
          size,
        );
      }
    });
  }

  close(): void {
    this.db.close();
  }
}
