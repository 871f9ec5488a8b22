import path from 'node:path';
import { expect } from 'vitest';
import { History } from '../../../src/core/history/history.ts';
import { verifyOriginals } from '../../../src/core/history/verify.ts';
import { cleanEnv } from '../../support/cli.ts';
import { keptFiles } from '../../support/transfer.ts';

export const libraryIn = (home) => path.join(home, '.local/share/rethread');

/** Opens the history as the next command would, but repairs nothing: damage is a failure. */
export async function inHistory(home, work) {
  const history = new History(cleanEnv(home));
  try {
    return await work(history);
  } finally {
    history.close();
  }
}

/** After a refresh, all that a user can get back: sessions, messages, kept bytes, and what these words find. */
export const settledState = (home, words = []) =>
  inHistory(home, async (history) => {
    expect((await history.refresher.refresh()).problems).toEqual([]);
    expect(history.refresher.isComplete).toBe(true);
    expect((await verifyOriginals(history)).damaged).toEqual([]);
    const sessions = history.list({ all: true }).map((session) => ({
      ...session,
      messages: [...history.transcript(session.ref)],
      kept: keptFiles(history, session.ref),
    }));
    const refsFoundBy = (word) => history.search(`"${word}"`, { limit: 1000 }).sessions.map(({ ref }) => ref);
    return {
      sessions: Object.fromEntries(sessions.map((session) => [session.ref, session])),
      found: Object.fromEntries(words.map((word) => [word, refsFoundBy(word).sort()])),
    };
  });
