import { IntList } from '../../base/buffers.ts';
import type { Field } from '../text/passages.ts';
import { DOCUMENT_SIZE, FIELDS, type FoundBlock, type SegmentTable } from './segment-table.ts';
import {
  keyOf,
  type Kind,
  LISTED_PREFIX,
  positionAt,
  PREFIX_MARK,
  visitPostings,
  WordCursor,
} from './segment.ts';

export interface Pattern {
  readonly word: string;
  readonly isPrefix?: boolean;
}

/** One word's postings in one segment. */
interface Posted {
  readonly block: FoundBlock;
  readonly postings: Uint8Array;
  readonly positionsStart: number;
}

/** How the words of `together` must stand: each at its offset from the first, give or take the slack. */
export interface Spacing {
  readonly isOrdered: boolean;
  readonly slack: number;
  /** Segments are left out once this many positions have been read. */
  readonly budget?: number;
}

const CACHE_BYTES = 16 * 1024 * 1024;

/**
 * Answers questions about words, for one state of the index. Documents of all segments are numbered in
 * one run, and an answer is an array of counts by that number.
 */
export class WordIndex {
  /** By document. The source of a removed one is 0. */
  readonly chunks: Int32Array;
  readonly sources: Int32Array;
  readonly lengths: Int32Array;
  /** One more than the highest source. */
  readonly sourceLimit: number;
  readonly #fields: Uint8Array;
  /** Each source's documents as a chain, latest first: the first by source, and the next by document. -1 ends it. */
  readonly #chain: { first: Int32Array; next: Int32Array };
  readonly #table: SegmentTable;
  readonly #firstDocument = new Map<number, number>();
  readonly #cache = new Map<string, FoundBlock[]>();
  #cached = 0;
  readonly #firstPlaces = new IntList();
  readonly #otherPlaces = new IntList();

  constructor(table: SegmentTable) {
    const segments = table.all();
    const live = table.liveChunks();
    const count = segments.reduce((sum, { documents }) => sum + documents.length / DOCUMENT_SIZE, 0);
    [this.chunks, this.sources, this.lengths] = [
      new Int32Array(count),
      new Int32Array(count),
      new Int32Array(count),
    ];
    this.#fields = new Uint8Array(count);
    this.#table = table;
    let document = 0;
    let highest = 0;
    for (const { id, documents } of segments) {
      this.#firstDocument.set(id, document);
      for (let at = 0; at < documents.length; at += DOCUMENT_SIZE, document++) {
        const chunk = (this.chunks[document] = documents[at] ?? 0);
        highest = Math.max(
          highest,
          (this.sources[document] = live.has(chunk) ? (documents[at + 1] ?? 0) : 0),
        );
        this.#fields[document] = documents[at + 2] ?? 0;
        this.lengths[document] = documents[at + 3] ?? 0;
      }
    }
    this.sourceLimit = highest + 1;
    const { first, next } = (this.#chain = {
      first: new Int32Array(this.sourceLimit).fill(-1),
      next: new Int32Array(count),
    });
    for (let at = 0; at < count; at++) {
      next[at] = first[this.sources[at] ?? 0] ?? -1;
      first[this.sources[at] ?? 0] = at;
    }
  }

  fieldOf(document: number): Field {
    return FIELDS[this.#fields[document] ?? 0] ?? 'tool';
  }

  documentsOf(source: number): number[] {
    const documents = [];
    for (let at = this.#chain.first[source] ?? -1; at >= 0; at = this.#chain.next[at] ?? -1)
      documents.push(at);
    return documents;
  }

  newCounts(): Int32Array {
    return new Int32Array(this.chunks.length);
  }

  #blocks(kind: Kind, bytes: Uint8Array, isPrefix: boolean): FoundBlock[] {
    const [first, last] = [keyOf(bytes, 0, bytes.length), keyOf(bytes, 0, bytes.length, isPrefix ? 0xff : 0)];
    const name = `${kind} ${first} ${last}`;
    let blocks = this.#cache.get(name);
    if (blocks) return blocks;
    if (this.#cached > CACHE_BYTES) {
      this.#cache.clear();
      this.#cached = 0;
    }
    this.#cache.set(name, (blocks = this.#table.blocks(kind, first, last)));
    for (const { words, postings } of blocks) this.#cached += words.length + postings.length;
    return blocks;
  }

  #visit(
    kind: Kind,
    bytes: Uint8Array,
    isPrefix: boolean,
    visit: (cursor: WordCursor, block: FoundBlock) => void,
  ): void {
    for (const block of this.#blocks(kind, bytes, isPrefix)) {
      for (const cursor = new WordCursor(block.words); cursor.next();) {
        const fits = isPrefix ? !cursor.isPrefixList : cursor.end - cursor.start === bytes.length;
        if (fits && cursor.startsWith(bytes)) visit(cursor, block);
      }
    }
  }

  #posted(kind: Kind, { word, isPrefix = false }: Pattern, needsPositions: boolean): Posted[] {
    const bytes = Buffer.from(word);
    const isListed = isPrefix && bytes.length <= LISTED_PREFIX && !needsPositions;
    const found: Posted[] = [];
    this.#visit(
      kind,
      isListed ? Uint8Array.of(...bytes, PREFIX_MARK) : bytes,
      isPrefix && !isListed,
      (cursor, block) => {
        found.push({
          block,
          postings: block.postings.subarray(cursor.postingsStart, cursor.postingsEnd),
          positionsStart: cursor.positionsStart,
        });
      },
    );
    return found;
  }

  /** Adds how often each document has the word. */
  count(kind: Kind, pattern: Pattern, counts: Int32Array): Int32Array {
    let first = 0;
    const add = (document: number, count: number) => (counts[first + document]! += count);
    for (const { block, postings } of this.#posted(kind, pattern, false)) {
      first = this.#firstDocument.get(block.segment) ?? 0;
      visitPostings(kind, postings, add);
    }
    return counts;
  }

  /** Not 0 for the documents that have all the words, wherever they stand. */
  all(kind: Kind, patterns: readonly Pattern[]): Int32Array {
    let common: Int32Array | undefined;
    // Long words are rare, and may leave nothing for the rest to be looked up for.
    for (const pattern of patterns.toSorted((a, b) => b.word.length - a.word.length)) {
      const counts = this.count(kind, pattern, this.newCounts());
      let left = 0;
      for (let at = 0; at < counts.length; at++)
        left += counts[at] = counts[at] && common?.[at] !== 0 ? 1 : 0;
      common = counts;
      if (left === 0) break;
    }
    return common ?? this.newCounts();
  }

  /** The places of a word within one segment's wanted documents, in order, each as document and position. */
  #places(posted: readonly Posted[], wanted: Int32Array, places: IntList): Uint32Array {
    places.length = 0;
    let loaded: { block: FoundBlock; positions: Uint8Array } | undefined;
    for (const { block, postings, positionsStart } of posted) {
      let at = positionsStart;
      visitPostings('conversation', postings, (document, count) => {
        const from = at;
        at += count * 2;
        if (!wanted[document]) return;
        if (loaded?.block !== block) loaded = { block, positions: this.#table.positions(block) };
        const { positions } = loaded;
        for (let next = from; next < at; next += 2)
          places.push((document << 16) | positionAt(positions, next));
      });
    }
    const inOrder = new Uint32Array(places.items.buffer, 0, places.length);
    return posted.length > 1 ? inOrder.sort() : inOrder;
  }

  /** Adds how often each conversation document has the words together. */
  together(
    patterns: readonly Pattern[],
    { isOrdered, slack, budget = Infinity }: Spacing,
    counts: Int32Array,
  ): Int32Array {
    const wanted = this.all('conversation', patterns);
    if (!wanted.includes(1)) return counts;
    const lists = patterns.map((pattern, offset) => ({
      offset: isOrdered ? offset : 0,
      posted: this.#posted('conversation', pattern, true),
      size: 0,
    }));
    for (const list of lists) for (const { postings } of list.posted) list.size += postings.length;
    lists.sort((a, b) => a.size - b.size);
    let read = 0;
    for (const [segment, first] of this.#firstDocument) {
      let starts: Uint32Array | undefined;
      let startOffset = 0;
      for (const { offset, posted } of read < budget ? lists : []) {
        const places = this.#places(
          posted.filter(({ block }) => block.segment === segment),
          wanted.subarray(first),
          starts ? this.#otherPlaces : this.#firstPlaces,
        );
        read += places.length;
        if (!starts) startOffset = offset;
        starts = starts ? withNeighbour(starts, places, offset - startOffset, slack) : places;
        if (starts.length === 0) break;
      }
      for (const place of starts ?? []) counts[first + (place >>> 16)]!++;
    }
    return counts;
  }

  /** The words that start like this and are of about this length in bytes, with a measure of how common each is. */
  wordsLike(kind: Kind, start: string, shortest: number, longest: number): Map<string, number> {
    const words = new Map<string, number>();
    this.#visit(kind, Buffer.from(start), true, (cursor) => {
      const length = cursor.end - cursor.start;
      if (length >= shortest && length <= longest)
        words.set(cursor.word, (words.get(cursor.word) ?? 0) + cursor.postingsEnd - cursor.postingsStart);
    });
    return words;
  }

  /** The same measure for one word: 0 if no segment has it. */
  commonness(kind: Kind, word: string): number {
    return this.#posted(kind, { word }, false).reduce((sum, { postings }) => sum + postings.length, 0);
  }
}

/** Keeps the places that have one of `others` at this distance. Both are in order. */
function withNeighbour(
  places: Uint32Array,
  others: Uint32Array,
  distance: number,
  slack: number,
): Uint32Array {
  let kept = 0;
  let at = 0;
  for (let index = 0; index < places.length; index++) {
    const place = places[index] ?? 0;
    while (at < others.length && (others[at] ?? 0) < place + distance - slack) at++;
    const other = others[at];
    if (other !== undefined && other <= place + distance + slack && other >>> 16 === place >>> 16)
      places[kept++] = place;
  }
  return places.subarray(0, kept);
}
