import type { History } from '../../core/history/history.ts';
import { Changes } from '../changes.ts';

export interface PreferenceValues {
  readonly theme: 'system' | 'light' | 'dark';
  readonly historyView: 'local' | 'agent';
  /** The list's share of the history's width. */
  readonly historyListShare: number;
  readonly hasSidebar: boolean;
  /** Of sessions that need the user, if the browser allows it too. */
  readonly notifies: boolean;
  readonly selectedWorktree: string;
  /** The worktree that `rethread ui` was last run in. */
  readonly openedFrom: string;
  /** Projects go by their roots. */
  readonly addedProjects: readonly string[];
  readonly removedProjects: readonly string[];
  readonly projectGroups: Readonly<Record<string, string>>;
}

const DEFAULTS: PreferenceValues = {
  theme: 'system',
  historyView: 'local',
  historyListShare: 0.36,
  hasSidebar: true,
  notifies: false,
  selectedWorktree: '',
  openedFrom: '',
  addedProjects: [],
  removedProjects: [],
  projectGroups: {},
};

/** What the workbench remembers of the user's choices. A browser would forget them with each new port. */
export class Preferences {
  readonly changes = new Changes();
  readonly #history: History;

  constructor(history: History) {
    this.#history = history;
  }

  get values(): PreferenceValues {
    return { ...DEFAULTS, ...this.#history.local.preferences() };
  }

  set(values: Partial<PreferenceValues>): void {
    this.#history.local.setPreferences(values);
    this.changes.notify();
  }
}
