// Whether what is assigned to a secret's name is the secret itself. The same names are everywhere in code and prose,
// where they stand beside types, variables, calls, labels and more words.
import { STOP_WORDS } from '../../base/stop-words.ts';
import { type SecretClass, wordsOfName } from './names.ts';
import {
  isCall,
  isMadeOfWords,
  isPlaceholder,
  isVariable,
  looksGenerated,
  mixesLettersAndDigits,
} from './shapes.ts';
import type { Sign, Value } from './values.ts';

export interface Assignment {
  readonly name: string;
  readonly secretClass: SecretClass;
  readonly sign: Sign;
  readonly value: Value;
}

const TYPE_OR_KEYWORD =
  /^(?:str|string|text|bytes|bool|boolean|int|number|any|unknown|never|object|varchar|char|value|input|await|new|function|async)$/i;
const ENVIRONMENT_SIGNS: readonly Sign[] = ['equals', 'pair', 'block', 'fallback'];

const isUpperCase = (name: string) => name === name.toUpperCase();

const mentionsSecret = (text: string) => /pass|pwd|secret|token|key(?!b)|cred/i.test(text);

/** As in `CLIENT_SECRET = "client_secret"`, or `SECRET_KEY = "AWS_SECRET_ACCESS_KEY"`. */
const isNameOfSecret = (text: string, name: string) =>
  /^[a-z_]*secret_[a-z_]*key$/i.test(text) ||
  (/^[A-Za-z_ .:-]+$/.test(text) && wordsOfName(name).join('').endsWith(wordsOfName(text).join('')));

const isTemplateOrPattern = (text: string) =>
  /\{\w{3,}\}|\\[wdW]|\(\?[:=P]/.test(text) && (isMadeOfWords(text) || text.includes('[^'));

/** In an environment file or before a command, nearly every value is literal text. */
function isSecretInEnvironment({ secretClass, value: { text, isQuoted } }: Assignment): boolean {
  const isKeywordArgument =
    /^(?:process\.env|os\.environ)/.test(text) ||
    (/^[a-z_][a-z_.]{2,}.*[)\]"',]$/.test(text) && isCall(text));
  if (!isQuoted && isKeywordArgument) return false;
  if (secretClass === 'key') return looksGenerated(text, 12);
  return secretClass === 'password' || (text.length >= 6 && !/^[\d_]{1,9}$/.test(text));
}

function isSecretInQuotes({ name, secretClass, value: { text } }: Assignment): boolean {
  if (isTemplateOrPattern(text)) return false;
  if (looksGenerated(text)) return true;
  if (isNameOfSecret(text, name)) return false;
  const mayBeChosen = secretClass === 'password' || /secret(?:_?key)?$/i.test(name);
  if (!mayBeChosen) return text.length >= 8 && !/\s/.test(text) && mixesLettersAndDigits(text);
  const isLabel = /\s/.test(text) && isMadeOfWords(text) && (mentionsSecret(text) || /^[A-Z\W]/.test(text));
  return !isLabel;
}

/** Three or more words that make no sentence, unlike the description of a parameter. */
const isPassphrase = (text: string) =>
  /^[a-z]+(?: [a-z]+){2,}$/.test(text) &&
  !mentionsSecret(text) &&
  !text.split(' ').some((word) => STOP_WORDS.has(word));

function isSecretWithoutQuotes({
  name,
  secretClass,
  value: { text, fillsLine, setting = '' },
}: Assignment): boolean {
  if (isCall(text) || TYPE_OR_KEYWORD.test(text)) return false;
  if (!isVariable(text) && looksGenerated(text)) return true;
  if (secretClass !== 'password') return false;
  if (isPassphrase(setting)) return true;
  const isCode =
    isVariable(text) &&
    (mentionsSecret(text) || /^[A-Z]?[a-z]+(?:[A-Z][a-z]{2,})+\d?$|[._:>]\w|\W$/.test(text));
  if (!isCode && text.length >= 6 && mixesLettersAndDigits(text)) return true;
  // A line of a settings file ends with its value, where code goes on with a comma or a bracket.
  const isSetting =
    fillsLine && text.length >= 4 && /\w/.test(text) && !/[,;:({[]$|^[[({!*&][a-z_]*\W*$/i.test(text);
  return isSetting && (isUpperCase(name) ? !/^\w+\.\w|^[A-Z_]+$/.test(text) : !isCode);
}

/** In a sentence, most of what follows the name is just more words. */
function isSecretInSentence({
  name,
  secretClass,
  value: { text, isQuoted, fillsLine },
}: Assignment): boolean {
  if (text.includes('://') || !/[a-z\d]/i.test(text) || isCall(text)) return false;
  if (secretClass !== 'password') {
    // As in a Dockerfile's `ENV API_TOKEN x`, but not in C's `PRIV_KEY_INFO *p8inf;`.
    if (isUpperCase(name) && fillsLine && !/[;,]$/.test(text)) return looksGenerated(text);
    return !isVariable(text) && looksGenerated(text, 16) && mixesLettersAndDigits(text);
  }
  // As in SQL's `PASSWORD 'x'`, and a Dockerfile's `ENV DB_PASSWORD x`.
  if (isUpperCase(name) && (isQuoted || fillsLine)) return !/\s/.test(text) || !isMadeOfWords(text);
  const isPathOrName = isMadeOfWords(text) && /[_./]\w{3}/.test(text);
  return !isPathOrName && (looksGenerated(text) || /^[a-z]{4,}\S*\d/i.test(text));
}

const isLongRandomKey = ({ text, isQuoted }: Value) =>
  /^[\w+/=.~-]+$/.test(text) &&
  (isQuoted || !isVariable(text)) &&
  looksGenerated(text, 20) &&
  mixesLettersAndDigits(text);

export function assignsSecret(assignment: Assignment): boolean {
  const { name, secretClass, sign, value } = assignment;
  const { text } = value;
  if (/^[^!-~]{0,3}$/.test(text) || isPlaceholder(text) || text.toLowerCase() === name.toLowerCase())
    return false;
  if (isUpperCase(name) && ENVIRONMENT_SIGNS.includes(sign)) return isSecretInEnvironment(assignment);
  if (secretClass === 'key') return sign !== 'words' && isLongRandomKey(value);
  // `define('DB_PASSWORD', 'x')` gives a value, but `pick('password', 'email')` a second name.
  if (sign === 'argument' && (!isUpperCase(name) || /^[A-Z_]+$/.test(text))) return looksGenerated(text);
  if (sign === 'words' && !value.followsOption) return isSecretInSentence(assignment);
  return value.isQuoted ? isSecretInQuotes(assignment) : isSecretWithoutQuotes(assignment);
}
