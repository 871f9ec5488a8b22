// What the picker shows, and how each key changes it. Nothing here reads, writes or draws.
import { EMPTY_LISTING, type Listing, type Row } from '../../core/history/listing.ts';
import { type Command, commandFor } from './bindings.ts';
import { edit, type Field, fieldWith, textIn } from './input/field.ts';
import type { Key } from './input/keys.ts';

export interface State {
  readonly query: Field;
  readonly focus: 'search' | 'list';
  readonly isHereOnly: boolean;
  /** Set while the preview has the whole screen. */
  readonly reader?: 'messages' | 'outline';
  /** What the reader shows in place of the selected row. */
  readonly visited?: Row;
  readonly results: Listing;
  /** May lie past the rows that are loaded, until more are. */
  readonly selected: number;
  /** The user chose this row, so it stays selected whatever arrives. */
  readonly hasMoved: boolean;
  /** What the last command did. The next key clears it. */
  readonly notice?: string;
}

export type Effect =
  | { readonly type: 'close' | 'help' | 'find' | 'jump' }
  | { readonly type: 'step'; readonly to: 'match' | 'prompt' | 'edge'; readonly direction: 1 | -1 }
  | { readonly type: 'scroll'; readonly lines: number }
  | { readonly type: 'command'; readonly command: Command; readonly row: Row };

export interface Step {
  readonly state: State;
  readonly effect?: Effect;
}

/** How far a page key goes. */
export interface Pages {
  readonly list: number;
  readonly preview: number;
}

export const initialState = (query: string, focus: State['focus']): State => ({
  query: fieldWith(query),
  focus,
  isHereOnly: false,
  results: EMPTY_LISTING,
  selected: 0,
  hasMoved: false,
});

export const listedRow = ({ results, selected }: State): Row | undefined => results.rows[selected];

/** The session that is previewed, and that commands act on. */
export const selectedRow = (state: State): Row | undefined =>
  (state.reader && state.visited) ?? listedRow(state);

/** Whether the rows answer a `commit:` or `blame:` filter. Enter then opens a session at its edit. */
export const isBlame = ({ rows: [row] }: Listing): boolean => row !== undefined && 'evidence' in row;

export const hasSnippets = (results: Listing): boolean => results.terms.length > 0 || isBlame(results);

/** `keep` names the session to stay on. If that is gone, the selection keeps its place. */
export function withResults(state: State, results: Listing, keep?: string): State {
  const found = results.rows.findIndex(({ ref }) => ref === keep);
  const selected = found >= 0 ? found : Math.max(0, Math.min(state.selected, results.rows.length - 1));
  return { ...state, results, selected };
}

/** Editing the query and leaving need not wait for the results of the keys before. */
export const needsResults = (state: State, key: Key): boolean =>
  key.name !== 'escape' &&
  (state.focus === 'list' || state.reader !== undefined || edit(state.query, key) === undefined);

const fromTop = (state: State): State => ({ ...state, selected: 0, hasMoved: false });

function select(state: State, wanted: number): Step {
  const { rows, hasMore } = state.results;
  const selected = Math.max(0, hasMore ? wanted : Math.min(wanted, rows.length - 1));
  return { state: { ...state, selected, hasMoved: true, visited: undefined } };
}

function run(state: State, command: Command): Step {
  const row = selectedRow(state);
  return { state, effect: row && { type: 'command', command, row } };
}

const scroll = (state: State, lines: number): Step => ({ state, effect: { type: 'scroll', lines } });

function pressAnywhere(state: State, name: string, pages: Pages): Step | undefined {
  switch (name) {
    case 'enter':
      return isBlame(state.results) && !state.reader
        ? { state: { ...state, reader: 'messages' } }
        : run(state, 'resume');
    case 'escape':
      return state.reader ? { state: { ...state, reader: undefined } } : { state, effect: { type: 'close' } };
    case 'tab':
    case 'shift+tab':
      return { state: { ...state, focus: state.focus === 'list' ? 'search' : 'list' } };
    case 'up':
    case 'ctrl+p':
      return state.reader && name === 'up' ? scroll(state, -1) : select(state, state.selected - 1);
    case 'down':
    case 'ctrl+n':
      return state.reader && name === 'down' ? scroll(state, 1) : select(state, state.selected + 1);
    case 'pageup':
      return scroll(state, -pages.preview);
    case 'pagedown':
      return scroll(state, pages.preview);
    case 'shift+up':
      return scroll(state, -1);
    case 'shift+down':
      return scroll(state, 1);
    case 'ctrl+t':
      return { state: { ...fromTop(state), isHereOnly: !state.isHereOnly } };
    case 'ctrl+o':
      return { state: { ...state, reader: state.reader ? undefined : 'messages', visited: undefined } };
    case 'f1':
      return { state, effect: { type: 'help' } };
    default:
      return undefined;
  }
}

/** In the list no key types, so single characters stand for keys that work anywhere. */
const LIST_ALIASES: Readonly<Record<string, string>> = {
  j: 'down',
  k: 'up',
  J: 'shift+down',
  K: 'shift+up',
  ' ': 'ctrl+o',
  '.': 'ctrl+t',
  '?': 'f1',
  q: 'escape',
};

function pressInList(state: State, key: Key, pages: Pages): Step {
  const { selected, results } = state;
  const aliased = LIST_ALIASES[key.name];
  if (aliased) return press(state, { name: aliased }, pages);
  switch (key.name) {
    case '/':
      return { state: { ...state, focus: 'search' } };
    case 'paste':
      return press({ ...state, focus: 'search', reader: undefined }, key, pages);
    case 'ctrl+u':
      return select(state, selected - pages.list);
    case 'ctrl+d':
      return select(state, selected + pages.list);
    case 'g':
    case 'home':
    case 'left':
      return select(state, 0);
    case 'right':
      return select(state, Math.max(selected, results.waiting + results.favorites));
    case 'G':
    case 'end':
      return select(state, (results.total ?? results.rows.length) - 1);
    default: {
      const command = commandFor(key.name);
      return command ? run(state, command) : { state };
    }
  }
}

const READER_STEPS: Readonly<Record<string, Omit<Effect & { type: 'step' }, 'type'>>> = {
  n: { to: 'match', direction: 1 },
  N: { to: 'match', direction: -1 },
  ']': { to: 'prompt', direction: 1 },
  '[': { to: 'prompt', direction: -1 },
  G: { to: 'edge', direction: 1 },
  end: { to: 'edge', direction: 1 },
  g: { to: 'edge', direction: -1 },
  home: { to: 'edge', direction: -1 },
};

function pressInReader(state: State, { name }: Key, pages: Pages): Step | undefined {
  const inMessages: State = { ...state, reader: 'messages' };
  const [step, aliased] = [READER_STEPS[name], LIST_ALIASES[name]];
  if (step) return { state: step.to === 'match' ? inMessages : state, effect: { type: 'step', ...step } };
  if (name === '/' || name === 'ctrl+f') return { state: inMessages, effect: { type: 'find' } };
  if (name === 'o')
    return { state: state.reader === 'outline' ? inMessages : { ...state, reader: 'outline' } };
  if (state.reader === 'outline' && name === 'enter') return { state: inMessages, effect: { type: 'jump' } };
  if (state.reader === 'outline' && name === 'escape') return { state: inMessages };
  return aliased ? press(state, { name: aliased }, pages) : undefined;
}

export function press(before: State, key: Key, pages: Pages): Step {
  const state = { ...before, notice: undefined };
  const step = (state.reader && pressInReader(state, key, pages)) ?? pressAnywhere(state, key.name, pages);
  if (step) return step;
  if (state.focus === 'list') return pressInList(state, key, pages);
  if (state.reader) return { state };
  const query = edit(state.query, key) ?? state.query;
  const isSame = textIn(query) === textIn(state.query);
  return { state: isSame ? { ...state, query } : { ...fromTop(state), query } };
}
