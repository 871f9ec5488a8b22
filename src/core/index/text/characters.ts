// How each UTF-16 unit takes part in search. Folding never changes a text's length, so offsets carry over.

const SEPARATOR = 0x10000;
/** A combining accent: ignored, without ending the word. */
export const ACCENT = 0x20000;
/** From a script that is written without spaces: a word by itself. */
export const SINGLE = 0x40000;
const LOWER = 0x80000;
const UPPER = 0x100000;
const KIND = 0x1f0000;
/** Normalising may change it, or join it to the unit before. */
const UNSTABLE = 0x200000;

const SPACE = 0x20;
const [FIRST_DIGIT, LAST_DIGIT] = [0x30, 0x39];
const UNACCENTED: Record<string, string> = { ø: 'o', ł: 'l', đ: 'd', ı: 'i', ς: 'σ' };
export const UNSPACED =
  /[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff]/;

/** As a character class: Latin accents, Hebrew and Arabic vowel marks, and variation selectors. */
export const ACCENTS =
  '[\\u0300-\\u036f\\u0591-\\u05bd\\u05bf\\u05c1\\u05c2\\u05c4\\u05c5\\u05c7\\u0640\\u064b-\\u065f\\u0670\\ufe00-\\ufe0f]';
const EVERY_ACCENT = new RegExp(ACCENTS, 'g');

export const withoutAccents = (text: string): string => text.replace(EVERY_ACCENT, '');

/** Half-width katakana write the voicing mark as a character of its own. */
const VOICED_HALF_WIDTH = /[\uff66-\uff9d][\uff9e\uff9f]/g;

/** NFC, with each half-width katakana joined to its voicing mark. */
export const composed = (text: string): string =>
  text.replace(VOICED_HALF_WIDTH, (pair) => pair.normalize('NFKC')).normalize();

/** The kind in the high half and the folded unit in the low; 0 until the unit is first met. */
const CHARACTERS = new Int32Array(0x10000);

/** Punctuation, arrows, mathematical signs, box drawing, dingbats and the halves of emoji. */
const COMMON_SYMBOLS =
  /[\xa0-\xa9\xb0\xb1\xb7\xd7\u2000-\u206f\u2190-\u245f\u2500-\u2775\u2794-\u2bff\u3001\u3002\ud800-\udfff]/;

function describe(char: string): [kind: number, folded: string] {
  if (char < '\x80')
    return [/[A-Z]/.test(char) ? UPPER : /[a-z\d]/.test(char) ? LOWER : SEPARATOR, char.toLowerCase()];
  // Common symbols and CJK are spared the later patterns, which take milliseconds to compile.
  if (COMMON_SYMBOLS.test(char)) return [SEPARATOR, ' '];
  if (/[\u3041-\u3096\u30a1-\u30fa\u30fc\u4e00-\u9fff\uac00-\ud7a3]/.test(char)) return [SINGLE, char];
  if (withoutAccents(char) === '') return [ACCENT, char];
  if (!/[\p{L}\p{N}\p{M}]/u.test(char)) return [SEPARATOR, ' '];
  const compatible = char.normalize('NFKC');
  const plain = compatible.length === 1 ? compatible : char;
  if (UNSPACED.test(plain)) return [SINGLE, plain];
  const lower = plain.toLowerCase();
  const bare = withoutAccents(lower.normalize('NFD'));
  const folded = bare.length === 1 ? bare : lower.charAt(0);
  return [lower === plain ? LOWER : UPPER, UNACCENTED[folded] ?? folded];
}

/** Marks, the later letters of a Hangul syllable, and half-width voicing marks. */
const JOINING = /[\p{M}\u1160-\u11ff\uff9e\uff9f]/u;
const FIRST_HALF_OF_COMPATIBILITY_IDEOGRAPH = 0xd87e;

function learn(unit: number): number {
  const char = String.fromCharCode(unit);
  const [kind, folded] = describe(char);
  const isUnstable =
    kind === SEPARATOR
      ? unit === FIRST_HALF_OF_COMPATIBILITY_IDEOGRAPH
      : unit > 0xff && (JOINING.test(char) || char.normalize() !== char);
  return (CHARACTERS[unit] = kind | (isUnstable ? UNSTABLE : 0) | (folded.charCodeAt(0) || SPACE));
}

const lookUp = (unit: number) => CHARACTERS[unit] || learn(unit);

export const kindOf = (unit: number): number => lookUp(unit) & KIND;

export const foldedUnit = (unit: number): number => lookUp(unit) & 0xffff;

export const mayNormalise = (unit: number): boolean => (lookUp(unit) & UNSTABLE) !== 0;

/** Whether it can be part of a longer word. */
export const isWordCharacter = (unit: number): boolean => (lookUp(unit) & (SEPARATOR | SINGLE)) === 0;

const unitAt = (text: string, at: number) => text.charCodeAt(at) || SPACE;

/** All but ASCII and common CJK. */
const CHANGED_BY_FOLDING = new RegExp(
  `${VOICED_HALF_WIDTH.source}|[^\\0-\\x7f\\u3041-\\u3096\\u30a1-\\u30fa\\u30fc\\u4e00-\\u9fff\\uac00-\\ud7a3]`,
  'g',
);

/** Without case, with accented letters as plain ones, and with non-ASCII punctuation as spaces. The length stays the same. */
export const fold = (text: string): string =>
  text
    .replace(CHANGED_BY_FOLDING, (found) =>
      found.length === 1 ? String.fromCharCode(foldedUnit(found.charCodeAt(0))) : composed(found).padEnd(2),
    )
    .toLowerCase();

export const isDigit = (unit: number): boolean => unit >= FIRST_DIGIT && unit <= LAST_DIGIT;

/** Whether a part of a camelCase word starts at the middle unit: `fetch|User`, `HTTP|Server`. */
export function startsPartBetween(before: number, unit: number, after: number): boolean {
  if (kindOf(unit) !== UPPER) return false;
  return (
    kindOf(before) === LOWER || (kindOf(before) === UPPER && kindOf(after) === LOWER && after > LAST_DIGIT)
  );
}

export const startsPart = (text: string, at: number): boolean =>
  startsPartBetween(unitAt(text, at - 1), unitAt(text, at), unitAt(text, at + 1));

/** Whether a word, a part of one, or the number in one such as `v18`, starts or ends here. */
export function isBoundary(text: string, at: number): boolean {
  const before = unitAt(text, at - 1);
  const unit = unitAt(text, at);
  return (
    kindOf(before) < LOWER ||
    kindOf(unit) < LOWER ||
    (isDigit(unit) && !isDigit(before)) ||
    startsPart(text, at)
  );
}
