import { fitSpans, type Span, spansWidth } from '../../terminal/spans.ts';
import type { Style } from '../../terminal/style.ts';
import { COMMAND_KEYS } from '../bindings.ts';
import type { Dialog } from '../dialog.ts';
import { isBlame, type State } from '../state.ts';

type Hint = readonly [key: string, meaning: string];

const ENTER: Hint = ['Enter', 'resume'];
const COMMAND_HINTS = COMMAND_KEYS.map(({ keys: [key], label }): Hint => [key, label]);

const READER_HINTS: Hint[] = [
  ['/', 'find'],
  ['n N', 'matches'],
  ['] [', 'prompts'],
  ['o', 'outline'],
];

const DIALOG_HINTS: Record<Dialog['kind'], Hint[]> = {
  info: [['Any key', 'back']],
  confirm: [
    ['y/Enter', 'yes'],
    ['n/Esc', 'no'],
  ],
  menu: [
    ['↑↓', 'move'],
    ['Enter', 'choose'],
    ['Esc', 'cancel'],
  ],
  input: [
    ['Enter', 'done'],
    ['Esc', 'cancel'],
  ],
};

function hintsFor({ focus, reader, isHereOnly, results }: State): Hint[] {
  if (reader === 'outline')
    return [
      ['Enter', 'read from here'],
      ['↑↓', 'move'],
      ['] [', 'prompts'],
      ['Esc', 'back'],
    ];
  if (reader)
    return [ENTER, ...READER_HINTS, ['↑↓ PgUp PgDn', 'scroll'], ['^N ^P', 'sessions'], ['Esc', 'back']];
  const enter: Hint = isBlame(results) ? ['Enter', 'read it there'] : ENTER;
  if (focus === 'list') return [enter, ...COMMAND_HINTS, ['?', 'more']];
  return [
    enter,
    ['Tab', 'actions'],
    ['^T', isHereOnly ? 'all folders' : 'this folder'],
    ['^O', 'read'],
    ['F1', 'keys'],
    ['PgUp PgDn', 'scroll'],
    ['Esc', 'close'],
  ];
}

/** As many as fit, and always the last, which is the way out or to the rest. */
export function hintLine(
  state: State,
  dialog: Dialog | undefined,

  width: number,
  style: Style,
): Span[] {
  const hints = (dialog ? DIALOG_HINTS[dialog.kind] : hintsFor(state)).map(([key, meaning]): Span[] => [
    [`  ${key}`, style.bold],
    [` ${meaning}`, style.dim],
  ]);
  while (hints.length > 2 && spansWidth(hints.flat()) > width) hints.splice(-2, 1);
  return fitSpans(hints.flat(), width);
}

const ANYWHERE: Hint[] = [
  ENTER,
  ['↑ ↓ ^P ^N', 'move'],
  ['Tab', 'search or list'],
  ['^T', 'only this folder'],
  ['^O', 'read: large preview'],
  ['PgUp PgDn', 'scroll the preview'],
  ['Shift+↑ ↓', 'scroll it by a line'],
  ['Esc ^C', 'close'],
  ['', ''],
  ['In the reader', ''],
  ...READER_HINTS,
];

const IN_LIST: Hint[] = [
  ['j k g G', 'move, first, last'],
  ['← →', 'Favorites, Recent'],
  ['/', 'search'],
  ...COMMAND_HINTS,
];

export function helpLines(): string[] {
  const column = (hint?: Hint) => (hint ? `${hint[0].padEnd(11)}${hint[1]}` : '').padEnd(36);
  return [
    `${'Anywhere'.padEnd(36)}In the list`,
    ...Array.from({ length: Math.max(ANYWHERE.length, IN_LIST.length) }, (_, at) =>
      (column(ANYWHERE[at]) + column(IN_LIST[at])).trimEnd(),
    ),
    '',
    'Search: "a phrase"  -word  agent:codex  dir:shop  branch:main',
    'file:cart.ts  in:prompts  in:tools  is:waiting  is:archived  after:7d',
    'edited:cart.ts  commit:1a2b3c4  blame:src/cart.ts:40',
  ];
}
