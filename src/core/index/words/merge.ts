import { IntList } from '../../base/buffers.ts';
import { visitPostings, WordCursor } from './postings.ts';
import { type Block, encodeSegment, type Kind, type Segment } from './segment.ts';

/** Numbers the words of several segments, from 1. */
class Spellings {
  readonly #numbers = new Map<string, number>();

  numberOf(word: string): number {
    let number = this.#numbers.get(word);
    if (!number) this.#numbers.set(word, (number = this.#numbers.size + 1));
    return number;
  }

  finish(): { text: Uint8Array; ends: Int32Array } {
    const words = [...this.#numbers.keys()];
    let end = 0;
    const ends = Int32Array.from(['', ...words], (word) => (end += Buffer.byteLength(word)));
    return { text: Buffer.from(words.join('')), ends };
  }
}

/** Puts each word back in its documents, which start at these places of `words`. -1 leaves a document out. */
function restore(
  kind: Kind,
  block: Block,
  starts: Int32Array,
  spellings: Spellings,
  words: Int32Array,
): void {
  for (const cursor = new WordCursor(block.words); cursor.next();) {
    if (cursor.isPrefixList) continue;
    const word = spellings.numberOf(cursor.word);
    const postings = block.postings.subarray(cursor.postingsStart, cursor.postingsEnd);
    visitPostings(kind, postings, (document, count) => {
      if (starts[document]! < 0) return;
      for (let left = count; left > 0; left--) words[starts[document]!++] = word;
    });
  }
}

/** One segment of the documents that are wanted. A word that only the others had leaves no trace. */
export function mergeSegments<Label>(
  kind: Kind,
  parts: readonly Segment<Label>[],
  isWanted: (label: Label) => boolean,
): Segment<Label> {
  const [spellings, words] = [new Spellings(), new IntList()];
  for (const { documents, blocks } of parts) {
    let size = words.length;
    const starts = Int32Array.from(documents, ({ label, length }) =>
      isWanted(label) ? (size += length) - length : -1,
    );
    words.reserve(size - words.length);
    words.length = size;
    for (const block of blocks) restore(kind, block, starts, spellings, words.items);
  }
  const wanted = parts.flatMap(({ documents }) => documents.filter(({ label }) => isWanted(label)));
  return encodeSegment(kind, wanted, words.items.subarray(0, words.length), spellings.finish());
}
