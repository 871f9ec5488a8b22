import type { SlashCommand } from '../../../live/chat/model.ts';
import { completionsOf } from '../../slash/typing.ts';
import { type Field, textIn } from '../input/field.ts';
import type { Key } from '../input/keys.ts';
import { TERMINAL_COMMANDS } from './commands.ts';
import { draftWith, editDraft } from './draft.ts';
import { mentionAtEnd, mentionsFor } from './mentions.ts';

export interface Completion {
  /** What replaces the word that is being typed: a `/command` or an `@file`. */
  readonly word: string;
  readonly detail: string;
}

/** The draft, its completions, and what was entered before. */
export class Composer {
  draft: Field = draftWith('');
  selected = 0;
  /** What `@` completes: the files of the chat's folder. */
  files: readonly string[] = [];
  #isMenuClosed = false;
  readonly #entered: string[] = [];
  #recalled = 0;

  get text(): string {
    return textIn(this.draft);
  }

  set text(text: string) {
    this.#change(draftWith(text));
  }

  #change(draft: Field): void {
    [this.draft, this.selected, this.#isMenuClosed] = [draft, 0, false];
  }

  /** The `@file` that is being typed at the cursor. */
  get mention(): string | undefined {
    return mentionAtEnd(this.draft.before);
  }

  completions(ofAgent: readonly SlashCommand[]): Completion[] {
    if (this.#isMenuClosed) return [];
    if (this.mention) return mentionsFor(this.mention, this.files).map((word) => ({ word, detail: '' }));
    return completionsOf(this.text, TERMINAL_COMMANDS, ofAgent).map(({ name, hint, description }) => ({
      word: `/${name}`,
      detail: [hint, description].filter(Boolean).join(' · '),
    }));
  }

  /** Keeps the draft for Ctrl+P. */
  addToHistory(): void {
    this.#recalled = this.#entered.push(this.text);
  }

  #complete(word: string): void {
    const { mention, draft } = this;
    if (mention) this.#change({ ...draft, before: `${draft.before.slice(0, -mention.length)}${word} ` });
    else this.text = `${word} `;
  }

  /** False for a key that is not its own. */
  press(key: Key, ofAgent: readonly SlashCommand[]): boolean {
    const { name } = key;
    const menu = this.completions(ofAgent);
    const word = menu[this.selected]?.word;
    if (word && (name === 'up' || name === 'down'))
      this.selected = (this.selected + (name === 'up' ? -1 : 1) + menu.length) % menu.length;
    else if (word && name === 'escape') this.#isMenuClosed = true;
    else if (word && (name === 'tab' || (name === 'enter' && (this.mention ?? this.text) !== word)))
      this.#complete(word);
    else if (name === 'ctrl+p' || name === 'ctrl+n') this.#recall(name === 'ctrl+p' ? -1 : 1);
    else {
      const edited = editDraft(this.draft, key);
      if (!edited) return false;
      this.#change(edited);
    }
    return true;
  }

  #recall(step: number): void {
    // What is being typed is kept, as the latest.
    if (this.text && this.text !== this.#entered[this.#recalled])
      this.#recalled = this.#entered.push(this.text) - 1;
    this.#recalled = Math.max(0, Math.min(this.#entered.length, this.#recalled + step));
    this.text = this.#entered[this.#recalled] ?? '';
  }
}
