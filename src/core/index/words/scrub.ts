// Takes documents out of a segment. Its words stay in order, so this is several times as quick as a merge.
import { ByteReader, ByteWriter } from '../../base/buffers.ts';
import { WordCursor } from './postings.ts';
import { type Block, keyOf, type Kind, LAST_KEY, type Segment } from './segment.ts';

function append(to: ByteWriter, bytes: Uint8Array, start: number, end: number): void {
  const target = to.reserve(end - start);
  for (let at = start, next = to.length; at < end;) target[next++] = bytes[at++]!;
  to.length += end - start;
}

class BlockScrubber {
  readonly #countBit: number;
  /** By document, its new number, or -1 if it goes. */
  readonly #numbers: Int32Array;
  readonly #words = new ByteWriter();
  readonly #postings = new ByteWriter();

  constructor(kind: Kind, numbers: Int32Array) {
    this.#countBit = kind === 'conversation' ? 1 : 0;
    this.#numbers = numbers;
  }

  #copyPostings(cursor: WordCursor, reader: ByteReader): void {
    const countBit = this.#countBit;
    for (let document = 0, previous = 0; reader.at < cursor.postingsEnd;) {
      const step = reader.number();
      const count = step & countBit ? reader.number() : 1;
      const number = this.#numbers[(document += step >>> countBit)]!;
      if (number < 0) continue;
      this.#postings.number(((number - previous) << countBit) | (step & countBit));
      if (step & countBit) this.#postings.number(count);
      previous = number;
    }
  }

  scrub(block: Block): Block {
    const [words, postings] = [this.#words, this.#postings];
    const reader = new ByteReader(block.postings);
    let last = 0;
    for (const cursor = new WordCursor(block.words); cursor.next();) {
      const postingsFrom = postings.length;
      this.#copyPostings(cursor, reader);
      if (postings.length === postingsFrom) continue;
      last = cursor.start;
      append(words, block.words, cursor.start - 1, cursor.end);
      words.number(postings.length - postingsFrom);
    }
    // The old key may be the start of a word that has gone.
    const key =
      block.key === LAST_KEY ? LAST_KEY : keyOf(block.words, last, last + (block.words[last - 1] ?? 0));
    return { key, words: words.take(), postings: postings.take() };
  }
}

/** The segment with only the documents that are wanted. A word that only the others had leaves no trace. */
export function scrubSegment<Label>(
  { kind, documents, blocks }: Segment<Label>,
  isWanted: (label: Label) => boolean,
): Segment<Label> {
  let count = 0;
  const numbers = Int32Array.from(documents, ({ label }) => (isWanted(label) ? count++ : -1));
  const scrubber = new BlockScrubber(kind, numbers);
  return {
    kind,
    documents: documents.filter((_, at) => numbers[at]! >= 0),
    blocks: blocks
      .map((block) => scrubber.scrub(block))
      .filter(({ key, words }) => words.length > 0 || key === LAST_KEY),
  };
}
