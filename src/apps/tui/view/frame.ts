import { counted, folderName } from '../../../core/session/labels.ts';
import { fitSpans, painted, type Span, spansWidth, spread } from '../../terminal/spans.ts';
import type { Style } from '../../terminal/style.ts';
import { clip, fit, plainLine, wrap } from '../../terminal/text.ts';
import type { Dialog } from '../dialog.ts';
import { textIn } from '../input/field.ts';
import type { Frame, Size } from '../screen.ts';
import { selectedRow, type State } from '../state.ts';
import { dialogBox } from './dialog.ts';
import { fieldView } from './field.ts';
import { hintLine } from './hints.ts';
import { layOut } from './layout.ts';
import { listLines } from './list.ts';
import { previewLines, type PreviewView } from './preview.ts';

/** Everything that one frame shows. */
export interface Scene {
  readonly state: State;
  readonly dialog?: Dialog;
  /** The first row of the list that is in sight. */
  readonly top: number;
  /** For a moment after a key, still that of the row before. */
  readonly preview?: PreviewView;
  readonly isIndexing: boolean;
  /** The rows are still those of an earlier query. */
  readonly isSearching?: boolean;
  /** Where Rethread looked, if it has found no session at all. */
  readonly noHistory?: readonly string[];

  readonly worktree: string;
  /** Stays in the rule under the search line. */
  readonly banner?: string;
}

const SPINNER = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';
const SPIN_MS = 200;
const PROMPT = '› ';

function searchLine({ state, isIndexing, isSearching, worktree }: Scene, width: number, style: Style) {
  const { rows, hasMore, total } = state.results;
  const count = total !== undefined ? counted(total, 'session') : `${rows.length}${hasMore ? '+' : ''} found`;
  const spinner = SPINNER.charAt(Math.floor(Date.now() / SPIN_MS) % SPINNER.length);
  const status: Span[] = [
    [isIndexing ? ` ${spinner} indexing ` : '', style.accent],
    [state.isHereOnly ? ` in ${clip(plainLine(folderName(worktree)), 16)} ` : '', style.warning],
    [` ${isSearching ? 'searching…' : count} `, style.dim],
  ];
  const shownStatus = spansWidth(status) > width * 0.6 ? [] : status;
  const { text, column } = fieldView(state.query, width - spansWidth(shownStatus) - PROMPT.length);
  const query: Span = textIn(state.query) ? [text] : ['Search every session', style.dim];
  const prompt: Span = [PROMPT, state.focus === 'search' ? style.accent : style.dim];
  return { line: painted(spread([prompt, query], shownStatus, width)), column: PROMPT.length + column };
}

function emptyLines({ state, isIndexing, isSearching, noHistory }: Scene): readonly string[] {
  if (noHistory) return noHistory;
  // The query is still being typed, and the rule says how to go on.
  if (state.results.note || isSearching) return [];
  if (isIndexing) return ['', 'Nothing yet. Sessions appear here as they are read.'];
  if (state.isHereOnly) return ['', 'Nothing in this folder. Ctrl+T looks in all of them.'];
  return [
    '',
    textIn(state.query).trim() ? 'No match.' : 'Nothing to list. Search is:archived for the archive.',
  ];
}

function bodyLines(scene: Scene, size: Size, style: Style): string[] {
  const { state } = scene;
  if (!selectedRow(state)) {
    const lines = emptyLines(scene).flatMap((line) => wrap(line, Math.max(4, size.columns - 3)));
    // The last line says what to do next.
    const room = Math.max(1, size.rows - 3);
    return (lines.length > room ? [...lines.slice(0, room - 1), ...lines.slice(-1)] : lines).map(
      (line) => `  ${line}`,
    );
  }
  const { isSideBySide, list, preview } = layOut(size, state.reader !== undefined);
  const listed = listLines(state, scene.top, list, style);
  const left = Array.from({ length: list.rows }, (_, at) => listed[at] ?? fit('', list.columns));
  const isRuled = !isSideBySide && !state.reader;
  const right = scene.preview ? previewLines(scene.preview, preview.columns + 2, isRuled, style) : [];
  return isSideBySide
    ? left.map((line, at) => line + style.dim('│') + (right[at] ?? ''))
    : [...left, ...right];
}

function ruleLine({ state, banner }: Scene, width: number, style: Style): string {
  const rule: Span = ['─', style.dim];
  const { note } = state.results;
  if (note) return painted(fitSpans([rule, [` ${note} `, style.warning]], width, rule));
  return painted(spread([], banner ? [[` ${banner} `, style.dim], rule] : [], width, rule));
}

export function frameOf(scene: Scene, size: Size, style: Style): Frame {
  const { state, dialog } = scene;
  const { columns, rows } = size;
  const search = searchLine(scene, columns, style);
  const above = [search.line, ruleLine(scene, columns, style), ...bodyLines(scene, size, style)];
  const box = dialog && dialogBox(dialog, { columns, rows: rows - 1 }, style);
  const boxTop = Math.max(0, rows - 1 - (box?.lines.length ?? 0));
  const footer =
    state.notice && !dialog
      ? fitSpans([[`  ${state.notice}`, style.good]], columns)
      : hintLine(state, dialog, columns, style);
  const lines = [
    ...Array.from({ length: boxTop }, (_, at) => above[at] ?? ''),
    ...(box?.lines ?? []),
    painted(footer),
  ];
  const cursor = box
    ? box.cursor && { ...box.cursor, row: boxTop + box.cursor.row }
    : state.focus === 'search' && !state.reader
      ? { row: 0, column: search.column }
      : undefined;
  return { lines: lines.slice(0, rows), cursor };
}
