import type { SlashCommand } from '../../../live/chat/model.ts';
import { completionsOf } from '../../slash/typing.ts';
import { type Field, textIn } from '../input/field.ts';
import type { Key } from '../input/keys.ts';
import { TERMINAL_COMMANDS } from './commands.ts';
import { draftWith, editDraft } from './draft.ts';

/** The draft, its completions, and what was entered before. */
export class Composer {
  draft: Field = draftWith('');
  selected = 0;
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

  completions(ofAgent: readonly SlashCommand[]): SlashCommand[] {
    return this.#isMenuClosed ? [] : completionsOf(this.text, TERMINAL_COMMANDS, ofAgent);
  }

  /** Empties the draft. Ctrl+P brings it back. */
  take(): string {
    const { text } = this;
    this.#recalled = this.#entered.push(text);
    this.text = '';
    return text;
  }

  /** False for a key that is not its own. */
  press(key: Key, ofAgent: readonly SlashCommand[]): boolean {
    const { name } = key;
    const menu = this.completions(ofAgent);
    const command = menu[this.selected] && `/${menu[this.selected]?.name}`;
    if (command && (name === 'up' || name === 'down'))
      this.selected = (this.selected + (name === 'up' ? -1 : 1) + menu.length) % menu.length;
    else if (command && name === 'escape') this.#isMenuClosed = true;
    else if (command && (name === 'tab' || (name === 'enter' && this.text !== command)))
      this.text = `${command} `;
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
