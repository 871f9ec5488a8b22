import type { Database } from '../base/sqlite.ts';

/**
 * The sessions that were left unread for `exclude`, each with the excluded folder that it worked in. This keeps them
 * excluded after the evidence has gone: the worktree that led to that folder, or the log that named it.
 */
export class ExcludedSessions {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  /** Folders by ref. */
  all(): Map<string, string> {
    return this.#db.map('ref, folder', 'excluded_sessions');
  }

  folderOf(ref: string): string | undefined {
    return this.#db.value<string>('SELECT folder FROM excluded_sessions WHERE ref = ?', ref);
  }

  record(sessions: readonly (readonly [ref: string, folder: string])[]): void {
    const changed = sessions.filter(([ref, folder]) => this.folderOf(ref) !== folder);
    if (changed.length === 0) return;
    this.#db.write(() => {
      for (const [ref, folder] of changed)
        this.#db.run('INSERT OR REPLACE INTO excluded_sessions VALUES (?, ?)', ref, folder);
    });
  }
}
