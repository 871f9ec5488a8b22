import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { deleteSessions } from '../../../src/core/history/organise/delete.ts';
import { planDeletion } from '../../../src/core/history/organise/deletion-plan.ts';
import { renameSession, setArchived, setFavorite } from '../../../src/core/history/organise/marks.ts';
import { foundIds, historyOf, openHistory } from '../../support/history.ts';
import { writeFiles } from '../../support/scratch.ts';
import { claudeStore } from '../../support/stores/claude.ts';

test('a history that stays open lists and finds what a new one does, whatever changes', async () => {
  const { home, history } = await historyOf([claudeStore(0, ['Take 0', 'Done'])]);
  const writer = openHistory(home);
  const change = fc.tuple(
    fc.constantFrom(
      'write',
      'write',
      'write',
      'lose',
      'rename',
      'favorite',
      'archive',
      'hide',
      'delete',
      'rebuild',
    ),
    fc.nat(3),
  );
  for (const [step, [action, n]] of fc.sample(change, { seed: 2, numRuns: 48 }).entries()) {
    const store = claudeStore(n, [
      `Take ${step % 3}`,
      ...Array.from({ length: step + 1 }, (_, at) => `said${at}`),
    ]);
    const ref = writer.catalog.find(`claude:${store.id}`)?.ref;
    if (action === 'write') writeFiles(home, store.files);
    for (const name of action === 'lose' ? Object.keys(store.files) : [])
      fs.rmSync(path.join(home, name), { force: true });
    if (ref && action === 'rename') renameSession(writer, ref, `Named ${step}`);
    if (ref && action === 'favorite') await setFavorite(writer, ref, step % 3 > 0);
    if (ref && action === 'archive') setArchived(writer, ref, step % 3 > 0);
    // As between the two steps of deleting.
    if (ref && action === 'hide') writer.marks.set(ref, { deleted: true });
    if (ref && action === 'delete') await deleteSessions(writer, planDeletion(writer, [ref]));
    if (action !== 'hide') await writer.refresher.refresh({ rebuild: action === 'rebuild' });

    const fresh = openHistory(home);
    const { rows } = history.catalog;
    // The new one answers these without loading its catalog.
    for (const query of ['"take 1"', 'in:titles named', 'in:titles take', `said${step}`])
      expect(foundIds(history, query), `${step} ${action} ${query}`).toEqual(foundIds(fresh, query));
    for (const options of [{}, { all: true }, { favorite: true }, { favorite: false, limit: 1 }])
      expect(history.list(options), `${step} ${action}`).toEqual(fresh.list(options));
    expect(rows, `${step} ${action}`).toEqual(fresh.catalog.rows);
  }
});
