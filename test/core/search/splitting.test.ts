import fc from 'fast-check';
import { expect, test } from 'vitest';
import { wordsOf } from '../../../src/core/index/text/words.ts';
import {
  PIECE_LENGTH,
  pieceEnd,
  SPELLING,
  SPELLINGS,
  split,
  startOf,
  UNITS,
} from '../../../src/core/index/words/splitter.ts';

const BITS = [
  ' ',
  '.',
  '\n',
  'a',
  'Word',
  '42',
  'é',
  'e\u0301',
  '\u0301',
  '⚠\ufe0f',
  '日本',
  '한',
  '\u1112\u1161\u11ab',
  'か\u3099',
  'क़',
  '\u0958',
  '😀',
  '\0',
  '\uffff',
  'ß→',
  'ﾃﾞ',
  'ﾞ',
  'مُش',
  'שָׁ',
];

function wordsSplitFrom(text) {
  const words = [];
  for (let from = 0, to; from < text.length; from = to) {
    const count = split(text.slice(from, (to = pieceEnd(text, from))));
    for (let at = 0; at < count; at++) {
      const end = SPELLINGS[at * SPELLING + 2];
      const found = wordsOf(String.fromCharCode(...UNITS.subarray(startOf(end), end)));
      words.push(found.length === 1 ? found[0] : found);
    }
  }
  return words;
}

test('a text is split into the words that a query of it has, also where it is cut into pieces', () => {
  const bits = fc.array(fc.constantFrom(...BITS), { maxLength: 20, size: 'max' });
  const property = fc.property(bits, fc.option(fc.nat(30)), (chosen, shortOfPiece) => {
    const text = ' '.repeat(shortOfPiece === null ? 0 : PIECE_LENGTH - shortOfPiece) + chosen.join('');
    expect(wordsSplitFrom(text)).toEqual(wordsOf(text));
  });
  fc.assert(property, { seed: 5, numRuns: 3000 });
});
