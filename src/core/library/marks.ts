import type { Database } from '../base/sqlite.ts';
import type { MessageRange, Relation } from '../session/model.ts';
import type { Journal } from './journal.ts';
import { CURRENT_REF } from './ref-aliases.ts';

/** What the user has said about a session. It applies over the index at query time. */
export interface Marks {
  readonly title?: string;
  readonly favorite?: boolean;
  readonly archived?: boolean;
  readonly deleted?: boolean;
  /** Of a deleted session: its last activity when it was deleted. */
  readonly lastActiveAt?: number;
  /** In a tab, so that retention leaves it. Whoever sets this takes it off. */
  readonly open?: boolean;
  /** Brought back with `re-add` while there was a limit, so that retention leaves it. */
  readonly readded?: boolean;
  /** Where the session's folder is now. */
  readonly cwd?: string;
  readonly resumeArgs?: readonly string[];
  /** A ref, for a fork or handoff that Rethread made. */
  readonly parent?: string;
  readonly relation?: Relation;
  /** When Rethread wrote it as a fork or handoff. Its messages may have the times of those that it copied. */
  readonly forkedAt?: number;
  /** The copy that carries it on, made because the agent's file here was behind another device's. */
  readonly supersededBy?: string;
  /** Its last activity then. Until it has more, it counts as archived. */
  readonly supersededAt?: number;
  /** When a new fork was opened, until it is first closed. */
  readonly openedAt?: number;
  /** Of a fork that was closed unused: it is not listed unless it has activity after this time. */
  readonly unusedThrough?: number;
  /** Who wrote the replies that it was handed, in order. */
  readonly authors?: readonly Author[];
  readonly chat?: ChatMarks;
}

/** An agent, as it is shown, and the id of the last message in a run of its turns. */
export interface Author {
  readonly label: string;
  readonly last: string;
}

/** How a session was last held in a chat. */
export interface ChatMarks {
  readonly profile: string;
  /** In a Chat the agent can read, but cannot edit or run anything. */
  readonly kind: 'chat' | 'agent';
  /** The model, the mode and the like, by the agent's id for each. */
  readonly chosen: Readonly<Record<string, string>>;
  readonly hasFailed?: boolean;
  /** Its log was started with `session.autoSave` off. */
  readonly isTemporary?: boolean;
  /** The messages that it shows from before a handoff, but that did not fit in what the agent was given. */
  readonly dropped?: readonly MessageRange[];
}

/** These go through the journal, and so hold on every device. The others are about this machine. */
const SHARED = [
  'title',
  'favorite',
  'archived',
  'deleted',
  'lastActiveAt',
  'parent',
  'relation',
  'forkedAt',
  'supersededBy',
  'supersededAt',
] as const;

export class MarkBook {
  readonly #db: Database;
  readonly #journal: Journal;

  constructor(db: Database, journal: Journal) {
    this.#db = db;
    this.#journal = journal;
    journal.follow('session', (ref, fields) =>
      this.#store(ref, {
        ...this.get(ref),
        ...Object.fromEntries(SHARED.map((name) => [name, fields[name]])),
      }),
    );
  }

  all(): Map<string, Marks> {
    return this.#db.map('ref, json(marks)', 'marks');
  }

  /** The last activity that each deletion covers, by ref, for deletions that came from a backup or from another device. */
  importedDeletions(thisDevice: () => string): Map<string, number> {
    const sql = `SELECT json_group_array(json_array(ref, marks ->> 'lastActiveAt', iif(ref IN (SELECT ref FROM removals), device, '')))
      FROM marks CROSS JOIN journal ON (kind, key, field, value) = ('session', ref, 'deleted', 'true')
      WHERE marks ->> 'lastActiveAt' IS NOT NULL
        AND (ref NOT IN (SELECT ref FROM removals) OR EXISTS (SELECT 1 FROM journal WHERE kind = 'device'))`;
    const deletions = this.#db.json<[ref: string, time: number, removedBy: string][]>(sql);
    return new Map(deletions.flatMap(([ref, time, by]) => (by && by === thisDevice() ? [] : [[ref, time]])));
  }

  get(ref: string): Marks {
    return this.#db.json<Marks | null>(`SELECT marks FROM marks WHERE ref = ${CURRENT_REF}`, ref) ?? {};
  }

  /** An undefined value takes the mark off. */
  set(ref: string, changes: Marks): void {
    this.#db.write(() => this.replace(ref, { ...this.get(ref), ...changes }));
  }

  replace(given: string, marks: Marks): void {
    this.#db.write(() => {
      const ref = this.#db.value<string>(`SELECT ${CURRENT_REF}`, given) ?? given;
      const before = this.get(ref);
      const changed = SHARED.filter((name) => marks[name] !== before[name]);
      this.#store(ref, marks);
      this.#journal.record('session', ref, Object.fromEntries(changed.map((name) => [name, marks[name]])));
    });
  }

  /** Drops a former ref's marks here without telling other devices, where it may name another conversation. */
  forget(former: string): void {
    this.#db.run('DELETE FROM marks WHERE ref = ?', former);
    this.#journal.forget('session', former);
  }

  #store(ref: string, marks: Marks): void {
    this.#db.run('INSERT OR REPLACE INTO marks VALUES (?, ?)', ref, JSON.stringify(marks));
  }
}
