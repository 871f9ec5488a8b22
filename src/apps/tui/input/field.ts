import { graphemes, plainLine } from '../../terminal/text.ts';
import type { Key } from './keys.ts';

/** One line of text being edited, on either side of the cursor. */
export interface Field {
  readonly before: string;
  readonly after: string;
}

export const fieldWith = (text: string): Field => ({ before: plainLine(text), after: '' });

export const textIn = ({ before, after }: Field): string => before + after;

/** No character or word that a person steps over is longer, and a long paste stays quick to edit. */
const REACH = 200;

// Each gives how far a motion goes from the cursor: backwards if negative.
type Motion = (field: Field) => number;
const left: Motion = ({ before }) => -(graphemes(before.slice(-REACH)).at(-1)?.length ?? 0);
const right: Motion = ({ after }) => graphemes(after.slice(0, REACH))[0]?.length ?? 0;
const wordLeft: Motion = ({ before }) => before.trimEnd().lastIndexOf(' ') + 1 - before.length;
const wordRight: Motion = ({ after }) => /^ *[^ ]*/.exec(after)?.[0].length ?? 0;
const start: Motion = ({ before }) => -before.length;
const end: Motion = ({ after }) => after.length;

const MOVES: Readonly<Record<string, Motion>> = {
  left,
  'ctrl+b': left,
  right,
  'ctrl+f': right,
  'ctrl+left': wordLeft,
  'alt+left': wordLeft,
  'alt+b': wordLeft,
  'ctrl+right': wordRight,
  'alt+right': wordRight,
  'alt+f': wordRight,
  home: start,
  'ctrl+a': start,
  end,
  'ctrl+e': end,
};

const CUTS: Readonly<Record<string, Motion>> = {
  backspace: left,
  delete: right,
  'ctrl+d': right,
  'ctrl+w': wordLeft,
  'alt+backspace': wordLeft,
  'alt+d': wordRight,
  'ctrl+u': start,
  'ctrl+k': end,
};

/** The usual keys of a shell's line. Undefined if this is not one of them. */
export function edit(field: Field, key: Key): Field | undefined {
  if (key.text !== undefined) {
    const text = key.name === 'paste' ? plainLine(key.text.trim().replaceAll('\r', '\n')) : key.text;
    return { ...field, before: field.before + plainLine(text) };
  }
  const motion = MOVES[key.name] ?? CUTS[key.name];
  if (!motion) return undefined;
  const text = textIn(field);
  const from = field.before.length;
  const to = from + motion(field);
  return key.name in MOVES
    ? { before: text.slice(0, to), after: text.slice(to) }
    : { before: text.slice(0, Math.min(from, to)), after: text.slice(Math.max(from, to)) };
}
