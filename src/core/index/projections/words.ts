// The word index. Both projections store their words as segments, and so share a version.
import type { Database } from '../../base/sqlite.ts';
import { checksumOf } from '../checksums.ts';
import { addPassages, conversationPassages, toolPassages } from '../text/passages.ts';
import { SegmentBuilder } from '../words/segment-builder.ts';
import { FULL_SEGMENT, FULL_SEGMENT_DOCUMENTS, type Owner, SegmentTable } from '../words/segment-table.ts';
import type { Batch, Projection } from './projection.ts';

const WORDS_VERSION = 4;

const segmentBatch = (db: Database, words: SegmentBuilder<Owner>): Omit<Batch, 'add'> => ({
  isFull: () => words.size > FULL_SEGMENT || words.documentCount > FULL_SEGMENT_DOCUMENTS,
  finish() {
    const segment = words.finish();
    return () => new SegmentTable(db).add(segment, (owner) => owner);
  },
});

export const conversationWords: Projection = {
  name: 'conversation words',
  version: WORDS_VERSION,
  schema: `
  -- The word index: see words/segment.ts. A block's id is its segment's, followed by the 32 bits of its key.
  CREATE TABLE segments (id INTEGER PRIMARY KEY, kind TEXT NOT NULL, size INTEGER NOT NULL, documents BLOB NOT NULL, checksum INTEGER NOT NULL);
  CREATE TABLE blocks (id INTEGER PRIMARY KEY, words BLOB NOT NULL, postings BLOB NOT NULL, checksum INTEGER NOT NULL);`,
  isUrgent: true,
  start(db) {
    const words = new SegmentBuilder<Owner>('conversation');
    return {
      ...segmentBatch(db, words),
      add: (owner, entries, position) => addPassages(words, owner, conversationPassages(entries, position)),
    };
  },
  scrub: (db) => new SegmentTable(db).scrub(),
};

/** Tool input and output, and reasoning. Each chunk also gets a filter that rules out phrases. */
export const toolWords: Projection = {
  name: 'tool words',
  version: WORDS_VERSION,
  schema: `CREATE TABLE pairs (chunk INTEGER PRIMARY KEY, bits BLOB NOT NULL, checksum INTEGER NOT NULL);`,
  start(db) {
    const words = new SegmentBuilder<Owner>('tools');
    const batch = segmentBatch(db, words);
    const filters: [Owner, Uint8Array][] = [];
    return {
      ...batch,
      add(owner, entries, position) {
        addPassages(words, owner, toolPassages(entries, position));
        const conversation = conversationPassages(entries, position).map((passage) => passage[3]);
        filters.push([owner, words.takeFilter(conversation)]);
      },
      finish() {
        const [writeSegment, taken] = [batch.finish(), filters.splice(0)];
        return () => {
          writeSegment();
          for (const [{ chunk }, bits] of taken)
            db.run(
              'REPLACE INTO pairs SELECT id, ?, ? FROM chunks WHERE id = ?',
              bits,
              checksumOf(bits),
              chunk,
            );
        };
      },
    };
  },
  drop: (db, chunk) => db.run('DELETE FROM pairs WHERE chunk = ?', chunk),
};
