import { RethreadError } from '../base/errors.ts';
import { string } from '../base/json.ts';
import type { Database } from '../base/sqlite.ts';
import type { Project } from '../project/identity.ts';
import type { Note } from '../project/note.ts';
import type { RootRecord } from '../project/records.ts';
import type { Journal } from './journal.ts';

/** A note as a backup has it. `project` is the path of its project's root. */
export type ProjectNote = Omit<Note, 'id'> & { readonly project: string };

const FIELDS = 'text, ref, message AS messageId, updated_at AS updatedAt';

/** SQLite would end the text at a NUL. */
const cleaned = (text: string) => text.replaceAll('\0', '').trim().toWellFormed();

function checked(text: string): string {
  const kept = cleaned(text);
  if (!kept) throw new RethreadError('usage', 'A note needs some text.');
  return kept;
}

/** The notes of every project. `key` names a note on every device, and `id` is its short number on this one. */
export class NoteBook {
  readonly #db: Database;
  readonly #journal: Journal;

  constructor(db: Database, journal: Journal) {
    this.#db = db;
    this.#journal = journal;
    journal.follow('note', (key, { project, text, ref, messageId, updatedAt }) => {
      const values = [project, text, updatedAt, ref, messageId].map((value) => string(value) ?? null);
      if (values.slice(0, 3).includes(null)) return void db.run('DELETE FROM notes WHERE key = ?', key);
      db.run(
        'REPLACE INTO notes (id, key, project, text, updated_at, ref, message) VALUES ((SELECT id FROM notes WHERE key = ?1), ?1, ?, ?, ?, ?, ?)',
        key,
        ...values,
      );
    });
  }

  all(roots: readonly RootRecord[]): ProjectNote[] {
    const paths = new Map(roots.flatMap(({ keys, path }) => keys.map((key) => [key, path])));
    return this.#db
      .all<ProjectNote>(`SELECT project, ${FIELDS} FROM notes ORDER BY id`)
      .map((note) => ({ ...note, project: paths.get(note.project) ?? note.project }));
  }

  /** Adds those whose project has no note with their text, and returns how many. */
  addMissing(notes: readonly ProjectNote[], projectAt: (root: string) => Project): number {
    const isMissing = ({ project, text }: ProjectNote) =>
      !this.of(projectAt(project))
        .list()
        .some((known) => known.text === cleaned(text));
    return this.#db.write(() => {
      const missing = notes.filter((note) => cleaned(note.text) && isMissing(note));
      for (const note of missing) {
        const [project] = projectAt(note.project).keys;
        this.#journal.record('note', crypto.randomUUID(), { ...note, project, text: cleaned(note.text) });
      }
      return missing.length;
    });
  }

  /** Every clone and worktree of a project has the same notes. */
  of({ keys, name }: Project) {
    const select = `SELECT id, ${FIELDS} FROM notes WHERE project IN (SELECT value FROM json_each(?))`;
    const project = JSON.stringify(keys);
    const get = (id: number): Note => {
      const note = this.#db.get<Note>(`${select} AND id = ?`, project, id);
      if (!note) throw new RethreadError('not-found', `${name} has no note ${id}.`);
      return note;
    };
    const keyOf = (id: number) => this.#db.value<string>('SELECT key FROM notes WHERE id = ?', get(id).id)!;
    const write = (key: string, text: string, fields?: object): Note => {
      this.#journal.record('note', key, {
        ...fields,
        text: checked(text),
        updatedAt: new Date().toISOString(),
      });
      return this.#db.get<Note>(`${select} AND key = ?`, project, key)!;
    };
    return {
      get,
      /** Oldest first. */
      list: () => this.#db.all<Note>(`${select} ORDER BY id`, project),
      add: (text: string, source?: { ref: string; messageId: string }) =>
        write(crypto.randomUUID(), text, { project: keys[0], ...source }),
      edit: (id: number, text: string) => write(keyOf(id), text),
      /** Gives the note as it was. */
      remove: (id: number) => {
        const note = get(id);
        this.#journal.record('note', keyOf(id), { text: null });
        return note;
      },
    };
  }
}

export type ProjectNotes = ReturnType<NoteBook['of']>;
