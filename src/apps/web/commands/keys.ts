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

/** One spelling for each hotkey, so that they can be compared. */
export function normalKey(hotkey: string): string {
  const words = hotkey.split('+').map((word) =>
    word
      .trim()
      .toLowerCase()
      .replace(/^./, (first) => first.toUpperCase()),
  );
  const names = words.map((word) => ALIASES[word] ?? word);
  return [
    ...MODIFIERS.filter((name) => names.includes(name)),
    ...names.filter((name) => !MODIFIERS.includes(name)),
  ].join('+');
}

/** Undefined for plain typing and for a modifier alone. */
export function hotkeyOf(event: KeyboardEvent): string | undefined {
  const { key, code, ctrlKey, metaKey, altKey, shiftKey } = event;
  if (/^(?:Control|Meta|Alt|Shift)$/.test(key) || event.getModifierState('AltGraph')) return undefined;
  if (!ctrlKey && !metaKey && !altKey && !/^F\d+$/.test(key)) return undefined;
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
