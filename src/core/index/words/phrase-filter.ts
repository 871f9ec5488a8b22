// The index has no word order, so a phrase must be checked in the text. Each chunk has a Bloom filter that spares most
// of that reading. It holds every two and every three words in a row, since nearly every chunk has both "from the" and
// "the user". It also holds the symbols of the conversation, and the ends of names such as `c++`.

// A word is known by its edges: its last three letters, then its first three, five bits each and the outermost lowest.
// So the filter also answers for a word that is only begun.
const EDGE_BITS = 15;
const [ONE_LETTER, TWO_LETTERS, THREE_LETTERS] = [(1 << 5) - 1, (1 << 10) - 1, (1 << EDGE_BITS) - 1];

/** A filter is an array of 32-bit cells. A hash picks one by its top bits, and two of its bits by the lowest ten. */
const CELL_BITS = 12;
const FEWEST_CELLS = 16;
/** A filter is halved for as long as this share of its bits, or less, would be set. */
const FILL = 0.4;

/** Single ASCII marks are in nearly every text, and are left out. */
const SYMBOLS = /[!-/:-@[-`{-~]{2,}|[\xa1-\xbf\xd7\xf7\u2010-\u2bff\u3001-\u303f\ud800-\udfff]+/g;
const NAME_ENDINGS = ['++', '#'];

/** Of the first `length` units of a folded word. */
export function edgesOf(units: ArrayLike<number>, length: number): number {
  let edges = 0;
  // 0 stands for no letter.
  for (let at = 0; at < 3 && at < length; at++)
    edges |= ((((units[length - 1 - at]! % 31) + 1) << EDGE_BITS) | ((units[at]! % 31) + 1)) << (at * 5);
  // A single character has room for the rest of its code. Five bits take `5` for `s`, and one in 31 Chinese characters for another.
  const rest = length === 1 ? (Math.floor(units[0]! / 31) & TWO_LETTERS) << 5 : 0;
  return edges | (rest << EDGE_BITS) | rest;
}

function hashOf(key: number): number {
  const mixed = Math.imul(key, 0x9e3779b1);
  const again = Math.imul(mixed ^ (mixed >>> 15), 0x85ebca6b);
  return again ^ (again >>> 13);
}

const cellOf = (hash: number) => hash >>> (32 - CELL_BITS);
const bitsOf = (hash: number) => (1 << hash) | (1 << (hash >>> 5));

/** The end of one word, and so many `letters` of the next. */
const pairKey = (first: number, second: number, letters: number) =>
  (first & (THREE_LETTERS << EDGE_BITS)) | (second & letters);

/**
 * A key that is all there is to test gets two hashes, since one alone lets a tenth of all chunks through. Both differ
 * from `hashOf`, or "a b" would pass wherever "a" is followed by any word that starts with "b".
 */
const firstHashOf = (key: number) => hashOf(key | (1 << 30));
const secondHashOf = (key: number) => hashOf(key | (1 << 31));
const bothHashesOf = (key: number) => [firstHashOf(key), secondHashOf(key)];

const tripleHash = (before: number, middle: number, after: number) =>
  hashOf(Math.imul(middle, 0x2c1b3c6d) ^ (before & (TWO_LETTERS << EDGE_BITS)) ^ (after & TWO_LETTERS));

/** By its pairs and triples, `0.0.0.0` would be wherever `0.0.0` is. */
const isFourthInARow = (edges: ArrayLike<number>, at: number) =>
  edges[at] === edges[at - 1] && edges[at] === edges[at - 2] && edges[at] === edges[at - 3];

/** For each symbol in a text, and for it with the one before. */
export function symbolHashes(text: string): number[] {
  const hashes = [];
  for (const run of new Set(text.match(SYMBOLS)))
    for (let at = 0; at < run.length; at++) {
      hashes.push(hashOf(~run.charCodeAt(at)));
      if (at > 0) hashes.push(hashOf(~(run.charCodeAt(at) | (run.charCodeAt(at - 1) << 16))));
    }
  return hashes;
}

/** For `c++` or `C#`. Takes the unit before the symbols. */
export const nameEndingHashes = (letter: number, ending: string): number[] =>
  bothHashesOf(((letter | 0x20) << 8) | ending.length);

/** Those that the filter of any text with these words in a row has. */
export function phraseHashes(words: readonly string[], isPrefix: boolean): number[] {
  const edges = words.map((word) =>
    edgesOf(
      Array.from(word, (char) => char.charCodeAt(0)),
      word.length,
    ),
  );
  return edges.slice(1).flatMap((second, at) => {
    const first = edges[at]!;
    const lettersKnown = isPrefix && at === words.length - 2 ? words.at(-1)!.length : Infinity;
    return [
      hashOf(pairKey(first, second, ONE_LETTER)),
      ...(lettersKnown >= 3 ? bothHashesOf(pairKey(first, second, THREE_LETTERS)) : []),
      ...(lettersKnown >= 2 && at > 0 ? [tripleHash(edges[at - 1]!, first, second)] : []),
      ...(lettersKnown === Infinity && isFourthInARow(edges, at + 1) ? bothHashesOf(hashOf(second)) : []),
    ];
  });
}

export function hasHashes(filter: Uint8Array, hashes: readonly number[]): boolean {
  const cells = new DataView(filter.buffer, filter.byteOffset, filter.length);
  return hashes.every(
    (hash) => (bitsOf(hash) & ~cells.getInt32((cellOf(hash) * 4) & (filter.length - 1), true)) === 0,
  );
}

function countBits(cell: number): number {
  const pairs = cell - ((cell >>> 1) & 0x55555555);
  const nibbles = (pairs & 0x33333333) + ((pairs >>> 2) & 0x33333333);
  return Math.imul((nibbles + (nibbles >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
}

export class PhraseFilterBuilder {
  readonly #cells = new Int32Array(1 << CELL_BITS);

  #add(hash: number): void {
    this.#cells[cellOf(hash)]! |= bitsOf(hash);
  }

  /** Takes the edges of words that follow one another. */
  addWords(edges: Int32Array, from: number, to: number): void {
    for (let at = from + 1; at < to; at++) {
      const first = edges[at - 1]!;
      const second = edges[at]!;
      const pair = pairKey(first, second, THREE_LETTERS);
      this.#add(hashOf(pairKey(first, second, ONE_LETTER)));
      this.#add(firstHashOf(pair));
      this.#add(secondHashOf(pair));
      if (at > from + 1) this.#add(tripleHash(edges[at - 2]!, first, second));
      if (at > from + 2 && isFourthInARow(edges, at))
        for (const hash of bothHashesOf(hashOf(second))) this.#add(hash);
    }
  }

  addSymbols(text: string): void {
    for (const hash of symbolHashes(text)) this.#add(hash);
  }

  addNameEndings(text: string): void {
    for (const ending of NAME_ENDINGS)
      for (let at = text.indexOf(ending, 1); at >= 0; at = text.indexOf(ending, at + 1))
        for (const hash of nameEndingHashes(text.charCodeAt(at - 1), ending)) this.#add(hash);
  }

  /** Returns the filter, at a size that suits what it holds, and starts anew. */
  take(): Uint8Array {
    const cells = this.#cells;
    let count = 0;
    for (let at = 0; at < cells.length; at++) count += countBits(cells[at]!);
    let size = cells.length;
    while (size > FEWEST_CELLS && count <= (size / 2) * 32 * FILL) size /= 2;
    const folded = new Int32Array(size);
    for (let at = 0; at < cells.length; at++) folded[at & (size - 1)]! |= cells[at]!;
    cells.fill(0);
    return new Uint8Array(folded.buffer);
  }
}
