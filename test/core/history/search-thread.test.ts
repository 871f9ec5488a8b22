import { expect, onTestFinished, test, vi } from 'vitest';
import { listingOf } from '../../../src/core/history/listing.ts';
import { renameSession } from '../../../src/core/history/organise/marks.ts';
import { SearchThread } from '../../../src/core/history/search-thread.ts';
import { highlightsOf } from '../../../src/core/search/rank/snippet.ts';
import { historyOf } from '../../support/history.ts';
import { uuid } from '../../support/scratch.ts';
import { claudeStore } from '../../support/stores/claude.ts';

const requestFor = (query) => ({ query, shelf: 'together', limit: 9, cwd: '/' }) as const;

async function started() {
  const { history } = await historyOf([
    claudeStore(1, ['Tune the gearbox', 'The ratio is off.']),
    claudeStore(2, ['Oil the chain', 'It runs well.']),
  ]);
  const thread = new SearchThread(history);
  const { signal } = new AbortController();
  thread.hold(signal);
  onTestFinished(() => thread.close());
  return { history, thread, signal };
}

test('the thread answers as the caller would, and sees what the caller has changed', async () => {
  const { history, thread, signal } = await started();
  const here = vi.spyOn(history, 'search');
  const found = await thread.listing(requestFor('gearbx rat'), signal);
  renameSession(history, uuid(2), 'Sprocket');
  const renamed = await thread.listing(requestFor('sprocket'), signal);
  expect(here).not.toHaveBeenCalled();
  expect(found).toEqual(listingOf(history, requestFor('gearbx rat')));
  expect(highlightsOf('gearbox ratio', found.terms)).toEqual([
    [0, 7],
    [8, 11],
  ]);
  expect(renamed.rows).toMatchObject([{ id: uuid(2), title: 'Sprocket' }]);
});

test('the latest query wins, one that is not valid keeps the rows, and a closed thread still answers', async () => {
  const { thread, signal } = await started();
  const earlier = new AbortController();
  const [dropped, latest] = [
    thread.listing(requestFor('gearbox'), earlier.signal),
    thread.listing(requestFor('chain'), signal),
  ];
  earlier.abort();
  expect((await dropped).rows).toEqual([]);
  expect((await latest).rows).toMatchObject([{ id: uuid(2) }]);
  expect(await thread.listing(requestFor('chain is:fav'), signal, await latest)).toMatchObject({
    rows: [{ id: uuid(2) }],
    note: expect.stringMatching(/is:fav is not known/),
  });
  thread.close();
  expect((await thread.listing(requestFor('gearbox'), signal)).rows).toMatchObject([{ id: uuid(1) }]);
});

test('a search stops once its signal is aborted', async () => {
  const { history } = await started();
  expect(() => history.search('gearbox', { signal: AbortSignal.abort() })).toThrow(/aborted/);
});
