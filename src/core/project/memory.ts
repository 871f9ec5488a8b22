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

function checked(text: string): string {
  // SQLite would end the text at a NUL.
  const kept = text.replaceAll('\0', '').trim().toWellFormed();
  if (!kept) throw new RethreadError('usage', 'A note needs some text.');
  return kept;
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
        'INSERT INTO notes (project, text, ref, message, updated_at) VALUES (?, ?, ?, ?, ?)',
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
