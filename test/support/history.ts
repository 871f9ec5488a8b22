import path from 'node:path';
import { onTestFinished } from 'vitest';
import { Database } from '../../src/core/base/sqlite.ts';
import { History } from '../../src/core/history/history.ts';
import { textOf } from '../../src/core/session/model.ts';
import { cleanEnv } from './cli.ts';
import { scratchHome } from './scratch.ts';

/** Closed when the test ends. */
export function openHistory(home, env = {}) {
  const history = new History(cleanEnv(home, env));
  onTestFinished(() => history.close());
  return history;
}

/** A refreshed history of a new home with these stores (anything with `files`) and other files. */
export async function historyOf(stores, files = {}) {
  const home = scratchHome(Object.assign({}, ...stores.map((store) => store.files), files));
  const history = openHistory(home);
  await history.refresher.refresh();
  return { home, history };
}

export const SETTINGS = '.config/rethread/config.json';

export const foundIds = (history, query, options?) =>
  history.search(query, options).sessions.map((hit) => hit.id);

/** What was typed and answered, in order. */
export const saidIn = (history, ref, options?) =>
  [...history.transcript(ref, options)].map((message) => textOf(message.parts)).filter(Boolean);

/** A connection of the test's own to a history's library. */
export function libraryDatabase(history) {
  const db = new Database(path.join(history.folder, 'library.db'));
  onTestFinished(() => db.close());
  return db;
}
