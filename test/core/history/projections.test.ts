import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { AGENTS } from '../../../src/core/agents/agents.ts';
import { bufferBytes } from '../../../src/core/base/bytes.ts';
import { storageOf } from '../../../src/core/history/history.ts';
import { PROJECTIONS } from '../../../src/core/index/projections/projections.ts';
import { sourceName } from '../../../src/core/library/library.ts';
import { keepSource } from '../../../src/core/library/originals/keep.ts';
import { foundIds, historyOf, openHistory, saidIn, SETTINGS } from '../../support/history.ts';
import { jsonLines, writeFiles } from '../../support/scratch.ts';
import { claudeCall, claudeResult, claudeSpending, claudeStore } from '../../support/stores/claude.ts';
import { codexStore } from '../../support/stores/codex.ts';

const TALK = [
  'Feed the marmot',
  claudeCall('c', 'Bash', {}),
  claudeResult('c', 'a weasel'),
  'Fed the stoat.',
];

/** Changes an object as a later release would, until the test ends. */
function upgrade(target, changes) {
  const before = Object.fromEntries(Object.keys(changes).map((key) => [key, target[key]]));
  Object.assign(target, changes);
  onTestFinished(() => void Object.assign(target, before));
}

const chunkIds = (history, ref) =>
  storageOf(history)
    .index.chunks.of(history.locate(ref).source.id)
    .map(({ id }) => id);

/** One session that its agent has, one that it has deleted after a rewrite, and one of another agent. */
async function threeSessions() {
  const [present, gone, other] = [
    claudeStore(1, TALK),
    claudeStore(2, ['An otter', 'And a vole']),
    codexStore(3, ['Hi', 'Hello']),
  ];
  const { home, history } = await historyOf([present, gone, other]);
  writeFiles(home, { [gone.file]: gone.rows.slice(0, 1) });
  await history.refresher.refresh();
  fs.rmSync(path.join(home, gone.file));
  await history.refresher.refresh();
  return { home, history, present, gone, other };
}

test('a new version of a projection is filled in again, and no session is read anew', async () => {
  const { home, history, present, gone } = await threeSessions();
  const before = chunkIds(history, present.ref);
  for (const words of PROJECTIONS.slice(0, 2)) upgrade(words, { version: words.version + 1 });
  const upgraded = openHistory(home);
  expect([upgraded.list().length, foundIds(upgraded, '"weasel"'), upgraded.refresher.isComplete]).toEqual([
    3,
    [],
    false,
  ]);
  expect(await upgraded.refresher.refresh()).toEqual({ changed: 0, problems: [] });
  expect(['stoat', 'weasel', 'vole'].map((word) => foundIds(upgraded, word))).toEqual([
    [present.id],
    [present.id],
    [gone.id],
  ]);
  expect(chunkIds(upgraded, present.ref)).toEqual(before);
});

test('a new version of a reader has only its own sessions read again, and they are listed all the while', async () => {
  const { history, present, gone, other } = await threeSessions();
  const before = chunkIds(history, other.ref);
  const { reader } = AGENTS[0].formats[0];
  const read = reader.read.bind(reader);
  const counts = new Set();
  upgrade(reader, {
    version: (reader.version ?? 1) + 1,
    read(record, state, out) {
      counts.add(history.count());
      out.note({ name: 'Read better' });
      read(record, state, out);
    },
  });
  expect((await history.refresher.catchUp()).changed).toBe(2);
  expect([...counts]).toEqual([3]);
  expect([present, gone].map(({ ref }) => history.session(ref))).toMatchObject([
    { title: 'Read better', sourceGone: false },
    { title: 'Read better', sourceGone: true },
  ]);
  expect(history.search('vole').sessions).toMatchObject([{ id: gone.id, matchedBranch: 'earlier' }]);
  expect(chunkIds(history, other.ref)).toEqual(before);
  expect((await history.refresher.catchUp()).changed).toBe(0);
});

test('each request is recorded once, with its model, time and the tier of its cache', async () => {
  const store = claudeSpending(1, [
    ['2026-03-02T10:00:00Z', 5],
    ['2026-03-03T10:00:00Z', 7],
  ]);
  const last = store.rows[3];
  last.message.model = 'large';
  const cached = { cache_creation_input_tokens: 30, cache_creation: { ephemeral_1h_input_tokens: 20 } };
  store.rows.push({
    ...last,
    uuid: 'more',
    parentUuid: last.uuid,
    message: { ...last.message, usage: { ...last.message.usage, ...cached } },
  });
  const { history } = await historyOf([store]);
  expect(history.requests(store.ref)).toMatchObject([
    { model: 'demo', time: Date.parse('2026-03-02T10:00:01Z'), tokens: { input: 10, output: 5 } },
    {
      model: 'large',
      time: Date.parse('2026-03-03T10:00:01Z'),
      tokens: { output: 7, cacheWrite: 30 },
      cacheWriteHour: 20,
    },
  ]);
});

test('a copy that is waiting is noted in the library, and made even if the index is lost meanwhile', async () => {
  const store = claudeStore(1, TALK);
  const { home, history } = await historyOf([], { [SETTINGS]: {} });
  const { library, index, locks } = storageOf(history);
  vi.spyOn(history.refresher, 'refreshInBackground').mockResolvedValue();
  writeFiles(home, store.files);
  await locks.keeping(() => history.refresher.catchUp());
  index.clear();
  expect([library.copyQueue.names().length, library.listOriginals().length]).toEqual([1, 0]);
  await history.refresher.catchUp();
  expect([library.copyQueue.names().length, library.listOriginals().length]).toEqual([0, 1]);
});

test("another device's source is listed from its originals, beside one that has the same place here", async () => {
  const [here, there] = [
    claudeStore(1, ['Here', 'Yes']),
    claudeStore(1, ['Here', 'Yes', 'And there', 'Indeed']),
  ];
  const { history } = await historyOf([here]);
  const { library } = storageOf(history);
  const { source, store: own, logs } = history.locate(here.ref).origin;
  const store = { ...own, device: 'box' };
  const originals = library.openOriginals({ agent: 'claude', name: sourceName(store, source.key) });
  const log = { info: { path: logs[0].path }, bytes: bufferBytes(Buffer.from(jsonLines(there.rows))) };
  keepSource(originals, 0, { store, source, facts: {}, logs: [log], sideFiles: [] });
  originals.close();
  await history.refresher.refresh();
  expect(saidIn(history, here.ref)).toHaveLength(4);
  expect([history.locate(here.ref).origin.store.device, history.copies('claude', here.id).length]).toEqual([
    'box',
    2,
  ]);
});
