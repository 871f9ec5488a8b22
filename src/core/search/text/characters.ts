// How each UTF-16 unit takes part in search. Folding never changes a text's length, so offsets carry over.

export const SEPARATOR = 1;
/** A combining accent: ignored, without ending the word. */
export const ACCENT = 2;
/** From a script that is written without spaces: a word by itself. */
export const SINGLE = 3;
export const LOWER = 4;
export const UPPER = 5;

const SPACE = 0x20;
const UNACCENTED: Record<string, string> = { ø: 'o', ł: 'l', đ: 'd', ı: 'i', ς: 'σ' };
const UNSPACED =
  /[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff]/;

/** The kind in the high half and the folded unit in the low; 0 until the unit is first met. */
export const CHARACTERS = new Uint32Array(0x10000);

function describe(char: string): [kind: number, folded: string] {
  if (char < '\x80')
    return [/[A-Z]/.test(char) ? UPPER : /[a-z\d]/.test(char) ? LOWER : SEPARATOR, char.toLowerCase()];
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

export function learn(unit: number): number {
  const [kind, folded] = describe(String.fromCharCode(unit));
  return (CHARACTERS[unit] = (kind << 16) | (folded.charCodeAt(0) || SPACE));
}

const lookUp = (unit: number) => CHARACTERS[unit] || learn(unit);

const kindAt = (text: string, at: number) =>
  at < 0 || at >= text.length ? SEPARATOR : lookUp(text.charCodeAt(at)) >>> 16;

/** Without case and accents, and with non-ASCII punctuation as spaces. */
export const fold = (text: string): string =>
  text
    .replace(/[^\0-\x7f]/g, (char) => String.fromCharCode(lookUp(char.charCodeAt(0)) & 0xffff))
    .toLowerCase();

/** Whether a part of a camelCase word starts here: `fetch|User`, `HTTP|Server`. */
export function startsPart(text: string, at: number): boolean {
  if (kindAt(text, at) !== UPPER) return false;
  const before = kindAt(text, at - 1);
  return (
    before === LOWER || (before === UPPER && kindAt(text, at + 1) === LOWER && text.charAt(at + 1) > '9')
  );
}

/** Whether a word, or a part of one, starts or ends here. */
export const isBoundary = (text: string, at: number): boolean =>
  kindAt(text, at - 1) < LOWER || kindAt(text, at) < LOWER || startsPart(text, at);
