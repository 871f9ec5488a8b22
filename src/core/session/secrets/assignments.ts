// `NAME=value` and its relatives, where only the name says that the value is a secret.

const NAME = String.raw`pass(?:word|wd|phrase)|[_-](?:pass|pwd)|secret|token|credentials?|(?:api|access|account|app|auth|encryption|license|master|private|secret|session|signing)[_-]?key(?:[_-]base)?`;
const SIGN = String.raw`(?:\\?["'])?\]?(?:: ?(?:str|string|String))?[ \t]{0,40}(?::=|=>|[:=])[ \t]{0,40}`;
const VALUE = String.raw`(?<=["'\x60])(?:(?<=")[^"\\\n]{1,4000}|(?<=')[^'\n]{1,4000}|(?<=\x60)[^\x60\n]{1,4000})|[^\s"'\x60\\,;&=>][^\s"'\x60\\,;&]{0,4000}`;

export const ASSIGNMENT = new RegExp(
  String.raw`(?<lead>(?<name>${NAME})(?<sign>${SIGN})(?<quote>\\?["'\x60])?)(?:${VALUE})`,
  'gi',
);

export const SECRET_OPTION = new RegExp(
  String.raw`(?<lead>--[a-z-]{0,30}?(?<name>${NAME})(?<sign> )(?<quote>["'])?)(?!-)(?:${VALUE})`,
  'gi',
);

/** A variable, a template, a path, or a blank to fill in. */
export const isStandIn = (value: string): boolean =>
  /^(?:\$[{(]|\$[A-Z_][A-Z_\d]*$|\$[a-z_][A-Za-z_]*$|\$\d$|[{<[(]|%[\w(]+[%)]|%s$|#\{|\.{0,2}\/[a-z]+\/|~\/|\.\/|[*.…xX]+$|your[ _-])/.test(
    value,
  ) || /^(?:true|false|null|none|nil|undefined|password|secret|token|string|required)$/i.test(value);

const isExpression = (value: string) =>
  /^[!*]?[A-Za-z_$][\w$]{0,60}(?:\(|\[|<|::|->|\??\.[A-Za-z_]{2,30}(?![\w-]))/.test(value);

const mixesLettersAndDigits = (value: string) => /\d/.test(value) && /[a-z]/i.test(value);

/** Names in camel case change case at each word; random text does so all the time. */
export const looksRandom = (value: string): boolean =>
  !/\s/.test(value) &&
  ((value.length >= 8 && mixesLettersAndDigits(value)) ||
    (value.length >= 16 && (value.match(/[a-z][A-Z]/g)?.length ?? 0) > value.length / 5));

interface Assignment {
  readonly name?: string;
  readonly sign?: string;
  readonly quote?: string;
}

/** The same names are everywhere in code, where their values are types, variables and calls. */
export function assignsSecret(value: string, { name = '', sign, quote }: Assignment): boolean {
  if (isStandIn(value) || (!quote && isExpression(value))) return false;
  const isPassword = /pass(?:word|wd|phrase)|pwd/i.test(name);
  const inEnvironment = name === name.toUpperCase() && sign === '=';
  if (inEnvironment) return isPassword || value.length >= 6;
  if (!quote) {
    const isVariable = /^(?:[A-Za-z_]+\d{1,3}(?:[A-Z_][A-Za-z_]+)|[a-z]+(?:[A-Z][a-z]+)+\d?)[)}\]]*$/.test(
      value,
    );
    if (isVariable || /^(?:Uint|Int|password|token|secret)\d+(?:Array)?[)}\]]*$/.test(value)) return false;
    return looksRandom(value) || (isPassword && value.length >= 6 && mixesLettersAndDigits(value));
  }
  if (!isPassword) return looksRandom(value);
  // A label or a message, such as "Enter a password", is not one.
  return !/\s/.test(value) || !/password|passphrase|^\W/i.test(value);
}
