import { messageOf } from '../../../core/base/errors.ts';
import type { History } from '../../../core/history/history.ts';
import type { Row } from '../../../core/history/listing.ts';
import type { Transcript } from '../../../core/history/transcript.ts';
import { searchable, type Term } from '../../../core/search/query/term.ts';
import { isInFoldedText } from '../../../core/session/labels.ts';
import type { ContinuationLink } from '../../../core/session/model.ts';
import { findOccurrences } from '../../../core/session/occurrences.ts';
import { type Canvas, type Line, wrapped } from '../../terminal/message-lines.ts';
import { plainLine } from '../../terminal/text.ts';
import { Matches } from './matches.ts';
import { OutlineWindow } from './outline-window.ts';
import { bestLine, TranscriptWindow } from './transcript-window.ts';

/** Beside the list a session is `glanced` at. On the whole screen it is read as `messages`, or as an `outline` with a cursor. */
export type PreviewMode = 'glanced' | 'messages' | 'outline';

export interface PreviewContent {
  readonly lines: readonly Line[];
  readonly cursorRow?: number;
  /** What was last sought in it. */
  readonly pattern?: RegExp;
}

/** A preview with more rows has room for a second line of each prompt and reply. */
const ROOMY_ROWS = 16;
/** For a slice of the outline, which the next key may have to wait for. */
const SLICE_MS = 8;

const positionOf = (row: Row) => ('snippet' in row ? row.position : null);

/** A window on a session: at its match, or else at the end of its outline. Only what is in sight is read. */
export class Preview {
  readonly row: Row;
  readonly terms: readonly Term[];
  readonly width: number;
  links: readonly ContinuationLink[] = [];
  mode: PreviewMode = 'glanced';
  readonly #history: History;
  readonly #canvas: Canvas;
  #height = 0;
  #opened?: { readonly key: string; readonly transcript: Transcript };
  #messages?: TranscriptWindow;
  #outline?: OutlineWindow;
  #matches?: Matches;
  #hasMatch = false;
  #failure?: string;

  constructor(history: History, row: Row, terms: readonly Term[], canvas: Canvas, previous?: Preview) {
    [this.row, this.terms, this.width] = [row, terms, canvas.width];
    [this.#history, this.#canvas] = [history, canvas];
    this.#guard(() => this.#open(previous));
  }

  /** Whether it still does for this row, and can keep its place. */
  shows(row: Row, width: number): boolean {
    const keyOf = (one: Row) =>
      [one.ref, one.updatedAt, one.sourceGone, 'snippet' in one && [one.position, one.highlights]].join();
    return width === this.width && keyOf(row) === keyOf(this.row);
  }

  #open(previous?: Preview): void {
    const [history, { row, terms }] = [this.#history, this];
    this.links = history.catalog.continuationLinks(row);
    const hit = 'snippet' in row && row.position !== null ? row : undefined;
    const allBranches = Boolean(hit?.matchedBranch);
    // As a query is typed, the match often moves within one session.
    const key = `${row.ref} ${allBranches} ${history.version}`;
    const known = previous && previous.#opened;
    const { transcript } = (this.#opened =
      known?.key === key ? known : { key, transcript: history.transcript(row.ref, { allBranches }) });
    const window = (this.#messages = new TranscriptWindow(transcript, row, this.#canvas));
    const index = hit ? transcript.indexOf(hit.messageId ?? hit.position ?? -1) : -1;
    this.#hasMatch = index >= 0;
    const isSameSpot = previous?.row.ref === row.ref && positionOf(previous.row) === positionOf(row);
    if (isSameSpot && previous.mode === 'messages' && previous.#messages) {
      // The session has grown, or the terminal has another size, under someone who is reading.
      this.#matches = previous.#matches;
      window.goToMessage(Math.min(previous.#messages.spot.index, transcript.length));
    } else if (hit && this.#hasMatch) {
      const lines = window.linesOf(index, isInFoldedText(hit));
      const rate = ({ text }: Line) => {
        const target = searchable(text);
        return terms.filter((term) => term.find(target).length > 0).length;
      };
      window.goTo({ index, line: bestLine(lines, rate) }, lines, rate);
    }
  }

  /** An agent may rewrite or delete a session at any time. That ends the preview, not the picker. */
  #guard<T>(read: () => T): T | undefined {
    try {
      return this.#failure === undefined ? read() : undefined;
    } catch (error) {
      if (this.#history.isDamage(error)) throw error;
      this.#failure = plainLine(messageOf(error));
      return undefined;
    }
  }

  /** Undefined while messages are shown. */
  get #shownOutline(): OutlineWindow | undefined {
    if (!this.#opened || this.mode === 'messages' || (this.mode === 'glanced' && this.#hasMatch))
      return undefined;
    const layout = { ...this.#canvas, cwd: this.row.cwd, textRows: this.#height > ROOMY_ROWS ? 2 : 1 };
    this.#outline ??= new OutlineWindow(this.#opened.transcript, layout);
    return this.#outline.isEmpty ? undefined : this.#outline;
  }

  /** Call it before anything else, and again when either changes. */
  arrange(mode: PreviewMode, height: number): void {
    const leavesMessages = this.mode === 'messages' && mode === 'outline';
    [this.mode, this.#height] = [mode, height];
    if (leavesMessages) this.#shownOutline?.goToMessage(this.#messages?.spot.index ?? 0, height);
  }

  /** Reads a little more of the outline that is in sight. Returns whether any is left. */
  readOn(): boolean {
    return this.#guard(() => this.#shownOutline?.readOn(this.#height, SLICE_MS)) ?? false;
  }

  scroll(lines: number): void {
    const outline = this.#shownOutline;
    if (!outline) this.#messages?.scroll(lines);
    else if (this.mode === 'outline') outline.move(lines, this.#height);
    else outline.scroll(lines, this.#height);
  }

  /** By its id, or by its index. */
  goToMessage(message: string | number): void {
    const index = typeof message === 'string' ? (this.#opened?.transcript.indexOf(message) ?? -1) : message;
    if (index >= 0) this.#guard(() => this.#messages?.goToMessage(index));
  }

  /** Shows the messages from where the outline's cursor is. */
  goToSelected(): void {
    if (this.#outline) this.goToMessage(this.#outline.selected);
  }

  goToEdge(direction: 1 | -1): void {
    const index = direction < 0 ? 0 : (this.#opened?.transcript.length ?? 0);
    const outline = this.#shownOutline;
    if (outline) outline.goToMessage(index, this.#height);
    else this.goToMessage(index);
  }

  /** This and the other steps return what to tell the user. */
  stepPrompt(direction: 1 | -1): string | undefined {
    const outline = this.#shownOutline;
    outline?.stepPrompt(direction, this.#height);
    if (outline) return undefined;
    const prompts = this.#opened?.transcript.items.flatMap(({ isPrompt }, at) => (isPrompt ? at : [])) ?? [];
    const { index = 0, line = 0 } = this.#messages?.spot ?? {};
    const at =
      direction > 0
        ? prompts.findIndex((prompt) => prompt > index)
        : prompts.findLastIndex((prompt) => prompt < index || (prompt === index && line > 1));
    if (at < 0) return direction > 0 ? 'No later prompt' : 'No earlier prompt';
    this.goToMessage(prompts[at]!);
    return `Prompt ${at + 1} of ${prompts.length}`;
  }

  /** What was last sought, or else the words that the search matched. */
  get sought(): string {
    const { row } = this;
    const [first] = 'snippet' in row ? row.highlights : [];
    return this.#matches?.text ?? (first && 'snippet' in row ? row.snippet.slice(...first) : '');
  }

  /** Goes to the next match of a text, or the one before. It gives up once `signal` is aborted. */
  async stepMatch(
    text: string,
    direction: 1 | -1,
    signal: Pick<AbortSignal, 'aborted'>,
  ): Promise<string | undefined> {
    const [transcript, window] = [this.#opened?.transcript, this.#messages];
    if (!transcript || !window) return undefined;
    if (this.#matches?.text !== text) {
      const found = await findOccurrences(transcript, text, signal).catch((error: unknown) =>
        this.#guard(() => {
          throw error;
        }),
      );
      if (!found || signal.aborted) return undefined;
      this.#matches = new Matches(text, [...new Set(found.map(({ index }) => index))]);
    }
    return this.#guard(() => this.#matches?.step(window, direction));
  }

  view(): PreviewContent {
    const content = this.#guard((): PreviewContent => {
      const outline = this.#shownOutline?.view(this.#height);
      if (outline) return this.mode === 'outline' ? outline : { lines: outline.lines };
      return { lines: this.#messages?.view(this.#height) ?? [], pattern: this.#matches?.pattern };
    });
    return content ?? { lines: wrapped({ text: this.#failure ?? '', tone: 'quiet' }, this.width) };
  }
}
