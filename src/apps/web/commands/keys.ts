// A hotkey is written like `Mod+Shift+H`. `Mod` is Command on a Mac and Ctrl elsewhere.

const IS_MAC = /Mac|iP/.test(navigator.platform);
const MODIFIERS = ['Ctrl', 'Meta', 'Alt', 'Shift'];
const MAC_SIGNS: Readonly<Record<string, string>> = { Ctrl: '⌃', Meta: '⌘', Alt: '⌥', Shift: '⇧' };
const MOD = IS_MAC ? 'Meta' : 'Ctrl';
const ALIASES: Readonly<Record<string, string>> = { Mod: MOD, Cmd: 'Meta', Control: 'Ctrl', Option: 'Alt' };
const PUNCTUATION: Readonly<Record<string, string>> = {
  BracketLeft: '[',
  BracketRight: ']',
  Comma: ',',
  Period: '.',
  Slash: '/',
  Backslash: '\\',
  Semicolon: ';',
  Quote: "'",
  Backquote: '`',
  Minus: '-',
  Equal: '=',
};

const CHARACTER = /^[!-~]$/;
const FUNCTION_KEY = /^F(?:[1-9]|1\d|2[0-4])$/;
const NAMED_KEY =
  /^(?:Arrow(?:up|down|left|right)|Page(?:up|down)|Home|End|Enter|Tab|Space|Escape|Backspace|Delete|Insert|(?:Numpad|Intl)\w+)$/;
const RESERVED: readonly (readonly [use: string, hotkeys: readonly string[]])[] = [
  ['editing text', ['Mod+A', 'Mod+C', 'Mod+V', 'Mod+X', 'Mod+Z', 'Mod+Shift+Z']],
  ['copy and paste in a terminal', ['Ctrl+Shift+C', 'Ctrl+Shift+V']],
  ['the browser', ['N', 'T', 'W', 'Shift+N', 'Shift+T', 'Shift+W'].map((keys) => `Mod+${keys}`)],
];

export const NEEDS_MODIFIER = 'Hold Ctrl, Alt or Command too, or use a function key.';

/** One spelling for each hotkey, so that they can be compared. */
export function normalKey(hotkey: string): string {
  const words = hotkey.split('+').map((word) =>
    word
      .trim()
      .toLowerCase()
      .replace(/^./, (first) => first.toUpperCase()),
  );
  const names = words.map((word) => ALIASES[word] ?? word);
  const keys = names.filter((name) => !MODIFIERS.includes(name));
  // On a Mac, Option with a character key types, so such a hotkey takes Control as well.
  if (IS_MAC && names.includes('Alt') && !names.includes('Meta') && CHARACTER.test(keys.join()))
    names.push('Ctrl');
  return [...MODIFIERS.filter((name) => names.includes(name)), ...keys].join('+');
}

/** Why a hotkey, in its normal spelling, cannot be used. */
export function hotkeyProblem(hotkey: string): string | undefined {
  const key = hotkey.replace(/^(?:(?:Ctrl|Meta|Alt|Shift)\+)*/, '');
  if (![CHARACTER, FUNCTION_KEY, NAMED_KEY].some((kind) => kind.test(key)))
    return `“${hotkey}” is not a key. A hotkey is written like Mod+Shift+H.`;
  if (!/^(?:Ctrl|Meta|Alt)\+/.test(hotkey) && !FUNCTION_KEY.test(key)) return NEEDS_MODIFIER;
  const use = RESERVED.find(([, hotkeys]) => hotkeys.map(normalKey).includes(hotkey))?.[0];
  return use && `${keyLabel(hotkey)} is needed for ${use}.`;
}

/** Undefined for plain typing and for a modifier alone. */
export function hotkeyOf(event: KeyboardEvent): string | undefined {
  const { key, code, ctrlKey, metaKey, shiftKey, target } = event;
  // Firefox reports a Mac's Option as AltGraph. On other systems that key only types.
  const isAltGraph = event.getModifierState('AltGraph');
  if (/^(?:Control|Meta|Alt|AltGraph|Shift)$/.test(key) || (isAltGraph && !IS_MAC)) return undefined;
  const altKey = event.altKey || isAltGraph;
  const isInField = target instanceof Element && target.matches('input, textarea');
  const isOptionTyping = IS_MAC && isInField && (key.length === 1 || key === 'Dead');
  if (!ctrlKey && !metaKey && (!altKey || isOptionTyping) && !FUNCTION_KEY.test(key)) return undefined;
  // With Option or Shift held, and in other alphabets, `key` is not what the keycap's Latin letter says.
  const name = /^[a-z\d]$/i.test(key) ? key : (PUNCTUATION[code] ?? code.replace(/^(?:Key|Digit)/, ''));
  const held = [ctrlKey, metaKey, altKey, shiftKey];
  return normalKey([...MODIFIERS.filter((_, at) => held[at]), name].join('+'));
}

export function keyLabel(hotkey: string): string {
  const names = normalKey(hotkey)
    .replace(/Arrow(.)/, (_, first: string) => first.toUpperCase())
    .split('+');
  return IS_MAC ? names.map((name) => MAC_SIGNS[name] ?? name).join('') : names.join('+');
}
