// What the user has said, as events that any device can merge in any order: the latest wins, field by field.
import type { Database } from '../base/sqlite.ts';

/** Sets one field of one thing, such as the `title` of the `session` with some ref. Null takes the value off. */
export interface JournalEvent {
  readonly kind: string;
  readonly key: string;
  readonly field: string;
  readonly value: unknown;
  readonly device: string;
  /** A hybrid logical clock: see `clockAt`. It is later than every event that its device had seen. */
  readonly clock: number;
}

/** Brings the table that is read day to day in line with the winning value of each field. */
export type Applier = (key: string, fields: Readonly<Record<string, unknown>>) => void;

/** Milliseconds, with room below them to count events. */
const clockAt = (time: number): number => time * 1024;

const SELECT = `SELECT json_group_array(json_object(
  'position', position, 'kind', kind, 'key', key, 'field', field, 'value', json(value), 'device', device, 'clock', clock))`;

/** An event that has lost is dropped, so the title of a deleted session does not live on here. */
export class Journal {
  readonly #db: Database;
  readonly #deviceId: () => string;
  readonly #appliers = new Map<string, Applier>();

  constructor(db: Database, deviceId: () => string) {
    this.#db = db;
    this.#deviceId = deviceId;
  }

  /** Events of a kind that nothing follows are still kept and passed on, since a later release may have made them. */
  follow(kind: string, apply: Applier): void {
    this.#appliers.set(kind, apply);
  }

  /** Records a change that was made on this device. */
  record(kind: string, key: string, fields: object): void {
    const entries: [string, unknown][] = Object.entries(fields);
    if (entries.length === 0) return;
    const device = this.#deviceId();
    this.#db.write(() => {
      const seen = this.#db.value<number>('SELECT max(clock) FROM journal') ?? 0;
      const clock = Math.max(clockAt(Date.now()), seen + 1);
      this.merge(entries.map(([field, value = null]) => ({ kind, key, field, value, device, clock })));
    });
  }

  /** Returns the events that won. Merging one again changes nothing. */
  merge(events: readonly JournalEvent[]): JournalEvent[] {
    return this.#db.write(() => {
      const won = events.filter((event) => this.#put(event));
      for (const { kind, key } of new Map(won.map((one) => [`${one.kind} ${one.key}`, one])).values())
        this.#appliers.get(kind)?.(key, this.fields(kind, key));
      return won;
    });
  }

  #put({ kind, key, field, value, device, clock }: JournalEvent): boolean {
    const row = [kind, key, field, clock, device, JSON.stringify(value)];
    const rival =
      'SELECT 1 FROM journal WHERE (kind, key, field) = (?, ?, ?) AND (clock, device, value) >= (?, ?, ?)';
    if (this.#db.get(rival, ...row)) return false;
    this.#db.run(
      'REPLACE INTO journal (kind, key, field, clock, device, value) VALUES (?, ?, ?, ?, ?, ?)',
      ...row,
    );
    return true;
  }

  /** Drops a thing's events here, and records nothing. */
  forget(kind: string, key: string): void {
    this.#db.run('DELETE FROM journal WHERE kind = ? AND key = ?', kind, key);
  }

  fields(kind: string, key: string): Record<string, unknown> {
    const sql = `SELECT json_group_object(field, json(value)) FROM journal WHERE kind = ? AND key = ? AND value <> 'null'`;
    return this.#db.json(sql, kind, key);
  }

  /** The names of the fields that another device set last. */
  fieldsOfOthers(kind: string, key: string): string[] {
    const sql = 'SELECT json_group_array(field) FROM journal WHERE kind = ? AND key = ? AND device <> ?';
    return this.#db.json(sql, kind, key, this.#deviceId());
  }

  /** Goes up with every event that wins. */
  get position(): number {
    return this.#db.value<number>(`SELECT seq FROM sqlite_sequence WHERE name = 'journal'`) ?? 0;
  }

  keys(kind: string): string[] {
    return this.#db.json('SELECT json_group_array(DISTINCT key) FROM journal WHERE kind = ?', kind);
  }

  /** In the order in which they reached this library. The last `position` is where to go on from. */
  after(position: number): (JournalEvent & { readonly position: number })[] {
    return this.#db.json(
      `${SELECT} FROM (SELECT * FROM journal WHERE position > ? ORDER BY position)`,
      position,
    );
  }
}
