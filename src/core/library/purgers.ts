// Whatever in the library can hold a session's words has an entry here, and deleting a session runs them all.
import fs from 'node:fs';
import type { Database } from '../base/sqlite.ts';
import { entriesOf } from './layout.ts';
import type { Library } from './library.ts';
import type { MarkBook } from './marks.ts';
import type { Removal } from './removals.ts';

interface Purger {
  /** For a session that is deleted or evicted. It must be safe to do again. */
  readonly files?: (library: Library, removal: Removal, db: Database) => void;
  /** For a deleted session, in the library's database and in each backup of it. */
  readonly rows?: (db: Database, ref: string, marks: MarkBook) => void;
}

export const remove = (file: string): void => fs.rmSync(file, { recursive: true, force: true });

export const PURGERS: Readonly<Record<string, Purger>> = {
  originals: {
    files: (library, { sources }) => sources.forEach((source) => remove(library.originalsFile(source))),
  },
  // If another device brings the session back, the store's copy is then fetched like any other.
  streams: {
    files: ({ sync }, { sources, cause }) =>
      sources.forEach(({ name }) => cause === 'deleted' && sync.streams.release(name)),
  },
  sessionFolder: { files: ({ local }, { ref }) => remove(local.sessionFolder(ref)) },
  chatLog: { files: (library, { ref }) => library.chatLog(ref).remove() },
  tabs: {
    files({ local }, { ref }, db) {
      const sql =
        'SELECT id FROM tabs WHERE ref = ?1 OR ref IN (SELECT former FROM ref_aliases WHERE ref_aliases.ref = ?1)';
      for (const { id } of db.all<{ id: string }>(sql, ref))
        for (const use of ['drafts', 'terminals'] as const)
          entriesOf(local.tabFolder(use, id)).forEach(remove);
    },
    rows: (db, ref) => db.run('DELETE FROM tabs WHERE ref = ?', ref),
  },
  // A backup gets the marker too, so that restoring it brings nothing back.
  marks: {
    rows: (_db, ref, marks) =>
      marks.replace(ref, { deleted: true, lastActiveAt: marks.get(ref).lastActiveAt }),
  },
};
