import fs from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { storageOf } from '../../../src/core/history/history.ts';
import { foundIds, openHistory, saidIn, SETTINGS } from '../../support/history.ts';
import { scratchHome } from '../../support/scratch.ts';
import { claudeCall, claudeResult, claudeStore } from '../../support/stores/claude.ts';

const SPILL = `.claude/projects/-home-dev-shop/${claudeStore(1, []).id}/tool-results/big.txt`;

/** Permissions would not bind root. */
function forbid(ending) {
  const { openSync } = fs;
  const spy = vi.spyOn(fs, 'openSync').mockImplementation((file, ...rest) => {
    if (!String(file).endsWith(ending)) return openSync(file, ...rest);
    throw Object.assign(new Error(`EACCES: permission denied, open '${ending}'`), { code: 'EACCES' });
  });
  onTestFinished(() => spy.mockRestore());
  return () => spy.mockRestore();
}

test.each([true, false])(
  'unreadable spilled output holds up nothing else (autoSave: %s)',
  async (autoSave) => {
    const spilling = claudeStore(1, [
      'Run it',
      claudeCall('c', 'Bash', {}),
      claudeResult('c', `<persisted-output>Saved to /old/home/${SPILL}`),
    ]);
    const other = claudeStore(2, ['Feed the marmot', 'Fed it.']);
    const history = openHistory(
      scratchHome({
        ...spilling.files,
        ...other.files,
        [SPILL]: 'a weasel',
        [SETTINGS]: { session: { autoSave } },
      }),
    );
    const allow = forbid('big.txt');

    const { problems } = await history.refresher.refresh();
    expect(problems).toMatchObject([{ message: expect.stringContaining('EACCES') }]);
    expect(history.locate(other.ref).source.pending).toBe(0);
    expect(saidIn(history, spilling.ref)).toEqual(['Run it']);
    expect((await history.refresher.catchUp()).problems).toHaveLength(1);

    allow();
    expect((await history.refresher.catchUp()).problems).toEqual([]);
    expect(foundIds(history, 'weasel')).toEqual([spilling.id]);
    expect(history.refresher.isComplete).toBe(true);
  },
);

test('an unreadable side file is named, the rest is kept, and it is copied once it can be read', async () => {
  const store = claudeStore(1, ['Feed the marmot', 'Fed it.']);
  const tasks = { [`.claude/tasks/${store.id}/1.json`]: '1', [`.claude/tasks/${store.id}/2.json`]: '2' };
  const history = openHistory(scratchHome({ ...store.files, ...tasks }));
  const keptCount = () => {
    const originals = storageOf(history).library.openOriginals(history.locate(store.ref).source);
    originals.close();
    return originals.latest.files.size;
  };
  const allow = forbid('1.json');
  expect((await history.refresher.refresh()).problems).toMatchObject([
    { message: expect.stringContaining('1.json') },
  ]);
  expect(keptCount()).toBe(2);
  allow();
  expect((await history.refresher.refresh()).problems).toEqual([]);
  expect(keptCount()).toBe(3);
});
