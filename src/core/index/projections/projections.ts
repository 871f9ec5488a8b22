import type { Database } from '../../base/sqlite.ts';
import type { Entry } from '../../session/entries.ts';
import type { Owner } from '../words/segment-table.ts';
import { edits } from './edits.ts';
import type { Batch, Projection } from './projection.ts';
import { usage } from './usage.ts';
import { conversationWords, toolWords } from './words.ts';

/** Add a new one at the end: its place here is its bit in `chunks.projected`. */
export const PROJECTIONS: readonly Projection[] = [conversationWords, toolWords, usage, edits];

export const bitsOf = (projections: readonly Projection[]): number =>
  projections.reduce((bits, one) => bits | (1 << PROJECTIONS.indexOf(one)), 0);

export function outdatedProjections(db: Database): Projection[] {
  const versions = db.json<Partial<Record<string, number>>>(
    'SELECT json_group_object(name, version) FROM projections',
  );
  return PROJECTIONS.filter(({ name, version }) => (versions[name] ?? 0) < version);
}

/** Gives each new or changed projection empty tables, which the next refresh fills. */
export function resetOutdatedProjections(db: Database): void {
  if (outdatedProjections(db).length === 0) return;
  db.write(() => {
    for (const projection of outdatedProjections(db)) {
      const { name, version, schema } = projection;
      for (const [, table] of schema.matchAll(/CREATE TABLE (\w+)/g))
        db.exec(`DROP TABLE IF EXISTS ${table}`);
      db.exec(schema);
      db.run('REPLACE INTO projections VALUES (?, ?)', name, version);
      db.run('UPDATE chunks SET projected = projected & ~?', bitsOf([projection]));
    }
    db.exec(
      'UPDATE sources SET pending = (SELECT total(end - start) + 1 FROM chunks WHERE source = sources.id) WHERE session_id IS NOT NULL',
    );
  });
}

/** Chunks on their way into the projections. */
export class ProjectionBatch {
  readonly #db: Database;
  readonly #batches = new Map<Projection, Batch>();
  readonly #added: [Owner, bits: number][] = [];

  constructor(db: Database) {
    this.#db = db;
  }

  add(owner: Owner, entries: readonly Entry[], position: number, projections = PROJECTIONS): void {
    for (const projection of projections) {
      if (!this.#batches.has(projection)) this.#batches.set(projection, projection.start(this.#db));
      this.#batches.get(projection)?.add(owner, entries, position);
    }
    this.#added.push([owner, bitsOf(projections)]);
  }

  get isFull(): boolean {
    return [...this.#batches.values()].some((batch) => batch.isFull?.());
  }

  /** Starts anew, and returns what writes it within a transaction. */
  finish(): () => void {
    const [writes, added] = [
      Array.from(this.#batches.values(), (batch) => batch.finish()),
      this.#added.splice(0),
    ];
    return () => {
      for (const write of writes) write();
      for (const [{ chunk }, bits] of added)
        this.#db.run('UPDATE chunks SET projected = projected | ? WHERE id = ?', bits, chunk);
    };
  }
}
