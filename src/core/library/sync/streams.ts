import type { Database } from '../../base/sqlite.ts';
import { DELETED_CONTENT } from '../deletions.ts';
import { mirrorName } from '../mirrors.ts';

/** Where a session works on its device. */
export interface Workplace {
  /** As the agent recorded it. */
  readonly cwd: string;
  /** The key of its project there, and the folder's place in that project's worktree. */
  readonly project: string;
  readonly subfolder: string;
  /** The tip of the session's branch there. */
  readonly commit?: string;
}

/** One originals file of one device, as a batch tells of it. The description of the greatest `size` holds. */
export interface StreamDescription {
  readonly id: string;
  readonly device: string;
  readonly agent: string;
  readonly format: string;
  readonly size: number;
  /** A hash of the bytes just before `size`, by which its owner tells that the file has only grown. */
  readonly tail: string;
  /** Of the session at this size: see `contentHashOf`. */
  readonly contentHash: string;
  readonly activeAt: number;
  readonly workplace?: Workplace;
}

export interface Stream {
  readonly id: string;
  readonly device: string;
  /** Of its originals here: one of this library's own sources, or a mirror. */
  readonly name: string;
  /** How many bytes this library has. */
  readonly held: number;
  /** How many of its first bytes are in packs that are not in doubt. */
  readonly stored: number;
  /** Absent until it is first sent. */
  readonly description: StreamDescription | null;
}

const STREAM = `json_object('id', id, 'device', device, 'name', name, 'stored', stored, 'description', json(description),
  'held', coalesce((SELECT size FROM originals WHERE originals.name = sync_streams.name), 0))`;

/** Every stream that the store has told of, and which originals here each is. */
export class StreamTable {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  #where(condition: string, ...values: string[]): Stream[] {
    return this.#db.json(
      `SELECT json_group_array(${STREAM}) FROM sync_streams WHERE ${condition}`,
      ...values,
    );
  }

  get(id: string): Stream | undefined {
    return this.#where('id = ?', id)[0];
  }

  named(name: string): Stream | undefined {
    return this.#where('name = ?', name)[0];
  }

  descriptions(): StreamDescription[] {
    return this.#db.json('SELECT json_group_array(json(description)) FROM sync_streams WHERE size > 0');
  }

  /** The folders that other devices' sessions work in. */
  workplaces(): Workplace[] {
    return this.#db.json(
      `SELECT json_group_array(json(workplace)) FROM (
         SELECT DISTINCT json_remove(description -> 'workplace', '$.commit') AS workplace FROM sync_streams WHERE instr(name, '@')
       ) WHERE workplace IS NOT NULL`,
    );
  }

  describe(description: StreamDescription): void {
    const { id, device, size, contentHash } = description;
    this.#db.run(
      `INSERT INTO sync_streams (id, device, size, content_hash, name, description) VALUES (?1, ?2, ?3, ?4, ?5, ?6)
       ON CONFLICT (id) DO UPDATE SET size = ?3, content_hash = ?4, description = ?6 WHERE ?3 > size AND device = ?2`,
      id,
      device,
      size,
      contentHash,
      mirrorName(id, device),
      JSON.stringify(description),
    );
  }

  /** Says that one of this library's own sources is this stream. */
  claim(id: string, device: string, name: string): void {
    this.release(name);
    const sql = `INSERT INTO sync_streams (id, device, name) VALUES (?1, ?2, ?3) ON CONFLICT (id) DO UPDATE SET name = ?3`;
    this.#db.run(sql, id, device, name);
  }

  /** For a source whose originals are gone or have been replaced. Its stream is then mirrored like any other. */
  release(name: string): void {
    this.#db.run(`UPDATE sync_streams SET name = id || '@' || device WHERE name = ?`, name);
  }

  /** Those that are not deleted, and of which the store has more than the mirror here. */
  behind(): Stream[] {
    return this.#where(
      `rowid IN (
         SELECT stream.rowid FROM sync_streams stream INDEXED BY sync_streams_sizes LEFT JOIN originals USING (name)
         WHERE instr(name, '@') AND stream.size > coalesce(originals.size, 0)
       ) AND content_hash NOT IN (${DELETED_CONTENT})`,
    );
  }

  /** The originals here of which the store lacks something, or has more than can be theirs. */
  unsent(): { agent: string; name: string; size: number }[] {
    return this.#db.json(
      `SELECT json_group_array(json_object('agent', agent, 'name', name, 'size', originals.size))
       FROM originals LEFT JOIN sync_streams stream INDEXED BY sync_streams_sizes USING (name)
       WHERE stored IS NULL OR stored < originals.size OR (stream.size > originals.size AND NOT instr(name, '@'))`,
    );
  }

  isDeleted(contentHash: string): boolean {
    return this.#db.get(`${DELETED_CONTENT} AND seen.field = ?`, contentHash) !== undefined;
  }

  /** The deleted streams of which there is still a mirror here. */
  deletedMirrors(): Stream[] {
    return this.#where(
      `content_hash IN (${DELETED_CONTENT}) AND instr(name, '@') AND name IN (SELECT name FROM originals)`,
    );
  }

  /** The content hash that the store has of a source, if this library has all of that. */
  contentHashHeld(name: string): string | undefined {
    const { held = 0, description } = this.named(name) ?? {};
    return description && held >= description.size ? description.contentHash : undefined;
  }

  setStored(id: string, stored: number): void {
    this.#db.run('UPDATE sync_streams SET stored = ? WHERE id = ?', stored, id);
  }
}
