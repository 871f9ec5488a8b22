import { Recent } from '../../base/recent.ts';
import { Documents } from './documents.ts';
import { addPostings, findWords } from './postings.ts';
import type { FoundBlock, SegmentTable } from './segment-table.ts';
import { KEY_BYTES, keyOf, type Kind, LISTED_PREFIX, PREFIX_MARK } from './segment.ts';

export interface Pattern {
  readonly word: string;
  readonly isPrefix?: boolean;
}

/** Where a pattern's words may be. */
export interface Probe {
  readonly bytes: Uint8Array;
  readonly isPrefix: boolean;
  readonly blocks: readonly FoundBlock[];
}

const BLOCK_CACHE_BYTES = 16 * 1024 * 1024;
const POSITION_CACHE_BYTES = 4 * 1024 * 1024;
const ENTRY_BYTES = 200;

/** Answers questions about words, for one state of the index. An answer is an array of counts by document. */
export class WordIndex {
  readonly documents: Documents;
  readonly #table: SegmentTable;
  readonly #blocks = new Recent<string, FoundBlock[]>(BLOCK_CACHE_BYTES, (blocks) =>
    blocks.reduce((sum, { words, postings }) => sum + words.length + postings.length, ENTRY_BYTES),
  );
  readonly #positions = new Recent<string, Uint16Array>(
    POSITION_CACHE_BYTES,
    ({ byteLength }) => byteLength + ENTRY_BYTES,
  );

  constructor(table: SegmentTable) {
    this.documents = new Documents(table);
    this.#table = table;
  }

  /** Counts for conversation leave no room for work, and so cost less. */
  newCounts(kind: Kind): Int32Array {
    return new Int32Array(kind === 'work' ? this.documents.count : this.documents.saidCount);
  }

  /** A word's forms, and the word as it is typed further, mostly start alike and so share what is read. */
  #probe(kind: Kind, bytes: Uint8Array, isPrefix: boolean): Probe {
    const start = bytes.subarray(0, KEY_BYTES);
    const isRange = isPrefix || (bytes.length > LISTED_PREFIX && !start.includes(PREFIX_MARK));
    const first = keyOf(start, 0, start.length);
    const last = isRange ? keyOf(start, 0, start.length, 0xff) : first;
    const blocks = this.#blocks.get(`${kind} ${isRange} ${first}`, () =>
      this.#table.blocks(kind, first, last, isRange ? start : Uint8Array.of(bytes.length, ...start)),
    );
    return { bytes, isPrefix, blocks };
  }

  /** For the pattern's own words, which have positions, rather than a list that was made for a prefix. */
  probe(kind: Kind, { word, isPrefix = false }: Pattern): Probe {
    return this.#probe(kind, Buffer.from(word), isPrefix);
  }

  positions(block: FoundBlock): Uint16Array {
    return this.#positions.get(`${block.segment} ${block.key}`, () => this.#table.positions(block));
  }

  /** Adds how often each document has the word. For a prefix, `exact` gets how often it stands whole. */
  count(kind: Kind, pattern: Pattern, counts: Int32Array, exact?: Int32Array): Int32Array {
    const own = Buffer.from(pattern.word);
    const isListed = pattern.isPrefix && own.length <= LISTED_PREFIX;
    if (isListed && exact) this.count(kind, { word: pattern.word }, exact);
    const { bytes, isPrefix, blocks } = isListed
      ? this.#probe(kind, Uint8Array.of(...own, PREFIX_MARK), false)
      : this.probe(kind, pattern);
    for (const block of blocks) {
      const first = this.documents.spans.get(block.segment)?.first ?? 0;
      const { postings } = block;
      findWords(block.words, bytes, isPrefix).forEach(({ start, end, postingsStart, postingsEnd }) => {
        addPostings(kind, postings, postingsStart, postingsEnd, counts, first);
        if (exact && end - start === own.length)
          addPostings(kind, postings, postingsStart, postingsEnd, exact, first);
      });
    }
    return counts;
  }

  /** Not 0 for the documents that have all the words, wherever they stand. */
  all(kind: Kind, patterns: readonly Pattern[]): Int32Array {
    let common: Int32Array | undefined;
    // Long words are rare, and may leave nothing for the rest to be looked up for.
    for (const pattern of patterns.toSorted((a, b) => b.word.length - a.word.length)) {
      const counts = this.count(kind, pattern, this.newCounts(kind));
      if (patterns.length === 1) return counts;
      if (!keepShared(counts, common ?? counts, kind === 'work' ? this.documents.saidCount : 0))
        return counts;
      common = counts;
    }
    return common ?? this.newCounts(kind);
  }
}

/** Leaves 1 where both have a count, and 0 elsewhere. Returns whether any is left. */
export function keepShared(counts: Int32Array, others: Int32Array, from = 0): boolean {
  let any = 0;
  for (let at = from, end = counts.length; at < end; at++)
    any |= counts[at] = counts[at] !== 0 && others[at] !== 0 ? 1 : 0;
  return any !== 0;
}
