import { Recent } from '../../base/recent.ts';
import { Documents } from './documents.ts';
import { addPostings, findWords } from './postings.ts';
import type { FoundBlock, SegmentTable } from './segment-table.ts';
import { KEY_BYTES, keyOf, type Kind, LISTED_PREFIX, PREFIX_MARK } from './segment.ts';

export interface Pattern {
  readonly word: string;
  readonly isPrefix?: boolean;
}

const BLOCK_CACHE_BYTES = 16 * 1024 * 1024;
const ENTRY_BYTES = 200;

/** Answers questions about words, for one state of the index. An answer is an array of counts by document. */
export class WordIndex {
  readonly documents: Documents;
  readonly #table: SegmentTable;
  readonly #blocks = new Recent<string, FoundBlock[]>(BLOCK_CACHE_BYTES, (blocks) =>
    blocks.reduce((sum, { words, postings }) => sum + words.length + postings.length, ENTRY_BYTES),
  );

  constructor(table: SegmentTable) {
    this.documents = new Documents(table);
    this.#table = table;
  }

  /** Counts for conversation leave no room for the documents of tools, and so cost less. */
  newCounts(kind: Kind): Int32Array {
    return new Int32Array(kind === 'tools' ? this.documents.count : this.documents.conversationCount);
  }

  /** The blocks that may have a word. They are cached by its first bytes, which its other forms mostly share. */
  blocksWith(kind: Kind, bytes: Uint8Array, isPrefix: boolean): readonly FoundBlock[] {
    const start = bytes.subarray(0, KEY_BYTES);
    const isRange = isPrefix || (bytes.length > LISTED_PREFIX && !start.includes(PREFIX_MARK));
    const first = keyOf(start, 0, start.length);
    const last = isRange ? keyOf(start, 0, start.length, 0xff) : first;
    return this.#blocks.get(`${kind} ${isRange} ${first}`, () =>
      this.#table.blocks(kind, first, last, isRange ? start : Uint8Array.of(bytes.length, ...start)),
    );
  }

  /** Adds how often each document has the word. */
  count(kind: Kind, { word, isPrefix = false }: Pattern, counts: Int32Array): Int32Array {
    const own = Buffer.from(word);
    const hasOwnList = isPrefix && own.length <= LISTED_PREFIX;
    const bytes = hasOwnList ? Uint8Array.of(...own, PREFIX_MARK) : own;
    for (const { segment, words, postings } of this.blocksWith(kind, bytes, isPrefix && !hasOwnList)) {
      const first = this.documents.firsts.get(segment) ?? 0;
      for (const { postingsStart, postingsEnd } of findWords(words, bytes, isPrefix && !hasOwnList))
        addPostings(kind, postings, postingsStart, postingsEnd, counts, first);
    }
    return counts;
  }

  /** For each document, the count of the word that it has least often. So 0 unless it has them all. */
  countAll(kind: Kind, patterns: readonly Pattern[]): Int32Array {
    let least: Int32Array | undefined;
    // Long words are rare, and may leave no document in which to look for the rest.
    for (const pattern of patterns.toSorted((a, b) => b.word.length - a.word.length)) {
      const counts = this.count(kind, pattern, this.newCounts(kind));
      if (patterns.length === 1 || !keepLeast(counts, least ?? counts)) return counts;
      least = counts;
    }
    return least ?? this.newCounts(kind);
  }
}

/** Returns whether any count is left. */
function keepLeast(counts: Int32Array, others: Int32Array): boolean {
  let any = 0;
  for (let at = 0, end = counts.length; at < end; at++)
    any |= counts[at]! > others[at]! ? (counts[at] = others[at]!) : counts[at]!;
  return any !== 0;
}
