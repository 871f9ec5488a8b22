// A session goes in three steps, each recorded, so that any process can go on from where another was stopped.
import fs from 'node:fs';
import path from 'node:path';
import { object, objects, parseJson } from '../../base/json.ts';
import { Database, isBusy, removeDatabase } from '../../base/sqlite.ts';
import { sourcesOfRef } from '../../ingest/settle.ts';
import { rescanStores } from '../../ingest/stores.ts';
import { dropDeletedFromAgentLists } from '../../library/agent-lists.ts';
import { ChatLog } from '../../library/chat-log.ts';
import { MarkBook } from '../../library/marks.ts';
import type { Removal } from '../../library/removals.ts';
import type { Storage } from '../storage.ts';

const remove = (file: string) => fs.rmSync(file, { recursive: true, force: true });

const filesIn = (folder: string) =>
  fs.existsSync(folder) ? fs.readdirSync(folder).map((name) => path.join(folder, name)) : [];

/** The first step. From here on a deleted session is neither shown nor read. */
export function markRemoved(
  { index, library }: Storage,
  removals: readonly Omit<Removal, 'state' | 'cause'>[],
  cause: Removal['cause'],
): void {
  library.db.write(() => {
    for (const removal of removals) {
      library.removals.put({ ...removal, cause, state: 'marked' });
      if (cause !== 'deleted') continue;
      const shown = index.sources.shown(removal.ref);
      const lastActiveAt = shown && index.sources.summary(shown.id)?.updatedAt;
      library.marks.replace(removal.ref, { deleted: true, lastActiveAt });
      library.evictions.forget(removal.ref);
    }
  });
}

/** A tab repeats its session's title. It keeps the ref, by which the server knows to empty it. */
function blankTabs(db: Database, removals: readonly Removal[]): void {
  const refs = new Set<unknown>(removals.map(({ ref }) => ref));
  for (const { worktree, workspace } of db.all<{ worktree: string; workspace: string }>(
    'SELECT * FROM workspaces',
  )) {
    const blanked = JSON.stringify(JSON.parse(workspace), (_, value: unknown) =>
      refs.has(object(value).ref)
        ? { ...object(value), title: undefined, draft: undefined, state: undefined }
        : value,
    );
    if (blanked !== workspace)
      db.run('UPDATE workspaces SET workspace = ? WHERE worktree = ?', blanked, worktree);
  }
}

/** What a tab keeps under its own id: attachments not yet sent, and a screen from before its session was known. */
function emptyTabFolders({ library }: Storage, removals: readonly Removal[]): void {
  const refs = new Set<unknown>(removals.map(({ ref }) => ref));
  const tabs = library.db
    .all<{ workspace: string }>('SELECT workspace FROM workspaces')
    .map(({ workspace }) => object(parseJson(workspace)))
    .flatMap(({ tabs, closed }) => [...objects(tabs), ...objects(closed).map(({ tab }) => object(tab))])
    .filter(({ ref, state }) => refs.has(ref ?? object(state).provisional));
  const ids = new Set(tabs.map(({ id }) => id));
  for (const folder of ['drafts', 'terminals'].flatMap((name) => filesIn(path.join(library.folder, name))))
    if (ids.has(path.basename(folder))) filesIn(folder).forEach(remove);
}

/** Old indexes, and copies that a crash left half made. A damaged library that was set aside stays: it may hold the only copy of a note. */
function strayDatabases({ index, library }: Storage): string[] {
  const named = (pattern: RegExp) => (file: string) => pattern.test(path.basename(file));
  const own = filesIn(library.folder).filter((file) => !file.startsWith(index.file));
  return [
    ...own.filter(named(/^(?:index-\d+\.db|library\.db\.\d+$)/)),
    ...filesIn(path.join(library.folder, 'backups')).filter(named(/^draft(?:-journal)?$/)),
  ];
}

/** The second step, under both locks of a refresh: its files and rows. */
export function removeContent(storage: Storage): void {
  const { index, library } = storage;
  const marked = library.removals.inState('marked');
  if (marked.length === 0) return;
  // A refresh that was running when the marker was set may have found another copy.
  const sources = marked.flatMap(({ ref, sources: known }) => [...known, ...sourcesOfRef(storage, ref)]);
  library.db.write(() => sources.forEach(({ name }) => library.forgetKept(name)));
  for (const source of sources) remove(library.originalsFile(source));
  for (const { ref } of marked) {
    remove(library.sessionFolder(ref));
    new ChatLog(library, ref).remove();
  }
  dropDeletedFromAgentLists(library);
  index.db.write(() => {
    for (const { name } of sources) {
      const row = index.sources.named(name);
      if (row) index.removeSource(row.id);
    }
    rescanStores(storage);
  });
  library.removals.advance(marked, ({ cause }) => (cause === 'deleted' ? 'removed' : 'purged'));
}

/** Rewrites a database without its free pages, and empties its WAL. False if a reader held on to the WAL. */
function compact(db: Database): boolean {
  db.exec('VACUUM');
  return db.value<number>('PRAGMA wal_checkpoint(TRUNCATE)') === 0;
}

/** It gets the markers too, so that restoring it brings nothing back. One that cannot be edited has to go. */
function scrubBackup(file: string, removals: readonly Removal[]): boolean {
  const { atime, mtime } = fs.statSync(file);
  let db: Database | undefined;
  try {
    db = new Database(file);
    const marks = new MarkBook(db);
    db.write(() => removals.forEach(({ ref }) => marks.replace(ref, { deleted: true })));
    blankTabs(db, removals);
    return compact(db);
  } catch (error) {
    if (isBusy(error)) return false;
    if (!(error instanceof Error && /not a database|malformed/.test(error.message))) throw error;
    removeDatabase(file);
    return true;
  } finally {
    db?.close();
    // Its time says when it was taken, and so which backup is the newest.
    if (fs.existsSync(file)) fs.utimesSync(file, atime, mtime);
  }
}

/** The last step, under the keeping lock: the words that deleted rows leave behind in database files. */
export function scrubTraces(storage: Storage): void {
  const { index, library } = storage;
  const removed = library.removals.inState('removed');
  if (removed.length === 0) return;
  strayDatabases(storage).forEach(remove);
  emptyTabFolders(storage, removed);
  library.db.write(() => blankTabs(library.db, removed));
  index.segments.scrub();
  const backups = filesIn(path.join(library.folder, 'backups')).filter((file) => file.endsWith('.db'));
  const outcomes = [
    compact(index.db),
    compact(library.db),
    ...backups.map((file) => scrubBackup(file, removed)),
  ];
  if (outcomes.every(Boolean)) library.removals.advance(removed, () => 'purged');
}

/** Lets sessions be read again at the next refresh. Their content must have been removed first. */
export function readmit(storage: Storage, refs: readonly string[]): void {
  const { index, library } = storage;
  if (refs.length === 0) return;
  index.db.write(() => {
    index.sources.invalidateSkipped();
    rescanStores(storage);
  });
  library.db.write(() => {
    for (const ref of refs) {
      library.removals.forget(ref);
      library.marks.set(ref, { deleted: undefined, lastActiveAt: undefined });
    }
  });
}
