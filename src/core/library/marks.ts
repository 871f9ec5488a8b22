import type { Database } from '../base/sqlite.ts';
import type { Relation } from '../session/model.ts';

/** What the user has said about a session. It applies over the index at query time. */
export interface Marks {
  readonly title?: string;
  readonly favorite?: boolean;
  readonly archived?: boolean;
  readonly deleted?: boolean;
  /** In a tab, so that retention leaves it. Whoever sets this takes it off. */
  readonly open?: boolean;
  /** Where the session's folder is now. */
  readonly cwd?: string;
  readonly resumeArgs?: readonly string[];
  /** A ref, for a fork or handoff that Rethread made. */
  readonly parent?: string;
  readonly relation?: Relation;
}

export class MarkBook {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  all(): Map<string, Marks> {
    return new Map(
      this.#db.json<[string, Marks][]>('SELECT json_group_array(json_array(ref, json(marks))) FROM marks'),
    );
  }

  get(ref: string): Marks {
    return this.#db.json<Marks | null>('SELECT marks FROM marks WHERE ref = ?', ref) ?? {};
  }

  /** An undefined value takes the mark off. */
  set(ref: string, changes: Marks): void {
    this.#db.write(() => this.replace(ref, { ...this.get(ref), ...changes }));
  }

  replace(ref: string, marks: Marks): void {
    this.#db.run('INSERT OR REPLACE INTO marks VALUES (?, ?)', ref, JSON.stringify(marks));
  }
}
