// What the name of a variable, field or option says about its value.

/**
 * - `password`: a person may have chosen it, so any value can be one.
 * - `token`: a program made it.
 * - `key`: the name is used for much else, so only a long random value is one.
 */
export type SecretClass = 'password' | 'token' | 'key';

/** Occurs in every name that `classOfName` accepts. */
export const SECRET_WORD = /pass|pwd?(?![a-z])|secret|token|cred|key|auth(?!or\b)|salt|pepper|sig(?==)/gi;

const PASSWORD =
  /(?:password|passwd|passphrase|passcode)$|^(?:(?:db|pg|ssh|require|store|key|user)?pass|pwd?|rootpw|bindpw)$/;
const TOKEN =
  /(?:secret|token|credential)$|^(?:credentials|creds|(?:api|access|secret|private|auth|app)key)$/;
const KEY = /^(?:keys?|auth|authorization|salt|pepper|sig|secrets|tokens|passwords)$/;
const SECRET_KEY_OF =
  /^(?:api|access|account|app|auth|client|encryption|hmac|jwt|licen[cs]e|master|private|priv|secret|service|shared|signing|subscription)$/;
const OPEN_KEY_OF =
  /^(?:public|pub|publishable|primary|foreign|cache|sort|partition|storage|idempotency|object|host|s3)$/;
/** A word after which the name is of something about the secret, as in `PASSWORD_FILE`. */
const ABOUT =
  /^(?:file|path|dir|ur[il]|name|ids?|type|kind|len|length|min|max|ttl|expir\w+|timeout|count|limit|size|field|header|prefix|pattern|re|regexp?|label|endpoint|enabled?|required|env|var|ref|arn|policy|reset|prompt|command|cmd|error|err|message|input|chars|mode|method|provider|version|code|usage|budget|rounds|algorithm|hint|placeholder|text|title|user|username|host|port|domain|email|fingerprint)$/;

export const wordsOfName = (name: string): string[] =>
  (name.match(/[A-Z]?[a-z]+|[A-Z]+(?![a-z])/g) ?? []).map((word) => word.toLowerCase());

function classOfWord(word: string, previous: string | undefined): SecretClass | undefined {
  // Alone, `PWD` is the working folder and `PASS` a test's result.
  if (PASSWORD.test(word))
    return previous === undefined && /^(?:pwd?|pass)$/.test(word) ? 'token' : 'password';
  if (TOKEN.test(word)) return 'token';
  if (word !== 'key') return KEY.test(word) ? 'key' : undefined;
  if (previous === undefined || OPEN_KEY_OF.test(previous)) return undefined;
  return SECRET_KEY_OF.test(previous) ? 'token' : 'key';
}

/** Undefined if the name is not that of a secret. */
export function classOfName(name: string): SecretClass | undefined {
  const words = wordsOfName(name);
  for (let at = words.length - 1; at >= 0 && !ABOUT.test(words[at]!); at--) {
    const found = classOfWord(words[at]!, words[at - 1]);
    if (!found) continue;
    // `DB_PASSWORD_PROD` is a password, but `passwordStrength` is not.
    return at === words.length - 1 || name === name.toUpperCase() ? found : 'key';
  }
  return undefined;
}
