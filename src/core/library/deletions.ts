import type { Database } from '../base/sqlite.ts';
import type { Journal } from './journal.ts';

/** The content hashes that the deletions in force had seen. */
export const DELETED_CONTENT = `SELECT seen.field FROM journal seen CROSS JOIN journal mark
  ON (mark.kind, mark.key, mark.field, mark.value) = ('session', seen.key, 'deleted', 'true')
  WHERE seen.kind = 'deletion' AND seen.value = 'true'`;

/** What each deletion had seen of its session, so that on another device it takes no more than that. See `contentHashOf`. */
export class DeletionBook {
  readonly #db: Database;
  readonly #journal: Journal;

  constructor(db: Database, journal: Journal) {
    this.#db = db;
    this.#journal = journal;
  }

  /** `root` is the session that a subagent goes with. */
  record(ref: string, root: string, contentHashes: readonly string[]): void {
    const seen = Object.fromEntries(contentHashes.map((contentHash) => [contentHash, true]));
    this.#journal.record('deletion', ref, { ...seen, root });
  }

  forget(ref: string): void {
    const fields = Object.keys(this.#journal.fields('deletion', ref));
    this.#journal.record('deletion', ref, Object.fromEntries(fields.map((field) => [field, null])));
  }

  /** Undefined for a deletion that recorded no hashes, as one from a backup. */
  hasSeen(ref: string, contentHash: string): boolean | undefined {
    const fields = this.#journal.fields('deletion', ref);
    return fields.root === undefined ? undefined : fields[contentHash] === true;
  }

  /** These refs, and all that were deleted together with any of them. */
  withFamilies(refs: readonly string[]): string[] {
    const roots = this.roots();
    const wanted = new Set(refs.map((ref) => roots.get(ref) ?? ref));
    return [...new Set([...refs, ...[...roots].flatMap(([ref, root]) => (wanted.has(root) ? ref : []))])];
  }

  /** Each deleted ref, with the session that it went with. */
  roots(): Map<string, string> {
    return new Map(
      this.#db.json<[string, string][]>(
        `SELECT json_group_array(json_array(mark.key, coalesce(root.value ->> '$', mark.key))) FROM journal mark
         LEFT JOIN journal root ON (root.kind, root.key, root.field) = ('deletion', mark.key, 'root')
         WHERE (mark.kind, mark.field, mark.value) = ('session', 'deleted', 'true')`,
      ),
    );
  }
}
