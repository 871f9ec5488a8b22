import { messageOf } from '../../core/base/errors.ts';
import { currentFolder } from '../../core/base/places.ts';
import type { Intent } from '../../core/continuity/plan.ts';
import { describeStores } from '../../core/history/diagnosis.ts';
import type { History } from '../../core/history/history.ts';
import { type Row, rowsOf } from '../../core/history/listing.ts';
import { worktreeOf } from '../../core/project/worktree.ts';
import { markdownParser } from '../terminal/markdown.ts';
import { noHistoryLines } from '../terminal/no-history.ts';
import { styleFor } from '../terminal/style.ts';
import type { Command } from './bindings.ts';
import type { Context, Visit } from './commands/context.ts';
import { type Answer, type Dialog, pressInDialog } from './dialog.ts';
import { Finder } from './finder.ts';
import { Indexing } from './indexing.ts';
import { fieldWith, textIn } from './input/field.ts';
import type { Key } from './input/keys.ts';
import { Preview } from './preview/preview.ts';
import { Screen } from './screen.ts';
import { type Effect, initialState, needsResults, press, selectedRow, type State } from './state.ts';
import { frameOf, type Scene } from './view/frame.ts';
import { helpLines } from './view/hints.ts';
import { layOut } from './view/layout.ts';
import { scrolledTop } from './view/list.ts';

export interface PickerOptions {
  readonly query?: string;
  /** `list` opens it on the list's keys. */
  readonly focus?: State['focus'];
  /** The ref of one of the query's results, to open in the reader at once. */
  readonly reads?: string;
  /** What "this folder" means. By default the current one. */
  readonly cwd?: string;
  /** False leaves the index as it is. */
  readonly refresh?: boolean;
  /** Where the session is to be opened, which decides what its plan asks. By default on a terminal. */
  readonly open?: Intent['open'];
  /** What the command line has already said, such as arguments for the agent. It goes into every plan. */
  readonly given?: Partial<Intent>;
  readonly banner?: string;
  /** Deleting the last session closes it. */
  readonly closesWhenEmptied?: boolean;
}

/**
 * Takes over the terminal until the user closes it, or has chosen and answered what the plan asks. It starts nothing.
 * The caller must not read standard input meanwhile.
 */
export async function openPicker(history: History, options: PickerOptions = {}): Promise<Intent | undefined> {
  const screen = new Screen();
  try {
    return await new Picker(history, screen, options).run();
  } finally {
    screen.close();
  }
}

/** Work that can wait does so until no key has come for this long. */
const PAUSE_MS = { slowSearch: 50, longSession: 150, indexing: 200, quiet: 1000 };
/** In messages. Opening a longer session would hold up the next key. */
const LONG_SESSION = 1000;

/** Joins the keys, the state, the history and the screen. */
class Picker {
  readonly #history: History;
  readonly #screen: Screen;
  readonly #options: PickerOptions & { worktree: string };
  readonly #indexing: Indexing;
  readonly #finder: Finder;
  readonly #style = styleFor(process.stdout, process.env);
  #state: State;
  #dialog?: Dialog;
  #top = 0;
  #preview?: Preview;
  #noHistory?: readonly string[];
  #isInterrupted = false;

  constructor(history: History, screen: Screen, options: PickerOptions) {
    const {
      cwd = currentFolder(),
      query = '',
      focus = 'search',

      refresh = true,
    } = options;
    const worktree = worktreeOf(cwd);
    this.#history = history;
    this.#screen = screen;
    this.#options = { ...options, worktree };
    this.#indexing = new Indexing(history, refresh, () => screen.wake());
    this.#finder = new Finder(history, cwd, worktree, () => screen.wake());
    this.#state = initialState(query, focus);
    if (options.reads)
      this.#state = { ...this.#finder.select(this.#state, options.reads), reader: 'messages' };
  }

  run(): Promise<Intent | undefined> {
    return this.#takeKeys().finally(() => this.#finder.close());
  }

  async #takeKeys(): Promise<Intent | undefined> {
    for (let key; (key = await this.#nextKey());) {
      // A key that was typed ahead acts on the results of what was typed before it.
      if (needsResults(this.#state, key) && !(await this.#awaitResults())) continue;
      const { list, preview } = this.#layout;
      const pages = { list: list.rows >> 1, preview: Math.max(1, preview.rows - 1) };
      const { state, effect } = press(this.#state, key, pages);
      this.#state = state;
      if (effect?.type === 'close') break;
      if (effect) await this.#movePreview(effect);
      if (effect?.type === 'help') await this.#ask({ kind: 'info', title: 'Keys', lines: helpLines() });
      const intent = effect?.type === 'command' && (await this.#perform(effect.command, effect.row));
      if (intent) return intent;
      const deletes = effect?.type === 'command' && effect.command.startsWith('delete');
      const isEmpty = this.#state.results.rows.length === 0 && textIn(this.#state.query) === '';
      if (deletes && isEmpty && this.#options.closesWhenEmptied) break;
    }
    return undefined;
  }

  get #layout() {
    return layOut(this.#screen.size, this.#state.reader !== undefined);
  }

  async #movePreview(effect: Effect): Promise<void> {
    let notice: string | undefined;
    if (effect.type === 'scroll') this.#loadPreview()?.scroll(effect.lines);
    else if (effect.type === 'jump') this.#loadPreview()?.goToSelected();
    else if (effect.type === 'find') notice = await this.#find(1, { asks: true });
    else if (effect.type !== 'step') return;
    else if (effect.to === 'edge') this.#loadPreview()?.goToEdge(effect.direction);
    else if (effect.to === 'prompt') notice = this.#loadPreview()?.stepPrompt(effect.direction);
    else notice = await this.#find(effect.direction, { asks: false });
    this.#state = { ...this.#state, notice };
  }

  /** Finds a text in the session that is being read. Esc gives up on a long one. */
  async #find(direction: 1 | -1, { asks }: { asks: boolean }): Promise<string | undefined> {
    const sought = this.#loadPreview()?.sought ?? '';
    const lines = sought ? [`Enter alone finds "${sought}".`] : [];
    const typed =
      asks || !sought
        ? await this.#ask({ kind: 'input', title: 'Find in session', lines, field: fieldWith('') })
        : '';
    if (typeof typed !== 'string' || !(typed || sought)) return undefined;
    this.#showStatus('Finding… Esc gives up.');
    return this.#loadPreview()?.stepMatch(typed || sought, direction, this.#cancellation);
  }

  /** For one piece of slow work. */
  get #cancellation(): Context['signal'] {
    const { keys } = this.#screen;
    let isAborted = false;
    return {
      get aborted() {
        const at = keys.findIndex(({ name }) => name === 'escape');
        // An Esc that ends slow work is used up, so that it does not close the picker too.
        if (!isAborted && at >= 0) keys.splice(0, at + 1);
        return (isAborted ||= at >= 0 || keys.some(({ name }) => name === 'ctrl+c'));
      },
    };
  }

  /** Until the next frame. */
  #showStatus(notice: string): void {
    this.#state = { ...this.#state, notice };
    this.#draw();
    this.#state = { ...this.#state, notice: undefined };
  }

  #visit({ visit, messageId }: Visit): void {
    const [visited] = rowsOf(this.#history, [this.#history.session(visit)]);
    this.#state = { ...this.#state, reader: 'messages', visited };
    if (messageId) this.#loadPreview()?.goToMessage(messageId);
  }

  /** Draws and does what was put off, only while no key is waiting. Undefined after Ctrl+C. */
  async #nextKey(): Promise<Key | undefined> {
    const screen = this.#screen;
    this.#indexing.startIfStale();
    while (!this.#isInterrupted) {
      const key = screen.keys.shift();
      if (!key) await this.#rest();
      else if (key.name === 'ctrl+c') this.#isInterrupted = true;
      else if (key.name === 'ctrl+z') screen.suspend();
      else if (key.name === 'ctrl+l') screen.repaint();
      else return key;
    }
    return undefined;
  }

  /** The list first, then the preview, then whatever has changed. A key ends it at each step. */
  async #rest(): Promise<void> {
    const [history, screen, indexing] = [this.#history, this.#screen, this.#indexing];
    this.#answer();
    // A query is drawn together with its results, unless they are slow to come.
    if (this.#finder.isSearching) await screen.idle(PAUSE_MS.slowSearch);
    if (screen.keys.length > 0) return;
    this.#answer();
    this.#draw();
    if (this.#finder.isSearching) return screen.idle(PAUSE_MS.quiet);
    const row = selectedRow(this.#state);
    const isSlow = row && row.messageCount > LONG_SESSION && row.ref !== this.#preview?.row.ref;
    await screen.idle(isSlow && this.#preview ? PAUSE_MS.longSession : 0);
    if (screen.keys.length > 0) return;

    const isReading = this.#loadPreview()?.readOn();
    const isEmpty =
      this.#state.results.rows.length === 0 && !indexing.isBusy && history.catalog.rows.length === 0;
    this.#noHistory = isEmpty
      ? (this.#noHistory ?? noHistoryLines(describeStores(history), history.places.home))
      : undefined;
    this.#draw();
    this.#finder.startThread();
    if (isReading) return;
    await screen.idle(indexing.isBusy ? PAUSE_MS.indexing : PAUSE_MS.quiet);
    if (screen.keys.length > 0) return;

    // So that the first hit's preview does not wait for it.
    markdownParser();
    const { hasMoved, focus, query, reader } = this.#state;
    // Only an untouched list follows its newest row.
    const holds = hasMoved || focus === 'list' || reader !== undefined || textIn(query) !== '';
    if (indexing.hasChanged()) this.#state = this.#finder.again(this.#state, { holds });
  }

  #answer(): void {
    const { rows } = layOut(this.#screen.size, false).list;
    this.#state = this.#finder.answer(this.#state, this.#top, rows);
    this.#top = scrolledTop(this.#state, this.#top, rows);
  }

  /** False if Ctrl+C came first. */
  async #awaitResults(): Promise<boolean> {
    const screen = this.#screen;
    for (this.#answer(); this.#finder.isSearching; this.#answer()) {
      if (screen.keys.some(({ name }) => name === 'ctrl+c')) return false;
      await screen.idle(PAUSE_MS.quiet);
    }
    return true;
  }

  #loadPreview(): Preview | undefined {
    this.#answer();
    const [row, { columns }] = [selectedRow(this.#state), this.#layout.preview];
    if (!row || !this.#preview?.shows(row, columns))
      this.#preview =
        row &&
        new Preview(
          this.#history,
          row,
          this.#state.results.terms,
          { width: columns, style: this.#style },
          this.#preview,
        );
    this.#preview?.arrange(this.#state.reader ?? 'glanced', this.#layout.preview.rows - this.#linkRows);
    return this.#preview;
  }

  get #linkRows(): number {
    return Math.min(this.#preview?.links.length ?? 0, Math.floor(this.#layout.preview.rows / 3));
  }

  #draw(): void {
    const { columns, rows } = this.#layout.preview;
    const [shown, selected] = [this.#preview, selectedRow(this.#state)];
    if (shown?.width === columns) shown.arrange(this.#state.reader ?? 'glanced', rows - this.#linkRows);
    const scene: Scene = {
      ...this.#options,
      state: this.#state,
      dialog: this.#dialog,
      top: this.#top,
      preview:
        shown?.width === columns
          ? {
              row: selected?.ref === shown.row.ref ? selected : shown.row,
              terms: shown.terms,
              links: shown.links.slice(0, this.#linkRows),
              ...shown.view(),
              home: this.#history.places.home,
            }
          : undefined,
      isIndexing: this.#indexing.isBusy,
      isSearching: this.#finder.isSearching,
      noHistory: this.#noHistory,
    };
    this.#screen.draw(frameOf(scene, this.#screen.size, this.#style));
  }

  async #ask(dialog: Dialog): Promise<Answer> {
    this.#dialog = dialog;
    try {
      for (let key; (key = await this.#nextKey());) {
        const step = pressInDialog(this.#dialog, key);
        if ('answer' in step) return step.answer;
        this.#dialog = step.dialog;
      }
      return null;
    } finally {
      this.#dialog = undefined;
    }
  }

  async #perform(command: Command, row: Row): Promise<Intent | undefined> {
    const context: Context = {
      ...this.#finder.scopeOf(this.#state),
      history: this.#history,
      open: this.#options.open,
      given: this.#options.given,
      inBackground: this.#options.refresh !== false,
      signal: this.#cancellation,
      showStatus: (text) => this.#showStatus(text),
      ask: (dialog) => this.#ask(dialog),
      copy: (text) => this.#screen.copy(text),
    };
    try {
      const outcome = await (await import('./commands/commands.ts')).COMMANDS[command](row, context);
      if (typeof outcome === 'object' && 'visit' in outcome) this.#visit(outcome);
      else if (typeof outcome === 'object') return outcome;
      // An archived session leaves the list, and is not worth looking for further down.
      else if (outcome)
        this.#state = {
          ...this.#finder.again(this.#state, { holds: command !== 'archive' }),
          notice: outcome,
          visited: undefined,
        };
    } catch (error) {
      // The caller repairs it, and opens the picker again.
      if (this.#history.isDamage(error)) throw error;
      await this.#ask({ kind: 'info', title: 'That did not work', lines: [messageOf(error)] });
    }
    return undefined;
  }
}
