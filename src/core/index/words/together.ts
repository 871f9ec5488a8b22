// Finds where words stand together in conversation, a segment at a time.
import { ByteReader, IntList } from '../../base/buffers.ts';
import type { Documents, Span } from './documents.ts';
import { addPostings, findWords, type Posted } from './postings.ts';
import type { FoundBlock } from './segment-table.ts';
import { keepShared, type Pattern, type Probe, type WordIndex } from './word-index.ts';

/** In order, each word follows the one before. Otherwise each is within the slack of the rarest. */
export type Spacing = { readonly isOrdered: true } | { readonly isOrdered: false; readonly slack: number };

/** One word's lists in a block. */
interface Placed {
  readonly block: FoundBlock;
  readonly word: Posted;
}

// A segment's wanted documents are laid end to end, with a gap between them. A place is an offset in that run.
/** A bit for each place, so that they stay in the processor's cache. */
let marks = new Int32Array(0);
const places = new IntList();

export class Together {
  /** How many it has gone through so far. */
  positions = 0;
  readonly #words: WordIndex;
  readonly #probes: (Probe & { bySegment: Map<number, FoundBlock[]> })[];
  readonly #spacing: Spacing;

  constructor(words: WordIndex, patterns: readonly Pattern[], spacing: Spacing) {
    this.#words = words;
    this.#spacing = spacing;
    this.#probes = patterns.map((pattern) => {
      const probe = words.probe('conversation', pattern);
      const bySegment = new Map<number, FoundBlock[]>();
      for (const block of probe.blocks)
        bySegment.set(block.segment, [...(bySegment.get(block.segment) ?? []), block]);
      return { ...probe, bySegment };
    });
  }

  /** Adds how often each of a segment's documents has the words together. */
  count(span: Span, counts: Int32Array): void {
    this.#place(span, false);
    for (let at = 1; at < places.length; at += 2) counts[span.first + places.items[at]!]!++;
  }

  /** Those of a segment that have the words together, in order. Sources that are 0 in `among` are left out. */
  documents(span: Span, among: Uint8Array): Int32Array {
    this.#place(span, true, among);
    const found = new Int32Array(places.length / 2);
    for (let at = 0; at < found.length; at++) found[at] = span.first + places.items[2 * at + 1]!;
    return found.sort();
  }

  /** Leaves the result in `places`. With `wantsOne`, it may have only some of each document's. */
  #place(span: Span, wantsOne: boolean, among?: Uint8Array): void {
    places.length = 0;
    const lists = this.#listsIn(span.id);
    if (!lists) return;
    const starts = new Int32Array(span.end - span.first).fill(1);
    for (const { posted } of lists) {
      const has = new Int32Array(starts.length);
      for (const { block, word } of posted)
        addPostings('conversation', block.postings, word.postingsStart, word.postingsEnd, has, 0);
      if (!keepShared(starts, has)) return;
    }
    const slack = this.#spacing.isOrdered ? 0 : this.#spacing.slack;
    const size = (layOut(starts, this.#words.documents, span.first, lists.length + slack, among) >> 5) + 1;
    if (marks.length < size) marks = new Int32Array(size * 2);

    for (const [at, { posted, offset }] of lists.entries()) {
      if (at > 0) marks.fill(0, 0, size);
      for (const word of posted) this.#lay(word, starts, offset, at === 0);
      if (at > 0) keepMarked(slack, wantsOne && at === lists.length - 1);
      if (places.length === 0) return;
    }
  }

  /** The rarest first. Undefined if the segment lacks one of the words. */
  #listsIn(segment: number) {
    if (!this.#probes.every(({ bySegment }) => bySegment.has(segment))) return undefined;
    const lists = [];
    for (const [at, { bytes, isPrefix, bySegment }] of this.#probes.entries()) {
      const posted: Placed[] = [];
      let size = 0;
      for (const block of bySegment.get(segment) ?? []) {
        for (const word of findWords(block.words, bytes, isPrefix)) {
          posted.push({ block, word });
          size += word.positionsEnd - word.positionsStart;
        }
      }
      if (size === 0) return undefined;
      lists.push({ posted, size, offset: this.#spacing.isOrdered ? at : 0 });
    }
    return lists.sort((a, b) => a.size - b.size);
  }

  /** Lists or marks the places at which a phrase would start, if this word is `offset` words into it. */
  #lay({ block, word }: Placed, starts: Int32Array, offset: number, isListed: boolean): void {
    const reader = new ByteReader(block.postings, word.postingsStart);
    let positions: Uint16Array | undefined;
    for (let document = 0, to = word.positionsStart / 2; reader.at < word.postingsEnd;) {
      const step = reader.number();
      document += step >>> 1;
      const from = to;
      to += step & 1 ? reader.number() : 1;
      if (starts[document] === 0) continue;
      this.positions += to - from;
      positions ??= this.#words.positions(block);
      if (isListed) list(positions, from, to, starts[document]! - offset, document);
      else mark(marks, positions, from, to, starts[document]! - offset);
    }
  }
}

/** Replaces each mark in `starts` with where that document starts in the run, and returns the run's size. */
function layOut(
  starts: Int32Array,
  documents: Documents,
  first: number,
  gap: number,
  among?: Uint8Array,
): number {
  let size = gap;
  for (let at = 0; at < starts.length; at++) {
    if (starts[at] === 0) continue;
    starts[at] = among?.[documents.sourceOf(first + at)] === 0 ? 0 : size;
    if (starts[at] !== 0) size += documents.lengthOf(first + at) + gap;
  }
  return size;
}

/** Each place is followed by its document. */
function list(positions: Uint16Array, from: number, to: number, start: number, document: number): void {
  const items = places.reserve(2 * (to - from));
  let { length } = places;
  for (let at = from; at < to; at++) {
    items[length++] = start + positions[at]!;
    items[length++] = document;
  }
  places.length = length;
}

function mark(marked: Int32Array, positions: Uint16Array, from: number, to: number, start: number): void {
  for (let at = from; at < to; at++) {
    const place = start + positions[at]!;
    marked[place >> 5]! |= 1 << place;
  }
}

/** Whether a place from `first` to `last` is marked. */
function isMarked(marked: Int32Array, first: number, last: number): boolean {
  let at = first >> 5;
  let bits = marked[at]! & (-1 << first);
  while (bits === 0 && at < last >> 5) bits = marked[++at]!;
  return (at < last >> 5 ? bits : bits << ~last) !== 0;
}

function keepMarked(slack: number, wantsOne: boolean): void {
  const { items, length } = places;
  const marked = marks;
  let kept = 0;
  for (let at = 0, done = -1; at < length; at += 2) {
    if (items[at + 1] === done) continue;
    const place = items[at]!;
    if (!isMarked(marked, place - slack, place + slack)) continue;
    items[kept++] = place;
    items[kept++] = items[at + 1]!;
    if (wantsOne) done = items[at + 1]!;
  }
  places.length = kept;
}
