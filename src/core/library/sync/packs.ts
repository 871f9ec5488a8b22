import type { Database } from '../../base/sqlite.ts';
import { DELETED_CONTENT } from '../deletions.ts';
import type { StreamTable } from './streams.ts';

export type Piece = readonly [stream: string, start: number, end: number];

/** A data object: pieces of streams one after another, then the events that hold a title or a note. */
export interface Pack {
  readonly key: string;
  /** SHA-256 of the encrypted object. */
  readonly hash: string;
  readonly pieces: readonly Piece[];
  readonly hasTexts: boolean;
}

/**
 * It only ever goes up, so devices agree on it in any order. What is in a `doubted` pack, which a device could not read,
 * or in a `lost` one, which went when the store was emptied, is sent again. Both may yet turn up.
 */
export const CONDITION = { sound: 0, doubted: 1, lost: 2, dropped: 3 } as const;

export type Condition = keyof typeof CONDITION;

export interface PlacedPiece {
  readonly pack: string;
  readonly start: number;
  readonly end: number;
  readonly condition: number;
}

const PACK = `json_object('key', key, 'hash', hash, 'hasTexts', json(iif(has_texts, 'true', 'false')), 'pieces', (
  SELECT json_group_array(json_array(stream, start, end) ORDER BY place) FROM sync_pieces WHERE pack = key))`;

/** The packs that the store has told of. */
export class PackTable {
  readonly #db: Database;
  readonly #streams: StreamTable;

  constructor(db: Database, streams: StreamTable) {
    this.#db = db;
    this.#streams = streams;
  }

  #where(condition: string, ...values: string[]): Pack[] {
    const sql = `SELECT json_group_array(${PACK}) FROM sync_packs WHERE hash <> '' AND condition < ${CONDITION.dropped}`;
    return this.#db.json(`${sql} AND ${condition}`, ...values);
  }

  all(): Pack[] {
    return this.#where('true');
  }

  /** Undefined if it was dropped, or never announced. */
  get(key: string): Pack | undefined {
    return this.#where('key = ?', key)[0];
  }

  withUnreadTexts(): Pack[] {
    return this.#where('has_texts AND NOT is_read');
  }

  /** Those that hold some of a deleted session, or a title or note that has been taken off. */
  withDeleted(): Pack[] {
    return this.#where(
      `key IN (
         SELECT pack FROM sync_streams CROSS JOIN sync_pieces ON stream = id WHERE content_hash IN (${DELETED_CONTENT})
         UNION ALL
         SELECT pack FROM sync_events INDEXED BY sync_events_in_packs CROSS JOIN journal USING (kind, key, field)
         WHERE pack <> '' AND value = 'null')`,
    );
  }

  keysIn(condition: Condition): string[] {
    return this.#db.json(
      'SELECT json_group_array(key) FROM sync_packs WHERE condition = ?',
      CONDITION[condition],
    );
  }

  conditionOf(key: string): number | undefined {
    return this.#db.value<number>('SELECT condition FROM sync_packs WHERE key = ?', key);
  }

  /** In the order of their starts. */
  piecesOf(stream: string): PlacedPiece[] {
    return this.#db.json(
      `SELECT json_group_array(json_object('pack', pack, 'start', start, 'end', end, 'condition', condition) ORDER BY start)
       FROM sync_pieces CROSS JOIN sync_packs ON key = pack WHERE stream = ?`,
      stream,
    );
  }

  /** The ranges before `size` that no sound pack holds. */
  gapsOf(stream: string, size: number): [start: number, end: number][] {
    const gaps: [number, number][] = [];
    let at = 0;
    for (const { start, end, condition } of this.piecesOf(stream)) {
      if (condition !== CONDITION.sound || start >= size) continue;
      if (start > at) gaps.push([at, start]);
      at = Math.max(at, end);
    }
    return at < size ? [...gaps, [at, size]] : gaps;
  }

  /** Takes in news of packs, in any order and any number of times. The streams must have been described. */
  learn(packs: readonly Pack[], conditions: Partial<Record<Condition, readonly string[]>>): void {
    const changed = new Set<string>();
    for (const { key, hash, hasTexts, pieces } of packs) {
      if (this.conditionOf(key) === CONDITION.dropped || this.get(key)) continue;
      this.#db.run(
        `INSERT INTO sync_packs (key, hash, condition, has_texts) VALUES (?1, ?2, 0, ?3)
         ON CONFLICT DO UPDATE SET hash = ?2, has_texts = ?3`,
        key,
        hash,
        Number(hasTexts),
      );
      for (const [place, piece] of pieces.entries()) {
        this.#db.run('INSERT INTO sync_pieces VALUES (?, ?, ?, ?, ?)', key, place, ...piece);
        changed.add(piece[0]);
      }
    }
    for (const condition of ['doubted', 'lost', 'dropped'] as const) {
      for (const key of conditions[condition] ?? []) {
        for (const [stream] of this.get(key)?.pieces ?? []) changed.add(stream);
        this.#db.run(
          `INSERT INTO sync_packs (key, hash, condition, has_texts) VALUES (?1, '', ?2, 0)
           ON CONFLICT DO UPDATE SET condition = max(condition, ?2)`,
          key,
          CONDITION[condition],
        );
        if (condition !== 'dropped') continue;
        this.#db.run('DELETE FROM sync_pieces WHERE pack = ?', key);
        this.#db.run(`DELETE FROM sync_events WHERE pack = ? AND pack <> ''`, key);
        this.markRead(key);
      }
    }
    for (const stream of changed)
      this.#streams.setStored(stream, this.gapsOf(stream, Number.MAX_SAFE_INTEGER)[0]?.[0] ?? 0);
  }

  markRead(key: string): void {
    this.#db.run('UPDATE sync_packs SET is_read = 1 WHERE key = ?', key);
  }
}
