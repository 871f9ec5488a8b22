import { RethreadError } from '../base/errors.ts';
import type { Database } from '../base/sqlite.ts';
import type { Library } from '../library/library.ts';
import type { Project } from './project.ts';

export interface Note {
  /** Never used again after its note is removed. */
  readonly id: number;
  readonly text: string;
  /** The session and the message that it was saved from. */
  readonly ref: string | null;
  readonly messageId: string | null;
  readonly updatedAt: string;
}

/** The way back to the message that a note was saved from, if it was. */
export const originOf = ({ ref, messageId }: Note): string[] =>
  ref ? [`(from ${ref}, message ${messageId})`] : [];

const COLUMNS = 'id, text, ref, message AS messageId, updated_at AS updatedAt';

/** SQLite would end the text at a NUL. */
const cleaned = (text: string) => text.replaceAll('\0', '').trim().toWellFormed();

function checked(text: string): string {
  const kept = cleaned(text);
  if (!kept) throw new RethreadError('usage', 'A note needs some text.');
  return kept;
}

/** A note as a backup has it. `project` is its project's root. */
export type ProjectNote = Omit<Note, 'id'> & { readonly project: string };

export const allNotes = ({ db }: Library): ProjectNote[] =>
  db.all('SELECT project, text, ref, message AS messageId, updated_at AS updatedAt FROM notes ORDER BY id');

const INSERT = 'INSERT INTO notes (project, text, ref, message, updated_at) VALUES (?, ?, ?, ?, ?)';

/** Adds those whose project has no note with their text, and returns how many. */
export function addMissingNotes(library: Library, notes: readonly ProjectNote[]): number {
  const keyOf = ({ project, text }: ProjectNote) => `${project}\0${cleaned(text)}`;
  return library.db.write(() => {
    const known = new Set(allNotes(library).map(keyOf));
    const missing = notes.filter((note) => cleaned(note.text) && !known.has(keyOf(note)));
    for (const { project, text, ref, messageId, updatedAt } of missing)
      library.db.run(INSERT, project, cleaned(text), ref, messageId, updatedAt);
    return missing.length;
  });
}

/** A project's notes. They are in the library, so every worktree has the same. */
export class Memory {
  readonly #db: Database;
  readonly #project: Project;

  constructor(library: Library, project: Project) {
    this.#db = library.db;
    this.#project = project;
  }

  /** Oldest first. */
  list(): Note[] {
    return this.#db.all<Note>(
      `SELECT ${COLUMNS} FROM notes WHERE project = ? ORDER BY id`,
      this.#project.root,
    );
  }

  get(id: number): Note {
    const { root, name } = this.#project;
    const note = this.#db.get<Note>(`SELECT ${COLUMNS} FROM notes WHERE project = ? AND id = ?`, root, id);
    if (!note) throw new RethreadError('not-found', `${name} has no note ${id}.`);
    return note;
  }

  add(text: string, source?: { ref: string; messageId: string }): Note {
    return this.get(
      this.#db.run(
        INSERT,
        this.#project.root,
        checked(text),
        source?.ref ?? null,
        source?.messageId ?? null,
        new Date().toISOString(),
      ),
    );
  }

  edit(id: number, text: string): Note {
    const now = new Date().toISOString();
    this.#db.run(
      'UPDATE notes SET text = ?, updated_at = ? WHERE id = ?',
      checked(text),
      now,
      this.get(id).id,
    );
    return this.get(id);
  }

  /** Gives the note as it was. */
  remove(id: number): Note {
    const note = this.get(id);
    this.#db.run('DELETE FROM notes WHERE id = ?', id);
    return note;
  }
}
