// Tells generated text from what people and programs write: words, names, code and blanks to fill in.

const WORD = /[A-Z]?[a-z]{2,}|[A-Z]{2,}(?![a-z])/g;
const UNPRONOUNCEABLE = /^[^aeiouy]+$|[^aeiouy]{5}|q[^ul]|[jxz][^aeiouycpt]/i;
const SHORT_WORD =
  /^(?:a[st]|by|db|do|fs|i[dfnos]|js|m[sy]|no|o[fknrs]|p[gw]|to|u[ip]|cfg|ctx|css|etc|json|html|https?|jwt|msg|pwd|sql|src|ssh|ssl|str|tls|tmp|xml)$/i;

/** Names of algorithms and types, which look random but are not. */
const TERM = /(?:ed|x)25519|sha-?\d{1,3}|base\d\d|utf-?\d+|u?int\d+|hkdf|x509/gi;

const isWord = (piece: string) =>
  SHORT_WORD.test(piece) ||
  (piece.length > 2 && !UNPRONOUNCEABLE.test(piece)) ||
  (piece.length > 8 && piece.replace(/[^aeiou]/gi, '').length > piece.length / 3.5);

/** The share of a text's letters and digits that stand in words: near 1 for code and prose, near 0 for random text. */
function wordShare(written: string): number {
  const text = written.replace(TERM, '_term_');
  const inWords = (text.match(WORD) ?? []).filter(isWord).join('').length;
  return inWords / (text.replace(/[^A-Za-z\d]/g, '').length || 1);
}

export const isMadeOfWords = (text: string): boolean => wordShare(text) >= 0.7;

export const mixesLettersAndDigits = (text: string): boolean => /\d/.test(text) && /[a-z]/i.test(text);

/** A key or a password that a program made, perhaps after a readable prefix such as `django-insecure-`. */
export function looksGenerated(text: string, minimumLength = 8): boolean {
  if (text.length < minimumLength || /\s/.test(text) || !/[a-z]/i.test(text)) return false;
  const longestPiece = text.split(/[-_.]/).reduce((a, b) => (b.length > a.length ? b : a));
  // Random letters can make a word by chance, but words seldom stand among symbols and scattered digits.
  const isScattered = /[#^~@%$&*?|\]}>=]/.test(text) || (text.match(/\d+/g)?.length ?? 0) > 2;
  return (
    wordShare(text) < (isScattered ? 0.85 : 0.55) ||
    (longestPiece.length >= 16 && !isMadeOfWords(longestPiece))
  );
}

const BLANK =
  /^(?:[*•.…xX#_:-]+|(?:%[sqvd]\W?)+|#[\da-f]{6};|\/\^.*\$\/\w?;?|\$?\{\{|pass|placeholder|\$\d|\?|\{\}|\$\{?[A-Za-z]\}?|true|false|yes|no|on|off|null|none|nil|undefined|password|secret|token|string|required|optional|redacted)$/i;
const REFERENCE =
  /^(?:\\?\$+(?:[{(]|[A-Za-z_]\w*(?:$|[/.:"'$,)-]))|(?:#?\{+|<|\[)[\w .,/|"'-]+(?:[}>\]]|$)|%\w+%|%\(\w+\)s|your[ _-]|(?:~|\.{1,2})?\/[\w.-]+\/|(?:~|\.{1,2})\/)/i;
/** What references, templates and paths are written in. A random password soon has some other character. */
const REFERENCE_TEXT = /^[\w\s${}()<>[\]%#.,:;/~|?'"\\-]+$/;

/** A variable, a template, a path, or a blank to fill in. */
export const isPlaceholder = (value: string): boolean =>
  BLANK.test(value) ||
  (REFERENCE.test(value) &&
    REFERENCE_TEXT.test(value) &&
    (isMadeOfWords(value) || /^\$\{?[A-Z_]+\d?\}?$/.test(value)));

const NAME = String.raw`[A-Za-z_$][\w$]*`;
const OPERATOR = String.raw`(?:[?!]?\.#?|::|->)`;
const CALL = new RegExp(String.raw`^[!*&(@[\]]*${NAME}(?:${OPERATOR}${NAME})*(?:!?\(|[[<{]|\?\.)`);
/** Too short to judge by its words, as `key[:16]` is. */
const SMALL_CALL = /^[a-z_][\w.]*(?:\(\d?\)|\[(?:[a-z][+-])?[\d:]+\]|\[["'][a-z_]+["']\])+[,;]?$/;
const VARIABLE = new RegExp(String.raw`^[!*&(@[\]+-]*${NAME}(?:${OPERATOR}${NAME})*[?!]?[)}\]>,;:.'"\x60]*$`);

/** Short names, such as the `c` of `c.Token`, are common in code and say nothing against it. */
const hasWordsForNames = (code: string) =>
  isMadeOfWords(code.replace(/(?<![\w$])[a-z]{1,2}\d?(?=[.,()[\]])|(['"])[\w.]*\1/g, ''));

export const isCall = (value: string): boolean =>
  SMALL_CALL.test(value) ||
  (CALL.test(value) && !/(?:[@^~]|(?<!\.)#)\W*\w/.test(value) && hasWordsForNames(value));

export const isVariable = (value: string): boolean => VARIABLE.test(value) && hasWordsForNames(value);
