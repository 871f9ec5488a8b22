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
const LAST_DIGIT = 0x39;
const UNACCENTED: Record<string, string> = { ø: 'o', ł: 'l', đ: 'd', ı: 'i', ς: 'σ' };
export const UNSPACED =
  /[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff]/;

/** The kind in the high half and the folded unit in the low; 0 until the unit is first met. */
const CHARACTERS = new Int32Array(0x10000);

function describe(char: string): [kind: number, folded: string] {
  if (char < '\x80')
    return [/[A-Z]/.test(char) ? UPPER : /[a-z\d]/.test(char) ? LOWER : SEPARATOR, char.toLowerCase()];
  // Dashes, quotes, the ellipsis and common CJK are spared the next patterns, which take milliseconds to compile.
  if (/[\u2010-\u2027\u3001\u3002]/.test(char)) return [SEPARATOR, ' '];
  if (/[\u3041-\u3096\u30a1-\u30fa\u30fc\u4e00-\u9fff\uac00-\ud7a3]/.test(char)) return [SINGLE, char];
  if (/[\u0300-\u036f\ufe00-\ufe0f]/.test(char)) return [ACCENT, char];
  if (!/[\p{L}\p{N}\p{M}]/u.test(char)) return [SEPARATOR, ' '];
  const compatible = char.normalize('NFKC');
  const plain = compatible.length === 1 ? compatible : char;
  if (UNSPACED.test(plain)) return [SINGLE, plain];
  const lower = plain.toLowerCase();
  const bare = lower.normalize('NFD').replace(/[\u0300-\u036f]/g, '');
  const folded = bare.length === 1 ? bare : lower.charAt(0);
  return [lower === plain ? LOWER : UPPER, UNACCENTED[folded] ?? folded];
}

/** Marks, and the later letters of a Hangul syllable. */
const JOINING = /[\p{M}\u1160-\u11ff]/u;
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
const CHANGED_BY_FOLDING = /[^\0-\x7f\u3041-\u3096\u30a1-\u30fa\u30fc\u4e00-\u9fff\uac00-\ud7a3]/g;

/** Without case and accents, and with non-ASCII punctuation as spaces. */
export const fold = (text: string): string =>
  text
    .replace(CHANGED_BY_FOLDING, (char) => String.fromCharCode(foldedUnit(char.charCodeAt(0))))
    .toLowerCase();

/** Whether a part of a camelCase word starts at the middle unit: `fetch|User`, `HTTP|Server`. */
export function startsPartBetween(before: number, unit: number, after: number): boolean {
  if (kindOf(unit) !== UPPER) return false;
  return (
    kindOf(before) === LOWER || (kindOf(before) === UPPER && kindOf(after) === LOWER && after > LAST_DIGIT)
  );
}

export const startsPart = (text: string, at: number): boolean =>
  startsPartBetween(unitAt(text, at - 1), unitAt(text, at), unitAt(text, at + 1));

/** Whether a word, or a part of one, starts or ends here. */
export const isBoundary = (text: string, at: number): boolean =>
  kindOf(unitAt(text, at - 1)) < LOWER || kindOf(unitAt(text, at)) < LOWER || startsPart(text, at);
