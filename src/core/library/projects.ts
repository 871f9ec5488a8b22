// Where projects are on this device, and which folder each session was first seen in. docs/projects.md has the rules.
import type { Database } from '../base/sqlite.ts';
import { locationOf, worktreeLocationOf } from '../project/folder-register.ts';
import type { FolderRecord, ProjectRecords, RootRecord } from '../project/records.ts';

/** A folder that has moved or been replaced. `refs` are its sessions, given only where its path no longer tells. */
type Displacement = readonly [path: string, movedTo: string | null, refs: string[] | null];

/** Where the folders of sessions are now. */
export class Relocations {
  /** The same for two that give the same answers. */
  readonly key: string;
  readonly #byPath = new Map<string, string>();
  readonly #byRef = new Map<string, readonly [path: string, location: string]>();

  constructor(displacements: readonly Displacement[]) {
    this.key = JSON.stringify(displacements);
    for (const [path, movedTo, refs] of displacements) {
      if (!refs && movedTo) this.#byPath.set(path, movedTo);
      for (const ref of refs ?? []) this.#byRef.set(ref, [path, movedTo ?? path]);
    }
  }

  locate(folder: string, ref = ''): string {
    const own = this.#byRef.get(ref);
    return own?.[0] === folder ? own[1] : (this.#byPath.get(folder) ?? folder);
  }
}

type Table = 'project_roots' | 'project_folders';

export class ProjectBook {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  #records<Record>(table: Table, condition = 'true', ...values: string[]): Record[] {
    const sql = `SELECT json_group_array(json(record)) FROM ${table} WHERE ${condition}`;
    return this.#db.json(sql, ...values);
  }

  read(): ProjectRecords {
    return this.#db.read(() => ({ roots: this.roots(), folders: this.#records('project_folders') }));
  }

  roots(): RootRecord[] {
    return this.#records('project_roots');
  }

  /** Runs `work` on the records, and stores what it changed in them. In that case it runs twice: again under the lock. */
  update<T>(work: (records: ProjectRecords) => T): T {
    const attempt = () => {
      const records = this.read();
      const rowsOf = () => [
        ...records.roots.map((root) => ['project_roots', root.id, JSON.stringify(root)] as const),
        ...records.folders.map((folder) => ['project_folders', folder.id, JSON.stringify(folder)] as const),
      ];
      const before = new Set(rowsOf().map(([, , text]) => text));
      const result = work(records);
      return { result, changed: rowsOf().filter(([, , text]) => !before.has(text)) };
    };
    const first = attempt();
    if (first.changed.length === 0) return first.result;
    return this.#db.write(() => {
      const { result, changed } = attempt();
      for (const [table, id, text] of changed)
        this.#db.run(`INSERT OR REPLACE INTO ${table} (id, record) VALUES (?, ?)`, id, text);
      return result;
    });
  }

  withFingerprint(fingerprint: string): FolderRecord[] {
    return this.#records('project_folders', 'fingerprint = ?', fingerprint);
  }

  /** The folders that lay in a linked worktree, where they were last known to be, each with the path of its repository. */
  inLinkedWorktrees(): { path: string; worktree: string; root: string }[] {
    const folders = this.#db.json<[FolderRecord, root: string][]>(
      `SELECT json_group_array(json_array(json(folder.record), root.record ->> 'path'))
       FROM project_folders folder JOIN project_roots root ON root.id = folder.record ->> 'root'
       WHERE folder.record ->> 'movedTo' IS NOT NULL
         OR (NOT folder.is_displaced AND folder.record ->> 'worktree' <> root.record ->> 'path')`,
    );
    return folders
      .map(([folder, root]) => ({ path: locationOf(folder), worktree: worktreeLocationOf(folder), root }))
      .filter(({ worktree, root }) => worktree !== root);
  }

  relocations(): Relocations {
    const refs = 'SELECT json_group_array(ref) FROM session_folders WHERE folder = id';
    const sql = `SELECT json_group_array(json_array(path, record ->> 'movedTo', iif(record ->> 'isCurrent', NULL, json((${refs})))))
      FROM project_folders WHERE is_displaced`;
    return new Relocations(this.#db.json(sql));
  }

  /** By ref, the ids of the folders that sessions were first seen in, where those have since moved or been replaced. */
  displacedSessions(): Map<string, number> {
    return this.#db.map(
      'ref, folder',
      'project_folders JOIN session_folders ON folder = id WHERE is_displaced',
    );
  }

  /** Those of the sessions that are not on record with that folder. */
  unrecorded(sessions: readonly (readonly [ref: string, path: string])[]): [ref: string, path: string][] {
    return this.#db.json(
      `SELECT json_group_array(json(value)) FROM json_each(?) WHERE value ->> 1 IS NOT
         (SELECT folders.path FROM session_folders JOIN project_folders folders ON folders.id = folder WHERE ref = value ->> 0)`,
      JSON.stringify(sessions),
    );
  }

  recordSessions(sessions: readonly (readonly [ref: string, folder: number])[]): void {
    const sql = 'INSERT OR REPLACE INTO session_folders SELECT value ->> 0, value ->> 1 FROM json_each(?)';
    this.#db.run(sql, JSON.stringify(sessions));
  }
}
