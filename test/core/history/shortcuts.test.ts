import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { transcripts } from '../../../src/core/agents/claude/transcripts.ts';
import { storageOf } from '../../../src/core/history/history.ts';
import { foundIds, historyOf, openHistory, saidIn } from '../../support/history.ts';
import { jsonLines, scratchHome } from '../../support/scratch.ts';
import { claudeCall, claudeResult, claudeStore } from '../../support/stores/claude.ts';

const LONG_AGO = new Date('2026-03-02T10:00:00Z');

/** With an old date, as a restored backup has, so that the store counts as at rest. */
function writeOld(home, { file, rows }) {
  fs.mkdirSync(path.dirname(path.join(home, file)), { recursive: true });
  fs.writeFileSync(path.join(home, file), jsonLines(rows));
  fs.utimesSync(path.join(home, file), LONG_AGO, LONG_AGO);
}

test('a store at rest is not discovered again, except by a whole refresh', async () => {
  const home = scratchHome({});
  writeOld(home, claudeStore(1, ['Feed the marmot', 'Fed it.']));
  const { refresher } = openHistory(home);
  await refresher.catchUp();
  const discover = vi.spyOn(transcripts, 'discover');
  onTestFinished(() => discover.mockRestore());
  await refresher.catchUp();
  expect(discover).not.toHaveBeenCalled();
  await refresher.refresh();
  expect(discover).toHaveBeenCalledOnce();
});

test('every change to a store at rest is noticed', async () => {
  const step = fc.record({ n: fc.integer({ min: 1, max: 3 }), act: fc.constantFrom('old', 'new', 'remove') });
  const property = fc.asyncProperty(fc.array(step, { minLength: 4, maxLength: 12 }), async (steps) => {
    const home = scratchHome({});
    writeOld(home, claudeStore(9, ['Stays', 'Yes.']));
    const history = openHistory(home);
    await history.refresher.catchUp();
    const present = { [claudeStore(9, []).ref]: 'Stays' };
    for (const [at, { n, act }] of steps.entries()) {
      // All are of one size.
      const prompt = `Version ${at + 10}`;
      const store = claudeStore(n, [prompt, 'Noted.'], n === 3 ? { cwd: '/home/dev/other' } : {});
      if (act === 'remove') fs.rmSync(path.join(home, store.file), { force: true });
      else writeOld(home, store);
      if (act === 'new') fs.utimesSync(path.join(home, store.file), new Date(), new Date());
      if (act === 'remove') delete present[store.ref];
      else present[store.ref] = prompt;
      await history.refresher.catchUp();
      const listed = history.list().filter(({ sourceGone }) => !sourceGone);
      expect(Object.fromEntries(listed.map(({ ref }) => [ref, saidIn(history, ref)[0]]))).toEqual(present);
    }
  });
  const comesAndGoes = ['new', 'remove'].map((act) => ({ n: 1, act }));
  await fc.assert(property, { seed: 11, numRuns: 15, examples: [[comesAndGoes]] });
});

const turns = (count, padding) =>
  Array.from({ length: count }, (_, at) => [
    `ask${at}x`,
    claudeCall(`c${at}`, 'Bash', {}),
    claudeResult(`c${at}`, `${'. '.repeat(padding)} output${at}x of the tool`),
    'Done',
  ]).flat();

test('tool text is found alike, whichever stage indexed it', async () => {
  const store = claudeStore(1, turns(30, 50_000));
  const { history: together } = await historyOf([store]);
  const apart = openHistory(scratchHome(store.files));
  const background = vi.spyOn(apart.refresher, 'refreshInBackground').mockResolvedValue();
  await apart.refresher.catchUp();
  expect(background).toHaveBeenCalled();
  expect(foundIds(apart, 'output7x')).toEqual([]);
  await apart.refresher.refreshUnlessQueued();

  for (const query of ['output0x', 'output7x', '"output29x of the tool"']) {
    expect(foundIds(apart, query)).toEqual([store.id]);
    expect(apart.search(query).sessions).toEqual(together.search(query).sessions);
  }
});

test('appends read little again, and leave few chunks', async () => {
  const store = claudeStore(1, turns(40, 10_000));
  const { history, home } = await historyOf([], { [store.file]: '' });
  const { chunks, sources } = storageOf(history).index;
  let [lastId, readBytes] = [0, 0];
  for (const row of store.rows) {
    fs.appendFileSync(path.join(home, store.file), jsonLines([row]));
    await history.refresher.catchUp();
    for (const { id, start, end } of chunks.of(sources.shown(store.ref).id))
      if (id > lastId) [lastId, readBytes] = [id, readBytes + end - start];
  }
  const { size } = fs.statSync(path.join(home, store.file));
  expect(readBytes / size).toBeLessThan(8);
  expect(chunks.of(sources.shown(store.ref).id).length).toBeLessThan(size / 128_000 + 6);
  expect(saidIn(history, store.ref)).toHaveLength(80);
});
