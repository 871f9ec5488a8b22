import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { realPath } from '../../../src/core/base/paths.ts';
import { Database } from '../../../src/core/base/sqlite.ts';
import { storeFolders } from '../../../src/live/watch/store-folders.ts';
import { openHistory, saidIn } from '../../support/history.ts';
import { scratchHome } from '../../support/scratch.ts';
import { insertRows } from '../../support/stores/database.ts';
import { hermesStore } from '../../support/stores/hermes.ts';

test('a database behind a link is followed through its log, which lies beside the real file', async () => {
  const store = hermesStore(1, ['hello', 'hi']);
  const home = scratchHome({ 'disk/moved.db': store.files['.hermes/state.db'] });
  const link = path.join(home, '.hermes/state.db');
  fs.mkdirSync(path.dirname(link));
  fs.symlinkSync('../disk/moved.db', link);
  const history = openHistory(home);
  await history.refresher.refresh();

  const agent = new Database(link);
  onTestFinished(() => agent.close());
  insertRows(agent, { messages: [{ session_id: store.id, role: 'user', content: 'more', timestamp: 2e9 }] });
  await history.refresher.refresh();
  expect(history.search('more').sessions).toMatchObject([{ id: store.id }]);
  expect(saidIn(history, store.id)).toEqual(['hello', 'hi', 'more']);
  expect(Array.from((await storeFolders(history)).folders.keys(), realPath)).toContain(
    path.join(home, 'disk'),
  );
});
