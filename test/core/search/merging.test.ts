import fc from 'fast-check';
import { expect, test } from 'vitest';
import { mergeSegments } from '../../../src/core/index/words/merge.ts';
import { visitPostings, WordCursor } from '../../../src/core/index/words/postings.ts';
import { scrubSegment } from '../../../src/core/index/words/scrub.ts';
import { SegmentBuilder } from '../../../src/core/index/words/segment-builder.ts';
import { keyOf, LAST_KEY } from '../../../src/core/index/words/segment.ts';

const WORDS = ['a', 'cart', 'cartTotal', 'carts', 'Café', '日本', 'x2', 'данные', '.'];
const texts = fc.array(
  fc.array(fc.constantFrom(...WORDS)).map((words) => words.join(' ')),
  { maxLength: 3 },
);
const document = fc.record({ isWanted: fc.boolean(), texts });

function build(kind, documents) {
  const builder = new SegmentBuilder(kind);
  for (const one of documents) builder.add(one, 'reply', one.texts);
  return builder.finish();
}

/** Each word of each document, with its count. */
function contentsOf({ kind, documents, blocks }) {
  const lines = [];
  for (const block of blocks) {
    for (const cursor = new WordCursor(block.words); cursor.next();) {
      const postings = block.postings.subarray(cursor.postingsStart, cursor.postingsEnd);
      visitPostings(kind, postings, (number, count) => lines.push(`${cursor.word} ${number} ${count}`));
    }
  }
  return { documents, lines: lines.sort() };
}

test.each(['conversation', 'tools'])(
  'merged segments of %s equal one that is built from the wanted documents alone',
  (kind) => {
    const property = fc.property(
      fc.array(fc.array(document, { maxLength: 4 }), { maxLength: 4 }),
      (parts) => {
        const merged = mergeSegments(
          kind,
          parts.map((part) => build(kind, part)),
          ({ isWanted }) => isWanted,
        );
        expect(contentsOf(merged)).toEqual(
          contentsOf(
            build(
              kind,
              parts.flat().filter(({ isWanted }) => isWanted),
            ),
          ),
        );
      },
    );
    fc.assert(property, { seed: 6, numRuns: 200 });
  },
);

/** Each block's key is that of its last word, so that words are found and no key is left of one that has gone. */
function expectKeysOfLastWords({ blocks }) {
  const lastKeys = blocks.slice(0, -1).map(({ words }) => {
    const cursor = new WordCursor(words);
    while (cursor.next());
    return keyOf(words, cursor.start, cursor.end);
  });
  expect(blocks.map(({ key }) => key)).toEqual([...lastKeys, LAST_KEY]);
}

test.each(['conversation', 'tools'])(
  'a scrubbed segment of %s equals one that is built from the wanted documents alone',
  (kind) => {
    // Enough words of its own to fill several blocks.
    const ownWords = (letter) =>
      Array.from({ length: 1200 }, (_, at) => `${letter}${at.toString(36)}`).join(' ');
    const long = fc.record({
      isWanted: fc.boolean(),
      texts: fc.constantFrom('b', 'c', 'y').map((letter) => [ownWords(letter)]),
    });
    const documents = fc.array(fc.oneof({ arbitrary: document, weight: 4 }, { arbitrary: long, weight: 1 }));
    const property = fc.property(documents, (all) => {
      const scrubbed = scrubSegment(build(kind, all), ({ isWanted }) => isWanted);
      expect(contentsOf(scrubbed)).toEqual(
        contentsOf(
          build(
            kind,
            all.filter(({ isWanted }) => isWanted),
          ),
        ),
      );
      expectKeysOfLastWords(scrubbed);
    });
    fc.assert(property, { seed: 6, numRuns: 60 });
  },
);
