import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { transcripts } from '../../../src/core/agents/claude/transcripts.ts';
import { storageOf } from '../../../src/core/history/history.ts';
import { foundIds, openHistory, saidIn } from '../../support/history.ts';
import { scratchHome, writeFiles } from '../../support/scratch.ts';
import { claudeStore } from '../../support/stores/claude.ts';

const FIRST = ['Feed the marmot', 'Fed it.'];
const LONG_AGO = new Date('2026-03-02T10:00:00Z');

/** A history that has indexed these files, and has yet to copy them. */
async function indexedOnly(files, env = (_home) => ({})) {
  const home = scratchHome(files);
  const history = openHistory(home, env(home));
  const { refresher } = history;
  const storage = storageOf(history);
  vi.spyOn(refresher, 'refreshInBackground').mockResolvedValue();
  await storage.locks.keeping(() => refresher.catchUp());
  return { home, history };
}

function beforeNextOpen(act) {
  const open = transcripts.open.bind(transcripts);
  const spy = vi.spyOn(transcripts, 'open').mockImplementationOnce((...given) => {
    act();
    return open(...given);
  });
  onTestFinished(() => spy.mockRestore());
}

/** As if its disk were unplugged. Returns what plugs it in again. */
function unplug(folder) {
  fs.renameSync(folder, `${folder}-away`);
  return () => fs.renameSync(`${folder}-away`, folder);
}

test.each([
  ['rewritten', ['Walk the stoat', 'Walked it twice.']],
  ['appended to', [...FIRST, 'Walk the stoat', 'Walked it.']],
])(
  'a session that is %s just before it is copied, and then deleted, is as it was copied',
  async (_, texts) => {
    const store = claudeStore(1, FIRST);
    const { home, history } = await indexedOnly(store.files);
    beforeNextOpen(() => writeFiles(home, claudeStore(1, texts).files));
    await history.refresher.catchUp();
    fs.rmSync(path.join(home, store.file));
    await history.refresher.catchUp();
    expect(saidIn(history, store.ref)).toEqual(texts);
    expect(foundIds(history, 'stoat')).toEqual([store.id]);
  },
);

test('a session that is away when it is to be copied is copied once it is back', async () => {
  const store = claudeStore(1, FIRST, { root: 'disk' });
  const { home, history } = await indexedOnly(store.files, (own) => ({
    CLAUDE_CONFIG_DIR: path.join(own, 'disk'),
  }));
  const plugIn = unplug(path.join(home, 'disk'));
  await history.refresher.catchUp();
  plugIn();
  await history.refresher.catchUp();
  fs.rmSync(path.join(home, store.file));
  await history.refresher.catchUp();
  expect(history.list()).toMatchObject([{ ref: store.ref, sourceGone: true }]);
  expect(saidIn(history, store.ref)).toEqual(FIRST);
});

test('a session that is away when it is to be read is read once it is back', async () => {
  const store = claudeStore(1, FIRST);
  const home = scratchHome(store.files);
  fs.utimesSync(path.join(home, store.file), LONG_AGO, LONG_AGO);
  const history = openHistory(home);
  let plugIn;
  beforeNextOpen(() => (plugIn = unplug(path.join(home, '.claude'))));
  await history.refresher.catchUp();
  plugIn();
  await history.refresher.catchUp();
  expect(history.list()).toMatchObject([{ ref: store.ref }]);
});
