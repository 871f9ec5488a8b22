import type { History } from '../../core/history/history.ts';
import { noteTabs } from '../../core/history/states/tab-notes.ts';
import type { Holder } from '../../core/session/state.ts';
import { type Changes, poll } from '../changes.ts';
import type { Workspaces } from '../workspace/workspaces.ts';

/** Tells other processes what the tabs are doing, and tells windows when a session changes its state. */
export class StateWatcher {
  readonly #history: History;
  readonly #workspaces: Workspaces;
  readonly #changes: Changes;
  readonly #stopListening: () => void;
  #noted: Record<string, Holder['activity']> = {};
  #statesVersion = 0;

  /** `changes` are the history's. */
  constructor(history: History, workspaces: Workspaces, changes: Changes) {
    this.#history = history;
    this.#workspaces = workspaces;
    this.#changes = changes;
    this.#stopListening = workspaces.changes.listen(() => this.#noteTabs());
  }

  /** Nothing reports that a process has ended, so this looks every few seconds for as long as a window wants it. */
  watch(signal: AbortSignal): void {
    poll(() => this.#check(), signal);
  }

  #check(): void {
    this.#history.checkStates();
    if (this.#history.statesVersion === this.#statesVersion) return;
    this.#statesVersion = this.#history.statesVersion;
    this.#changes.notify();
  }

  /** A tab that has done nothing since the server started has no agent, or one that does not say what it does. */
  #noteTabs(): void {
    const entries = this.#workspaces.tabs().flatMap(({ tab: { id, ref: held } }) => {
      if (held === undefined) return [];
      const ref = this.#history.currentRef(held);
      const activity = this.#workspaces.activityOf(id) ?? (this.#noted[ref] && 'idle');
      return activity ? [[ref, activity] as const] : [];
    });
    const noted = Object.fromEntries(entries);
    if (JSON.stringify(noted) === JSON.stringify(this.#noted)) return;
    this.#noted = noted;
    try {
      noteTabs(this.#history.places, noted);
      this.#check();
    } catch (error) {
      // A full disk must not end the turn whose state this is.
      console.error(error);
    }
  }

  close(): void {
    this.#stopListening();
    if (Object.keys(this.#noted).length > 0) noteTabs(this.#history.places, {});
  }
}
