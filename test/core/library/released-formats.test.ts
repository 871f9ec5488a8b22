import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
// Each folder in test/fixtures is a library as a release wrote it. Add one for each new format, and never change one.
import { storageOf } from '../../../src/core/history/history.ts';
import { verifyOriginals } from '../../../src/core/history/verify.ts';
import { foundIds, openHistory, saidIn } from '../../support/history.ts';
import { scratchHome, uuid } from '../../support/scratch.ts';

const TALK = ['Feed the marmot', 'Fed it.', 'Now the stoat', 'Fed that too.'];

test('a library of format 1 opens whole', async () => {
  const home = scratchHome();
  fs.cpSync(
    path.resolve(import.meta.dirname, '../../fixtures/library-1'),
    path.join(home, '.local/share/rethread'),
    { recursive: true },
  );
  const history = openHistory(home);
  await history.refresher.refresh();
  expect(history.list({ all: true })).toMatchObject([
    { id: uuid(1), title: 'Zoo work' },
    { id: uuid(2), favorite: true },
    { agent: 'opencode', archived: true },
  ]);
  expect(history.list({ all: true }).map(({ ref }) => saidIn(history, ref))).toEqual([
    TALK.slice(0, 2),
    TALK,
    TALK,
  ]);
  expect(saidIn(history, uuid(1), { revision: 1 })).toEqual(TALK);
  expect(foundIds(history, 'weasel')).toEqual([uuid(1)]);
  expect(history.marks.get(`claude:${uuid(4)}`)).toEqual({ deleted: true });
  expect(storageOf(history).library.notes.all([])).toMatchObject([{ text: 'Marmots eat at noon' }]);
  expect(await verifyOriginals(history)).toEqual({ checked: 3, damaged: [] });
});
