import { onTestFinished } from 'vitest';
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
