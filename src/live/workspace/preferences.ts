import type { Database } from '../../core/base/sqlite.ts';
import { Changes } from '../changes.ts';

export interface PreferenceValues {
  readonly theme: 'system' | 'light' | 'dark';
  readonly historyView: 'local' | 'agent';
  readonly hasSidebar: boolean;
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
  hasSidebar: true,
  selectedWorktree: '',
  openedFrom: '',
  addedProjects: [],
  removedProjects: [],
  projectGroups: {},
};

/** What the workbench remembers of the user's choices. A browser would forget them with each new port. */
export class Preferences {
  readonly changes = new Changes();
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  get values(): PreferenceValues {
    const stored = this.#db.json<Partial<PreferenceValues>>(
      'SELECT json_group_object(name, json(value)) FROM preferences',
    );
    return { ...DEFAULTS, ...stored };
  }

  set(values: Partial<PreferenceValues>): void {
    for (const [name, value] of Object.entries(values))
      this.#db.run('INSERT OR REPLACE INTO preferences VALUES (?, ?)', name, JSON.stringify(value));
    this.changes.notify();
  }
}
