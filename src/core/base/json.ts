// Checked views of JSON that another program wrote. A value of the wrong type reads as absent.

export type JsonObject = { readonly [key: string]: unknown };

const EMPTY: JsonObject = Object.freeze({});

export const isObject = (value: unknown): value is JsonObject =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

export const object = (value: unknown): JsonObject => (isObject(value) ? value : EMPTY);

export const list = (value: unknown): readonly unknown[] => (Array.isArray(value) ? value : []);

export const objects = (value: unknown): JsonObject[] => list(value).filter(isObject);

export const withoutNulls = (fields: JsonObject): JsonObject =>
  Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== null && value !== undefined));

/** The empty string reads as absent too. */
export const string = (value: unknown): string | undefined =>
  typeof value === 'string' && value !== '' ? value : undefined;

export const number = (value: unknown): number | undefined =>
  typeof value === 'number' && Number.isFinite(value) ? value : undefined;

const LAST_EPOCH_SECOND = 1e11;
const LAST_DATE = Date.UTC(9999, 0);

/** Epoch milliseconds from an ISO 8601 string, epoch seconds or epoch milliseconds. */
export function time(value: unknown): number | undefined {
  const given = number(value);
  const scaled = given !== undefined && given < LAST_EPOCH_SECOND ? given * 1000 : given;
  const ms = typeof value === 'string' ? Date.parse(value) : scaled;
  return ms !== undefined && ms > 0 && ms < LAST_DATE ? Math.round(ms) : undefined;
}

/** Parsing takes some 60 bytes for each value, however short its text. */
const VALUE_LIMIT = 4_000_000;

function hasTooManyValues(text: string): boolean {
  // A string is taken in pieces, since one match of millions of escapes would overflow the stack.
  const token = /["[{,]/g;
  const inString = /[^"\\]*(?:\\[^][^"\\]*){0,1000}/y;
  for (let count = 0; token.test(text);) {
    let at = token.lastIndex;
    if (text[at - 1] !== '"') {
      if (++count > VALUE_LIMIT) return true;
      continue;
    }
    for (; at < text.length - 1 && text[at] !== '"'; at = inString.lastIndex) {
      inString.lastIndex = at;
      inString.test(text);
    }
    token.lastIndex = at + 1;
  }
  return false;
}

/** Undefined for anything but a string of valid JSON, and for one of more values than `VALUE_LIMIT`. */
export function parseJson(text: unknown): unknown {
  if (typeof text !== 'string' || (text.length > VALUE_LIMIT && hasTooManyValues(text))) return undefined;
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Every string and number inside a value, one to a line. */
export function flatText(value: unknown, depth = 0): string {
  if (typeof value === 'string') return value;
  if (typeof value === 'number') return String(value);
  if (typeof value !== 'object' || value === null || depth > 64) return '';
  return Object.values(value)
    .map((item) => flatText(item, depth + 1))
    .filter(Boolean)
    .join('\n');
}
