import type { Database } from '../../base/sqlite.ts';
import type { JournalEvent } from '../journal.ts';
import { CONDITION, PackTable } from './packs.ts';
import { StreamTable } from './streams.ts';

/** One device's numbered batches, and how far they have been read. */
export interface Series {
  readonly id: string;
  readonly device: string;
  readonly number: number;
  /** Of that batch. The next one names it. */
  readonly mac: string;
  /** When that batch was written, by its device's clock, and the refs that were open in an agent there. */
  readonly time: number;
  readonly running: readonly string[];
  /** Up to this number a checkpoint says all that the series does, so those batches are no longer needed. */
  readonly restated: number;
  /** The latest batch that some device could not read. */
  readonly doubted: number;
  /** Its device has gone on in another series. */
  readonly isClosed: boolean;
}

interface Values {
  /** Objects to delete unless a batch has announced them: uploads that are under way, and packs being dropped. */
  readonly litter: readonly string[];
  /** By key, when each object that is still missing was first missed. */
  readonly missingSince: Readonly<Record<string, number>>;
  /** How far the journal and the index had come when deletions were last carried out. */
  readonly reconciled: readonly [position: number, turn: number];
  /** What the projects were like when they were last matched with other devices'. */
  readonly matched: string;
}

const EVENT = `json_object('kind', kind, 'key', key, 'field', field, 'value', json(value), 'device', device, 'clock', clock)`;

/** What this library knows of the sync store. All of it can be read from the store again. */
export class SyncLedger {
  readonly streams: StreamTable;
  readonly packs: PackTable;
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
    this.streams = new StreamTable(db);
    this.packs = new PackTable(db, this.streams);
  }

  allSeries(): Series[] {
    return this.#db.json('SELECT json_group_array(json(record)) FROM sync_series');
  }

  /** One that is not known has nothing read. */
  series(id: string): Series {
    const known = this.#db.json<Series | null>('SELECT record FROM sync_series WHERE id = ?', id);
    return (
      known ?? {
        id,
        device: '',
        number: 0,
        mac: '',
        time: 0,
        running: [],
        restated: 0,
        doubted: 0,
        isClosed: false,
      }
    );
  }

  updateSeries(id: string, changes: Partial<Series>): void {
    this.#db.run(
      'REPLACE INTO sync_series VALUES (?, ?)',
      id,
      JSON.stringify({ ...this.series(id), ...changes }),
    );
  }

  /** Notes that the store has these events: in a pack, or with an empty `pack` in a batch. */
  noteEvents(events: readonly JournalEvent[], pack = ''): void {
    const sql = `INSERT INTO sync_events VALUES (?1, ?2, ?3, ?4, ?5, ?6)
      ON CONFLICT DO UPDATE SET clock = ?5, device = ?6 WHERE (?5, ?6) > (clock, device)`;
    for (const { kind, key, field, clock, device } of events)
      this.#db.run(sql, kind, key, field, pack, clock, device);
  }

  /** The journal's events that the store lacks, and has nothing later for. */
  unsentEvents(): JournalEvent[] {
    return this.#db.json(
      `SELECT json_group_array(${EVENT}) FROM journal WHERE NOT EXISTS (
         SELECT 1 FROM sync_events sent LEFT JOIN sync_packs ON sync_packs.key = pack
         WHERE (sent.kind, sent.key, sent.field) = (journal.kind, journal.key, journal.field)
           AND (sent.clock, sent.device) >= (journal.clock, journal.device)
           AND (pack = '' OR condition = ${CONDITION.sound}))`,
    );
  }

  value<Name extends keyof Values>(name: Name): Values[Name] | undefined {
    return (
      this.#db.json<Values[Name] | null>('SELECT value FROM sync_values WHERE name = ?', name) ?? undefined
    );
  }

  setValue<Name extends keyof Values>(name: Name, value: Values[Name]): void {
    if (JSON.stringify(this.value(name)) === JSON.stringify(value)) return;
    this.#db.run('REPLACE INTO sync_values VALUES (?, ?)', name, JSON.stringify(value));
  }

  /** Before another store is used. The originals here stay the streams that they are. */
  forgetStore(): void {
    this.#db.write(() => {
      for (const table of ['series', 'packs', 'pieces', 'events', 'values'])
        this.#db.exec(`DELETE FROM sync_${table}`);
      this.#db.exec(`UPDATE sync_streams SET stored = 0`);
    });
  }
}
