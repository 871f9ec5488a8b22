import { Recent } from '../../base/recent.ts';
import { sharedStart } from '../text/words.ts';
import { Documents } from './documents.ts';
import { addPostings, findWords, wordAt } from './postings.ts';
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

  #add(kind: Kind, pattern: Pattern, counts: Int32Array, weight: number, only?: readonly string[]): void {
    const { word, isPrefix = false } = pattern;
    const own = Buffer.from(word);
    const hasOwnList = isPrefix && own.length <= LISTED_PREFIX;
    const bytes = hasOwnList ? Uint8Array.of(...own, PREFIX_MARK) : own;
    const lengths = only?.map((one) => Buffer.byteLength(one));
    for (const { segment, words, postings } of this.blocksWith(kind, bytes, isPrefix && !hasOwnList)) {
      const first = this.documents.firsts.get(segment) ?? 0;
      for (const posted of findWords(words, bytes, isPrefix && !hasOwnList))
        if (!only || (lengths?.includes(posted.end - posted.start) && only.includes(wordAt(words, posted))))
          addPostings(kind, postings, posted.postingsStart, posted.postingsEnd, counts, first, weight);
    }
  }

  /** Adds how often each document has the word, times `weight`. */
  count(kind: Kind, pattern: Pattern, counts: Int32Array, weight = 1): Int32Array {
    this.#add(kind, pattern, counts, weight);
    return counts;
  }

  /** Adds how often each document has any of these words. Those that start alike, as a word's forms do, take one pass. */
  countAny(kind: Kind, words: readonly string[], counts: Int32Array): void {
    const startOf = (word: string) => word.slice(0, KEY_BYTES);
    for (const start of new Set(words.map(startOf))) {
      const alike = words.filter((word) => startOf(word) === start);
      this.#add(kind, { word: sharedStart(alike), isPrefix: alike.length > 1 }, counts, 1, alike);
    }
  }

  /** For each document, the count of the word that it has least often. So 0 unless it has them all. */
  countAll(kind: Kind, patterns: readonly Pattern[]): Int32Array {
    // Long words are rare, and may leave no document in which to look for the rest.
    const [longest, ...others] = patterns.toSorted((a, b) => b.word.length - a.word.length);
    let least = longest ? this.count(kind, longest, this.newCounts(kind)) : this.newCounts(kind);
    let candidates = others.length > 0 ? documentsIn(least) : [];
    for (const pattern of others) {
      if (candidates.length === 0) break;
      const [counts, before] = [this.count(kind, pattern, this.newCounts(kind)), least];
      candidates = candidates.filter((document) => counts[document] !== 0);
      least = this.newCounts(kind);
      for (const document of candidates) least[document] = Math.min(before[document]!, counts[document]!);
    }
    return least;
  }
}

function documentsIn(counts: Int32Array): number[] {
  const documents = [];
  for (let document = 0; document < counts.length; document++)
    if (counts[document] !== 0) documents.push(document);
  return documents;
}
