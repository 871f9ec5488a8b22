import type { Database } from '../../core/base/sqlite.ts';
import { Changes } from '../changes.ts';

export interface PreferenceValues {
  readonly theme: 'system' | 'light' | 'dark';
  readonly historyView: 'local' | 'agent';
}

const DEFAULTS: PreferenceValues = { theme: 'system', historyView: 'local' };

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
