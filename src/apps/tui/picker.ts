import { messageOf } from '../../core/base/errors.ts';
import { describeStores } from '../../core/history/diagnosis.ts';
import type { History } from '../../core/history/history.ts';
import { worktreeOf } from '../../core/project/worktree.ts';
import { noHistoryLines } from '../terminal/no-history.ts';
import { styleFor } from '../terminal/style.ts';
import type { Command } from './bindings.ts';
import type { Choice, Context } from './commands.ts';
import { type Dialog, pressInDialog } from './dialog.ts';
import { Indexing } from './indexing.ts';
import { textIn } from './input/field.ts';
import type { Key } from './input/keys.ts';
import { Preview } from './preview.ts';
import { findResults, type Row } from './results.ts';
import { Screen } from './screen.ts';
import { initialState, isTyping, press, selectedRow, type State, withResults } from './state.ts';
import { frameOf } from './view/frame.ts';
import { helpLines } from './view/hints.ts';
import { layOut } from './view/layout.ts';
import { scrolledTop } from './view/list.ts';

export interface PickerOptions {
  readonly query?: string;
  /** `list` opens it on the list's keys. */
  readonly focus?: State['focus'];
  /** What "this folder" means. By default the current one. */
  readonly cwd?: string;
  /** False leaves the index as it is. */
  readonly refresh?: boolean;
  /** What the hints call Enter. */
  readonly enterLabel?: string;
  readonly banner?: string;
}

/** Takes over the terminal until the user has chosen, or closed it. The caller must not read standard input meanwhile. */
export async function openPicker(history: History, options: PickerOptions = {}): Promise<Choice | undefined> {
  const screen = new Screen();
  try {
    return await new Picker(history, screen, options).run();
  } finally {
    screen.close();
  }
}

const KEYSTROKE_BUDGET_MS = 15;
/** A search that was cut short goes on in slices, so that a key never waits for longer than this. */
const IDLE_BUDGET_MS = 60;
/** Work that can wait does so until no key has come for this long. */
const PAUSE_MS = 80;
const POLL_MS = { indexing: 200, quiet: 1000 };

class Picker {
  readonly #history: History;
  readonly #screen: Screen;
  readonly #options: PickerOptions & { cwd: string; worktree: string; enterLabel: string };
  readonly #indexing: Indexing;
  readonly #style = styleFor(process.stdout, process.env);
  #state: State;
  #dialog?: Dialog;
  #top = 0;
  /** What the results answer. */
  #asked = { question: '', limit: 0, attempts: 0 };
  #preview?: { key: string; view: Preview };
  #noHistory?: readonly string[];
  #isInterrupted = false;

  constructor(history: History, screen: Screen, options: PickerOptions) {
    const { cwd = process.cwd(), query = '', focus = 'search', enterLabel = 'resume' } = options;
    this.#history = history;
    this.#screen = screen;
    this.#options = { ...options, cwd, enterLabel, worktree: worktreeOf(cwd) };
    this.#indexing = new Indexing(history, () => screen.wake());
    this.#state = initialState(query, focus);
  }

  async run(): Promise<Choice | undefined> {
    for (let key; (key = await this.#nextKey());) {
      // A key that was typed ahead acts on the results of what was typed before it.
      if (!isTyping(this.#state, key)) this.#answer(key.name === 'enter' ? Infinity : KEYSTROKE_BUDGET_MS);
      const { list, preview } = this.#layout;
      const { state, effect } = press(this.#state, key, {
        list: list.rows >> 1,
        preview: Math.max(1, preview.rows - 1),
      });
      this.#state = state;
      if (effect?.type === 'close') break;
      if (effect?.type === 'scroll') this.#loadPreview()?.scroll(effect.lines);
      if (effect?.type === 'help')
        await this.#ask({ kind: 'help', title: 'Keys', lines: helpLines(this.#options.enterLabel) });
      const choice = effect?.type === 'command' && (await this.#perform(effect.command, effect.row));
      if (choice) return choice;
    }
    return undefined;
  }

  get #layout() {
    return layOut(this.#screen.size, this.#state.isZoomed);
  }

  /** Draws and does what was put off, only while no key is waiting. Undefined after Ctrl+C. */
  async #nextKey(): Promise<Key | undefined> {
    const screen = this.#screen;
    if (this.#options.refresh !== false) setImmediate(() => this.#indexing.startIfStale());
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
    const screen = this.#screen;
    this.#answer(KEYSTROKE_BUDGET_MS);
    this.#draw();
    await screen.idle(0);
    if (screen.keys.length > 0) return;
    this.#loadPreview();
    const isEmpty = !this.#indexing.isBusy && this.#history.catalog.rows.length === 0;
    this.#noHistory = isEmpty
      ? (this.#noHistory ?? noHistoryLines(describeStores(this.#history), this.#history.places.home))
      : undefined;
    this.#draw();
    const { isCutShort } = this.#state.results;
    await screen.idle(isCutShort ? PAUSE_MS : POLL_MS[this.#indexing.isBusy ? 'indexing' : 'quiet']);
    if (screen.keys.length > 0) return;
    const { hasMoved, focus, query } = this.#state;
    // Only a list that nobody has touched follows its newest row.
    const isHeld = hasMoved || focus === 'list' || (!isCutShort && textIn(query) !== '');
    if (this.#indexing.hasChanged() || isCutShort)
      this.#find(IDLE_BUDGET_MS * ++this.#asked.attempts, isHeld);
  }

  /** Searches if the query has changed, or the list is about to run out of rows. */
  #answer(budgetMs: number): void {
    const { query, isHereOnly, selected, results } = this.#state;
    const question = JSON.stringify([textIn(query), isHereOnly]);
    const inSight = Math.ceil(
      layOut(this.#screen.size, false).list.rows / (textIn(query).includes(':') || !textIn(query) ? 1 : 2),
    );
    if (question !== this.#asked.question) {
      this.#asked = { question, limit: selected + inSight, attempts: 0 };
      this.#find(budgetMs, false);
    } else if (results.hasMore && Math.max(selected + 1, this.#top + inSight) > results.rows.length) {
      this.#asked.limit = selected + 2 * inSight;
      this.#find(budgetMs, true);
    }
  }

  #find(budgetMs: number, keepsSelection: boolean): void {
    const state = this.#state;
    const { cwd, worktree } = this.#options;
    const keep = keepsSelection ? selectedRow(state)?.ref : undefined;
    const request = {
      query: textIn(state.query),
      cwd,
      budgetMs,
      within: state.isHereOnly ? worktree : undefined,
    };
    const find = () => findResults(this.#history, { ...request, limit: this.#asked.limit }, state.results);
    let results = find();
    // New rows may have pushed the selected one past the limit.
    const isLost = () =>
      keep && !results.rows.some(({ ref }) => ref === keep) && this.#history.catalog.find(keep);
    for (let tries = 0; tries < 3 && results.hasMore && isLost(); tries++) {
      this.#asked.limit *= 3;
      results = find();
    }
    this.#state = withResults(state, results, keep);
  }

  #previewKey(): string {
    const row = selectedRow(this.#state);
    const match = row && 'snippet' in row && [row.position, row.snippet];
    return JSON.stringify([row?.ref, row?.updatedAt, row?.sourceGone, match, this.#layout.preview.columns]);
  }

  #loadPreview(): Preview | undefined {
    const [row, key, { preview }] = [selectedRow(this.#state), this.#previewKey(), this.#layout];
    if (this.#preview?.key !== key)
      this.#preview = row && {
        key,
        view: new Preview(this.#history, row, this.#state.results.terms, preview.columns),
      };
    return this.#preview?.view;
  }

  #draw(): void {
    const { list, preview } = this.#layout;
    const { worktree, enterLabel, banner } = this.#options;
    if (list.rows > 0) this.#top = scrolledTop(this.#state, this.#top, list.rows);
    const scene = {
      state: this.#state,
      dialog: this.#dialog,
      top: this.#top,
      preview: this.#preview?.key === this.#previewKey() ? this.#preview.view.view(preview.rows) : [],
      isIndexing: this.#indexing.isBusy,
      noHistory: this.#noHistory,
      home: this.#history.places.home,
      worktree,
      enterLabel,
      banner,
    };
    this.#screen.draw(frameOf(scene, this.#screen.size, this.#style));
  }

  async #ask(dialog: Dialog): ReturnType<Context['ask']> {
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

  async #perform(command: Command, row: Row): Promise<Choice | undefined> {
    const context: Context = {
      history: this.#history,
      ask: (dialog) => this.#ask(dialog),
      copy: (text) => this.#screen.copy(text),
    };
    try {
      const outcome = await (await import('./commands.ts')).COMMANDS[command](row, context);
      if (typeof outcome === 'object') return outcome;
      if (outcome) this.#state = { ...this.#state, notice: { text: outcome } };
    } catch (error) {
      await this.#ask({ kind: 'help', title: 'That did not work', lines: [messageOf(error)] });
    }
    this.#find(IDLE_BUDGET_MS, true);
    return undefined;
  }
}
