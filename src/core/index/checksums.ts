// SQLite does not notice damage inside a value. In these it would mostly decode, and make a search miss.
import zlib from 'node:zlib';
import type { Database } from '../base/sqlite.ts';

type Value = Uint8Array | string | null;

/** By table, the columns that its `checksum` covers. */
const COVERED = {
  skeletons: ['stubs', 'details'],
  passages: ['text'],
  earlier: ['stubs', 'entries'],
  pairs: ['bits'],
  segments: ['documents'],
  blocks: ['words', 'postings'],
};

export const checksumOf = (...values: Value[]): number =>
  values.reduce((sum, value) => (value?.length ? zlib.crc32(value, sum) : sum), 0);

/** Throws as for any other damage. It reads the whole index. */
export function verifyChecksums(db: Database): void {
  for (const [table, columns] of Object.entries(COVERED)) {
    const rows = db.iterate<Record<string, Value> & { checksum: number }>(`SELECT * FROM ${table}`);
    db.decode(() => {
      for (const row of rows)
        if (checksumOf(...columns.map((column) => row[column] ?? null)) !== row.checksum)
          throw new Error(`${db.file}: a row of ${table} does not match its checksum`);
    });
  }
}
