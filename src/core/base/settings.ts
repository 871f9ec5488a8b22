import fs from 'node:fs';
import path from 'node:path';
import { codeOf, isMissing, messageOf, RethreadError } from './errors.ts';
import { isObject, type JsonObject } from './json.ts';
import { expandHome, type Places } from './places.ts';

export interface AgentSettings {
  readonly command?: string;
  readonly args?: readonly string[];
  readonly env?: Readonly<Record<string, string>>;
  /** The program and arguments that speak ACP. */
  readonly acp?: readonly string[];
  /** Added to `acp` for a Chat. They must leave the program unable to edit or run anything. */
  readonly chatArgs?: readonly string[];
  readonly home?: string;
  readonly base?: string;
}

/** US dollars for a million tokens. Cache that has no rate of its own costs as input does. */
export interface Rates {
  readonly input: number;
  readonly output: number;
  readonly cacheRead?: number;
  readonly cacheWrite?: number;
  readonly cacheWriteHour?: number;
}

export interface Settings {
  readonly session: { readonly autoSave: boolean; readonly maxSessions: number; readonly storePath: string };
  readonly exclude: readonly string[];
  readonly contextAttachVisibility: 'onNewSession' | 'always' | 'never';
  readonly agents: Readonly<Record<string, AgentSettings>>;
  readonly keys: Readonly<Record<string, string>>;
  /** By model. They replace the list prices. */
  readonly prices: Readonly<Record<string, Rates>>;
}

// A schema library would add a third to the start-up time of every command.
type Rule<T> = (value: unknown, key: string) => T;

class Invalid extends Error {}

function rule<T>(allowed: string, accepts: (value: unknown) => boolean): Rule<T> {
  return (value, key) => {
    if (accepts(value)) return value as T;
    throw new Invalid(
      `${key ? `"${key}"` : 'the file'} must be ${allowed}, not ${JSON.stringify(value).slice(0, 60)}`,
    );
  };
}

const anObject = rule<JsonObject>('an object', isObject);
const text = rule<string>('a string', (value) => typeof value === 'string');
const name = rule<string>(
  'a string that is not empty',
  (value) => typeof value === 'string' && value.trim() !== '',
);
const flag = rule<boolean>('true or false', (value) => typeof value === 'boolean');
const count = rule<number>(
  'a whole number, 0 or more',
  (value) => Number.isSafeInteger(value) && Number(value) >= 0,
);
const oneOf = <T extends string>(...values: T[]) =>
  rule<T>(`one of ${values.map((value) => `"${value}"`).join(', ')}`, (value) => values.includes(value as T));
const listOf =
  <T>(item: Rule<T>): Rule<T[]> =>
  (value, key) =>
    rule<unknown[]>('a list of strings', Array.isArray)(value, key).map((one, at) =>
      item(one, `${key}[${at}]`),
    );
const mapOf =
  <T>(item: Rule<T>): Rule<Record<string, T>> =>
  (value, key) =>
    Object.fromEntries(
      Object.entries(anObject(value, key)).map(([field, one]) => [field, item(one, `${key}.${field}`)]),
    );

function fields<T>(rules: { [Field in keyof T]: Rule<T[Field]> }): Rule<Partial<T>> {
  return (value, key) => {
    const result: Partial<T> = {};
    for (const [field, one] of Object.entries(anObject(value, key))) {
      const full = key ? `${key}.${field}` : field;
      if (!Object.hasOwn(rules, field))
        throw new Invalid(`"${full}" is not a setting; allowed here: ${Object.keys(rules).join(', ')}`);
      result[field as keyof T] = rules[field as keyof T](one, full);
    }
    return result;
  };
}

const rate = rule<number>(
  'US dollars for a million tokens, as a number',
  (value) => typeof value === 'number' && value >= 0,
);
const rates: Rule<Rates> = (value, key) => {
  const given = fields({
    input: rate,
    output: rate,
    cacheRead: rate,
    cacheWrite: rate,
    cacheWriteHour: rate,
  })(value, key);
  const { input, output } = given;
  if (input === undefined || output === undefined)
    throw new Invalid(`"${key}" needs both "input" and "output"`);
  return { ...given, input, output };
};

const HOME_VARIABLE = /^(?:\$HOME|\$\{HOME\}|%USERPROFILE%)(?=$|[\\/])/;

/** Checks the content of a settings file and fills in the defaults. */
export function parseSettings(content: string, places: Places): Settings {
  const folder: Rule<string> = (value, key) =>
    expandHome(name(value, key).trim().replace(HOME_VARIABLE, '~'), places.home);
  const file = fields({
    session: fields({ autoSave: flag, maxSessions: count, storePath: folder }),
    exclude: listOf(folder),
    contextAttachVisibility: oneOf('onNewSession', 'always', 'never'),
    agents: mapOf(
      fields({
        command: name,
        args: listOf(text),
        env: mapOf(text),
        acp: listOf(text),
        chatArgs: listOf(text),
        home: folder,
        base: name,
      }),
    ),
    keys: mapOf(text),
    prices: mapOf(rates),
  });
  try {
    const given = file(JSON.parse(content.trim() || '{}'), '');
    const session = { autoSave: true, maxSessions: 0, storePath: places.data, ...given.session };
    return {
      exclude: [],
      contextAttachVisibility: 'onNewSession',
      agents: {},
      keys: {},
      prices: {},
      ...given,
      session,
    };
  } catch (error) {
    throw settingsError(
      places,
      error instanceof Invalid ? error.message : `not valid JSON: ${messageOf(error)}`,
    );
  }
}

export const settingsFile = (places: Places): string => path.join(places.config, 'config.json');

export const settingsError = (places: Places, problem: string): RethreadError =>
  new RethreadError('settings', `${settingsFile(places)}: ${problem}`);

/** Windows tools save as UTF-16. Bytes of any other encoding are refused: a misread `exclude` would exclude nothing. */
export function settingsText(places: Places): string {
  try {
    const bytes = fs.readFileSync(settingsFile(places));
    const encoding = bytes[0] === 0xff ? 'utf-16le' : bytes[0] === 0xfe ? 'utf-16be' : 'utf-8';
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch (error) {
    if (isMissing(error)) return '';
    const isMisencoded = codeOf(error) === 'ERR_ENCODING_INVALID_ENCODED_DATA';
    throw settingsError(places, isMisencoded ? 'not UTF-8 text. Save it as UTF-8.' : messageOf(error));
  }
}

export const loadSettings = (places: Places): Settings => parseSettings(settingsText(places), places);
