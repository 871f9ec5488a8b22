import { ACCENTS, fold, isBoundary } from '../../index/text/characters.ts';
import { otherForms, synonymsOf } from '../../index/text/word-forms.ts';
import { partsOf, sharedStart, splitNumbers, WORD_LIMIT, wordsOf } from '../../index/text/words.ts';
import { nameEndingHashes, phraseHashes, symbolHashes } from '../../index/words/phrase-filter.ts';

export type Range = readonly [start: number, end: number];

/** A text in the two forms that matching needs, each made when first wanted. Offsets are the same in both. */
export class Searchable {
  readonly raw: string;
  #text?: string;
  #folded?: string;

  constructor(raw: string) {
    this.raw = raw;
  }

  get text(): string {
    return (this.#text ??= this.raw.normalize());
  }

  get folded(): string {
    return (this.#folded ??= fold(this.text));
  }
}

export const searchable = (raw: string): Searchable => new Searchable(raw);

interface TermOptions {
  readonly isQuoted?: boolean;
  readonly isPrefix?: boolean;
  readonly withSynonyms?: boolean;
  /** Its punctuation must match too. */
  readonly isLiteral?: boolean;
  /** Words that stand in for this one, in place of its other forms. */
  readonly spellings?: readonly string[];
}

const BETWEEN_WORDS = '[^a-z0-9\\x80-\\uffff]*';
const PHRASE_LIMIT = 64;
const SMALL_A = 0x61;
const SMALL_Z = 0x7a;
/** What makes `c++` and `C#` other words than `c`. */
const NAME_ENDING = /[a-z](\+\+|#)[.,:;?!)]*$/i;
/** The start of a commit's hash, say. It is a prefix wherever it stands in a query. */
const SHORT_HASH = /^(?=.*\d)(?=.*[a-f])[\da-f]{7,}$/;
/** Hebrew and Arabic. Their vowel marks stay in a folded text, between the letters. */
const MAY_HAVE_MARKS = /[\u0590-\u06ff]/g;

const escaped = (text: string) => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');

/** A pattern lets its words touch, as in camelCase. This tells `noTable` from `notable`. */
function startsEach(words: readonly string[], { text, folded }: Searchable, [start, end]: Range): boolean {
  const matched = folded.slice(start, end);
  if (matched.search(MAY_HAVE_MARKS) >= 0) return true;
  let from = 0;
  return words.every((word) => {
    let at = matched.indexOf(word, from);
    while (at >= 0 && !isBoundary(text, start + at)) at = matched.indexOf(word, at + 1);
    from = at + word.length;
    return at >= 0;
  });
}

/** Where a stem next stands, unless that is plainly inside a word. -1 if nowhere. Many times quicker than a pattern. */
function nextStem({ text, folded }: Searchable, stem: string, from: number): number {
  let at = folded.indexOf(stem, from);
  for (; at > 0; at = folded.indexOf(stem, at + 1)) {
    const before = text.charCodeAt(at - 1);
    const own = text.charCodeAt(at);
    if (before < SMALL_A || before > SMALL_Z || own < SMALL_A || own > SMALL_Z) break;
  }
  return at;
}

/** One word or phrase of a query. It knows how to find itself in a text. */
export class Term {
  readonly text: string;
  /** With the text, all that it takes to make it again on another thread. */
  readonly options: TermOptions;
  readonly words: readonly string[];
  readonly isQuoted: boolean;
  readonly isPrefix: boolean;
  /** Single words that count too, for a little less. */
  readonly variants: readonly string[];
  /** The words as typed and, if they differ, with camelCase taken apart. */
  readonly sequences: readonly (readonly string[])[];
  /** Symbols that must follow the words, or that are all there is. The index knows nothing of them. */
  readonly symbols: string;
  /** What every match starts with, once folded. */
  readonly stem: string;
  /** Whether the index can only say where it may be, so that it must be checked in the text. */
  readonly isPhrase: boolean;
  readonly #isLiteral: boolean;
  #key?: string;
  #closed?: Term;
  #pattern?: RegExp;
  #hashes?: number[][];

  constructor(text: string, options: TermOptions = {}) {
    const { isQuoted = false, isPrefix = false, isLiteral = false, spellings } = options;
    this.options = options;
    const words = wordsOf(text);
    const parts = partsOf(text);
    this.text = text;
    this.words = words.slice(0, PHRASE_LIMIT);
    this.isQuoted = isQuoted || isLiteral;
    this.#isLiteral = isLiteral;
    // The same emoji is written with and without a variation selector.
    this.symbols =
      words.length === 0 ? text.trim().replace(/\ufe0f$/, '') : (NAME_ENDING.exec(text)?.[1] ?? '');
    this.isPrefix = !this.symbols && (isPrefix || (!isQuoted && SHORT_HASH.test(words.join(' '))));
    const hasForms = words.length === 1 && !this.isQuoted && !this.symbols;
    const forms = hasForms
      ? [...words.flatMap(otherForms), ...(options.withSynonyms ? words.flatMap(synonymsOf) : [])]
      : [];
    this.variants = spellings ?? [...new Set(forms)];
    this.sequences = parts.length > words.length ? [this.words, parts.slice(0, PHRASE_LIMIT)] : [this.words];
    this.isPhrase = isLiteral || this.symbols !== '' || this.sequences.some(({ length }) => length > 1);
    const start = sharedStart([...this.sequences.map(([first = '']) => first), ...this.variants]);
    this.stem = isLiteral ? '' : start.slice(0, start.search(MAY_HAVE_MARKS) + 1 || undefined);
  }

  /** For a message about it: as typed, without the punctuation of a sentence. */
  get label(): string {
    return this.text.replace(/^[(]+|[),.:;?!]+$/g, '') || this.text;
  }

  /** The same for terms that match the same. */
  get key(): string {
    return (this.#key ??= JSON.stringify([
      this.sequences,
      this.isPrefix,
      this.variants,
      this.symbols,
      this.#isLiteral && this.text,
    ]));
  }

  /** The phrase filter of a text that has it has one of these sets of hashes. The first is for the words as typed. */
  get hashes(): readonly (readonly number[])[] {
    const { words, symbols, sequences } = this;
    if (this.#hashes) return this.#hashes;
    if (words.length === 0) return (this.#hashes = [symbolHashes(symbols)]);
    const letter = this.text.charCodeAt(this.text.lastIndexOf(symbols) - 1);
    const ending = symbols ? nameEndingHashes(letter, symbols) : [];
    const splittings = [...sequences, splitNumbers(sequences.at(-1)!)];
    return (this.#hashes = splittings.map((split) => [...phraseHashes(split, this.isPrefix), ...ending]));
  }

  /** The same phrase, but for ending with its last word. */
  get closed(): Term {
    return (this.#closed ??= this.isPrefix ? new Term(this.text, { isQuoted: true }) : this);
  }

  #compile(): RegExp {
    if (this.#isLiteral) {
      const pieces = fold(this.text.normalize()).trim().split(/\s+/).map(escaped);
      // The option `-prod` is not in `my-prod`.
      return new RegExp(`${this.text.startsWith('-') ? '(?<![\\w-])' : ''}(${pieces.join('\\s+')})`, 'g');
    }
    const word = (text: string) =>
      text.replace(MAY_HAVE_MARKS, `$&${ACCENTS}*`) +
      (text.length >= WORD_LIMIT ? '[a-z0-9\\x80-\\uffff]*' : '');
    const typed = this.sequences.map((words) => words.map(word).join(BETWEEN_WORDS)).join('|');
    // Longest first, so that a word is not taken for the start of its own longer form.
    const variants = (isLonger: boolean) =>
      this.variants
        .filter((variant) => variant.length > (this.words[0] ?? '').length === isLonger)
        .sort((a, b) => b.length - a.length);
    return new RegExp(
      [
        ...(this.isPrefix ? [] : variants(true)),
        `(${typed})${escaped(this.symbols)}`,
        ...(this.isPrefix ? variants(true) : []),
        ...variants(false),
      ].join('|'),
      'g',
    );
  }

  /** The first place where it stands, from an offset on. */
  next(target: Searchable, from = 0): Range | undefined {
    const { text } = target;
    for (let start = from; ;) {
      if (this.stem && (start = nextStem(target, this.stem, start)) < 0) return undefined;
      const pattern = (this.#pattern ??= this.#compile());
      pattern.lastIndex = start;
      const match = pattern.exec(this.words.length === 0 ? text : target.folded);
      if (!match) return undefined;
      start = match.index + 1;
      const end = pattern.lastIndex;
      const isTyped = match[1] !== undefined;
      if (!isBoundary(text, match.index) || !((this.isPrefix && isTyped) || isBoundary(text, end))) continue;
      const range = [match.index, end] as const;
      if (!isTyped || !this.isPhrase || this.sequences.some((words) => startsEach(words, target, range)))
        return range;
    }
  }

  /** Up to `limit` places where it stands. */
  find(target: Searchable, limit = 1): Range[] {
    const ranges: Range[] = [];
    for (let range: Range | undefined; ranges.length < limit && (range = this.next(target, range?.[1]));)
      ranges.push(range);
    return ranges;
  }
}
