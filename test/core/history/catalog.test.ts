import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { deleteSessions, planDeletion } from '../../../src/core/history/organise/delete.ts';
import { renameSession } from '../../../src/core/history/organise/marks.ts';
import { foundIds, historyOf, openHistory } from '../../support/history.ts';
import { writeFiles } from '../../support/scratch.ts';
import { claudeStore } from '../../support/stores/claude.ts';

test('a history that stays open lists and finds what a new one does, whatever changes', async () => {
  const { home, history } = await historyOf([claudeStore(0, ['Take 0', 'Done'])]);
  const writer = openHistory(home);
  const change = fc.tuple(
    fc.constantFrom('write', 'write', 'write', 'lose', 'rename', 'delete', 'rebuild'),
    fc.nat(3),
  );
  for (const [step, [action, n]] of fc.sample(change, { seed: 2, numRuns: 24 }).entries()) {
    const store = claudeStore(n, [
      `Take ${step % 3}`,
      ...Array.from({ length: step + 1 }, (_, at) => `said${at}`),
    ]);
    const ref = writer.catalog.find(`claude:${store.id}`)?.ref;
    if (action === 'write') writeFiles(home, store.files);
    for (const name of action === 'lose' ? Object.keys(store.files) : [])
      fs.rmSync(path.join(home, name), { force: true });
    if (ref && action === 'rename') renameSession(writer, ref, `Named ${step}`);
    if (ref && action === 'delete') await deleteSessions(writer, planDeletion(writer, [ref]));
    await writer.refresher.refresh({ rebuild: action === 'rebuild' });

    const fresh = openHistory(home);
    expect(history.catalog.rows, `${step} ${action}`).toEqual(fresh.catalog.rows);
    for (const query of ['"take 1"', 'in:titles named', `said${step}`])
      expect(foundIds(history, query), `${step} ${action} ${query}`).toEqual(foundIds(fresh, query));
  }
});
