import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { tryLock } from '../../../src/core/base/lock.ts';
import { Database } from '../../../src/core/base/sqlite.ts';
import { storageOf } from '../../../src/core/history/history.ts';
import { deleteSessions, matchingRefs, recentRefs } from '../../../src/core/history/organise/delete.ts';
import { planDeletion, sparingLastCopies } from '../../../src/core/history/organise/deletion-plan.ts';
import { renameSession, setFavorite } from '../../../src/core/history/organise/marks.ts';
import { readdSession, removedRefs } from '../../../src/core/history/organise/readd.ts';
import { markRemoved, removeContent, scrubTraces } from '../../../src/core/ingest/removal/purge.ts';
import { removalsOf } from '../../../src/core/ingest/removal/removable.ts';
import { HistoryWatcher } from '../../../src/live/watch/history-watcher.ts';
import { cliIn } from '../../support/cli.ts';
import {
  foundIds,
  historyOf,
  openHistory,
  saidIn,
  SETTINGS,
  libraryDatabase,
} from '../../support/history.ts';
import { writeFiles } from '../../support/scratch.ts';
import { claudeCall, claudeResult, claudeStore, claudeSubagent } from '../../support/stores/claude.ts';
import { codexStore } from '../../support/stores/codex.ts';
import { STORE_BUILDERS } from '../../support/stores/every-agent.ts';
import { tracesOf } from '../../support/traces.ts';

const WORD = 'zyxquokka';
const remove = (history, ...refs) => deleteSessions(history, planDeletion(history, refs));
const refsOf = (history) =>
  history
    .list({ all: true })
    .map(({ ref }) => ref)
    .sort();
const bystander = claudeStore(90, ['about walruses', 'they swim']);

test('a marker word is in every kind of file before deletion, and in none after', async () => {
  const texts = [
    `fix ${WORD}`,
    claudeCall('t', 'Read', { file_path: `/${WORD}` }),
    claudeResult('t', WORD),
    WORD,
  ];
  const session = claudeStore(1, texts);
  const { home, history } = await historyOf([session, claudeSubagent(session, 2, [WORD, 'ok']), bystander], {
    [`.claude/file-history/${session.id}/a@v1`]: WORD,
  });
  const { library } = storageOf(history);
  writeFiles(home, claudeStore(1, [`a rewrite with ${WORD}`, 'ok']).files);
  await history.refresher.refresh();
  expect(history.transcript(session.ref).revisions()).toHaveLength(2);
  renameSession(history, session.ref, `my ${WORD}`);
  writeFiles(library.local.sessionFolder(session.ref), { screen: WORD, 'attachments/a.txt': WORD });
  writeFiles(library.folder, {
    'index-0.db-wal': WORD,
    'library.db.4242': WORD,
    'backups/draft': WORD,
    'drafts/t/unsent.txt': WORD,
    'terminals/early/screen.json': WORD,
    'terminals/other/screen.json': 'walruses',
  });
  const log = library.chatLog(session.ref);
  log.append({ type: 'session', version: 1, cwd: '/home/dev/shop', time: '2026-03-02T10:00:00.000Z' });
  log.append({
    type: 'prompt',
    message: { id: 'p', role: 'user', parts: [{ type: 'text', text: WORD }] },
    files: [],
  });
  const tabs = [
    { id: 't', kind: 'chat', ref: session.ref, title: WORD },
    { id: 'early', kind: 'agent', state: { provisional: session.ref } },
    { id: 'other', kind: 'shell' },
  ];
  const contents = tabs.map(({ id, ref = session.ref, ...content }) => ({
    id,
    ref: id === 'other' ? undefined : ref,
    content,
  }));
  history.local.saveWorkspace(
    '/',
    { worktree: '/', tabs: tabs.map(({ id, kind }) => ({ id, kind })) },
    contents,
    new Map(),
  );
  libraryDatabase(history).run('VACUUM INTO ?', path.join(library.folder, 'backups/earlier.db'));
  writeFiles(home, session.files);
  await history.refresher.refresh();

  const before = tracesOf(WORD, home).join('\n');
  for (const place of [
    '.rto: blocks',
    'passages',
    'conversation_words',
    'work_words',
    'library.db-wal',
    'backups/',
    'chats/claude/',
    'a.txt',
  ])
    expect(before).toContain(place);
  // As a crash leaves an upload from the workbench.
  writeFiles(library.incomingFolder, { 'upload.json': WORD });
  await remove(history, session.ref);
  expect(tracesOf(WORD, home)).toEqual([]);
  expect(tracesOf('walruses', home)).toContain('terminals/other/screen.json: bytes');

  await history.refresher.refresh({ rebuild: true });
  expect(tracesOf(WORD, home)).toEqual([]);
  expect(refsOf(history)).toEqual([bystander.ref]);
  expect(foundIds(history, 'walruses')).toEqual([bystander.id]);
  expect(fs.readFileSync(path.join(home, session.file), 'utf8')).toContain(WORD);
  const backup = new Database(path.join(library.folder, 'backups/earlier.db'));
  expect(backup.value('SELECT marks FROM marks WHERE ref = ?', session.ref)).toBe('{"deleted":true}');
  backup.close();
});

test.each(Object.entries(STORE_BUILDERS))(
  'a %s session stays deleted until it is added again',
  async (agent, build) => {
    const store = build(1, [`about ${WORD}`, 'noted']);
    const { home, history } = await historyOf([store]);
    const ref = `${agent}:${store.id}`;
    expect(tracesOf(WORD, home)).not.toEqual([]);
    await remove(history, ref);
    await history.refresher.refresh();
    expect([refsOf(history), tracesOf(WORD, home), removedRefs(history)]).toEqual([[], [], [ref]]);
    await readdSession(history, store.id);
    expect(saidIn(history, ref)).toEqual([`about ${WORD}`, 'noted']);
  },
);

test("the agent's own name for a session is not kept either", async () => {
  const store = codexStore(1, ['hello', 'hi']);
  const { home, history } = await historyOf([store], {
    '.codex/session_index.jsonl': [{ id: store.id, thread_name: WORD }],
  });
  expect(history.session(store.id).title).toBe(WORD);
  await remove(history, store.id);
  await history.refresher.refresh();
  expect(tracesOf(WORD, home)).toEqual([]);
});

test('every copy goes, and neither the list of prompts nor a new subagent brings it back', async () => {
  const session = claudeStore(1, [WORD, 'ok']);
  const prompt = { display: WORD, timestamp: 1.77e12, project: '/home/dev/shop', sessionId: session.id };
  const { home, history } = await historyOf([session, claudeStore(1, [WORD], { root: 'work' }), bystander], {
    [SETTINGS]: { agents: { work: { base: 'claude', home: '~/work' } } },
    '.claude/history.jsonl': [prompt],
  });
  fs.rmSync(path.join(home, session.file));
  await history.refresher.refresh({ rebuild: true });
  expect(storageOf(history).index.sources.copies('claude', session.id)).toHaveLength(3);
  await remove(history, session.ref);
  writeFiles(home, claudeSubagent(session, 2, [WORD, 'ok']).files);
  await history.refresher.refresh();
  expect([refsOf(history), tracesOf(WORD, home)]).toEqual([[bystander.ref], []]);
});

test.each([0, 1])('of two histories under one id, deleting number %i leaves the other', async (going) => {
  const words = ['zyxfirst', 'zyxsecond'];
  const [first, second] = words.map((word) => ['same start', 'ok', word]);
  const { home, history } = await historyOf(
    [claudeStore(1, first), claudeStore(1, second, { root: 'a' }), claudeStore(1, second, { root: 'b' })],
    { [SETTINGS]: { agents: { a: { base: 'claude', home: '~/a' }, b: { base: 'claude', home: '~/b' } } } },
  );
  const refs = words.map((word) => history.search(word, { exact: true }).sessions[0].ref);
  expect(refs[1]).toContain('~');
  await remove(history, refs[going]);
  for (const rebuild of [false, true]) {
    await history.refresher.refresh({ rebuild });
    expect(refsOf(history)).toEqual([refs[1 - going]]);
    expect(saidIn(history, refs[1 - going])).toContain(words[1 - going]);
    expect(tracesOf(words[going], home)).toEqual([]);
  }
  await readdSession(history, refs[going]);
  expect(refsOf(history)).toEqual(refs.toSorted());
});

test.each([1, 2])('a purge that stopped after step %i goes on at the next refresh', async (steps) => {
  const session = claudeStore(1, [WORD, 'ok']);
  const { home, history } = await historyOf([session, bystander]);
  markRemoved(storageOf(history), removalsOf(storageOf(history), [session.ref]), 'deleted');
  if (steps > 1) removeContent(storageOf(history));
  expect(refsOf(history)).toEqual([bystander.ref]);
  expect(tracesOf(WORD, home)).not.toEqual([]);
  await openHistory(home).refresher.refresh();
  expect(tracesOf(WORD, home)).toEqual([]);
});

test('a large index is purged by a process of its own, and the session is gone from lists meanwhile', async () => {
  const session = claudeStore(1, [WORD, 'ok']);
  const { home, history } = await historyOf([session, bystander]);
  const { index, library, locks } = storageOf(history);
  index.db.exec('CREATE TABLE filler AS SELECT zeroblob(13 << 20)');
  await locks.keeping(async () => {
    expect(await remove(history, session.ref)).toBe(false);
    // Commands go on while the purge waits for a copy to end.
    await history.refresher.catchUp();
    expect(refsOf(history)).toEqual([bystander.ref]);
  });
  await expect.poll(() => library.removals.has('state', 'purged'), { timeout: 60_000 }).toBe(true);
  await locks.both(() => expect(tracesOf(WORD, home)).toEqual([]));
});

test('list, search and another delete answer while a purge rewrites the index, though there are new messages', async () => {
  const [first, second, late] = [1, 2, 3].map((at) => claudeStore(at, [at < 3 ? WORD : 'latecomer', 'ok']));
  const { home, history } = await historyOf([first, second, bystander]);
  const storage = storageOf(history);
  const { json, run } = cliIn(home);
  storage.index.db.exec('CREATE TABLE filler AS SELECT zeroblob(13 << 20)');
  markRemoved(storage, removalsOf(storage, [first.ref]), 'deleted');
  removeContent(storage);
  writeFiles(home, late.files);
  // The locks that the purge holds while it rewrites.
  const whilePurging = (work) =>
    storage.locks.keeping(() => storage.locks.scrubbing(() => storage.index.db.write(work)));
  await whilePurging(() => {
    expect(json('search', WORD)).toMatchObject({ sessions: [{ ref: second.ref }], complete: false });
    expect(json('delete', second.ref, '--yes')).toMatchObject({ purged: false });
    expect(json('list').sessions).toMatchObject([{ ref: bystander.ref }]);
    expect(run('list').stderr).toContain('A purge is under way');
  });
  await expect
    .poll(() => ['marked', 'removed'].some((state) => storage.library.removals.has('state', state)), {
      timeout: 60_000,
    })
    .toBe(false);
  await storage.locks.both(() => expect(tracesOf(WORD, home)).toEqual([]));
  expect(json('search', 'latecomer').sessions).toMatchObject([{ ref: late.ref }]);
});

test('the server stays out of the index while a purge rewrites it, and then catches up', async () => {
  const [session, late] = [claudeStore(1, [WORD, 'ok']), claudeStore(2, ['latecomer', 'ok'])];
  const { home, history } = await historyOf([session]);
  const storage = storageOf(history);
  markRemoved(storage, removalsOf(storage, [session.ref]), 'deleted');
  removeContent(storage);
  writeFiles(home, late.files);
  const release = tryLock(path.join(history.folder, 'scrubbing.lock'));
  const watcher = new HistoryWatcher(history);
  onTestFinished(() => watcher.close());
  const caughtUp = watcher.catchUp();
  await expect.poll(() => history.refresher.isBehind, { timeout: 60_000 }).toBe(true);
  expect(refsOf(history)).toEqual([]);
  release();
  scrubTraces(storage);
  await caughtUp;
  expect(refsOf(history)).toEqual([late.ref]);
});

test('the plan names what survives, and a fork keeps what it inherited', async () => {
  const parent = codexStore(1, ['inherited', 'ok']);
  const fork = codexStore(2, ['inherited', 'ok', 'my own', 'ok'], { meta: { forked_from_id: parent.id } });
  const { history } = await historyOf([parent, fork]);
  expect(planDeletion(history, [parent.id]).notes).toEqual([
    expect.stringMatching(/own copy stays, in Codex/),
    `Forks stay, and keep what they inherited: codex:${fork.id}.`,
  ]);
  await remove(history, parent.id);
  expect(saidIn(history, fork.id)).toContain('inherited');
});

test('the plan warns of a last copy, which cannot be added again', async () => {
  const session = claudeStore(1, ['hello', 'hi']);
  const { home, history } = await historyOf([session, bystander]);
  fs.rmSync(path.join(home, session.file));
  expect(planDeletion(history, [session.ref]).notes).toEqual([expect.stringContaining('nowhere else')]);
  await remove(history, session.ref);
  await expect(readdSession(history, session.ref)).rejects.toThrow('no longer has it');
});

test('a query picks exact matches only, and favorites only by name', async () => {
  const stores = [1, 2].map((n) => claudeStore(n, ['about pelicans', 'ok']));
  const { home, history } = await historyOf([...stores, bystander]);
  await setFavorite(history, stores[1].ref, true);
  expect(await matchingRefs(history, 'pelicans', home)).toEqual([stores[0].ref]);
  expect(await matchingRefs(history, 'pelicans is:favorite', home)).toEqual([stores[1].ref]);
  expect(await matchingRefs(history, 'pelicnas', home)).toEqual([]);
  expect(await matchingRefs(history, 'pelicans walruses', home)).toEqual([]);
});

test('deleting many takes no part of a favorite', async () => {
  const parents = [1, 2, 3].map((n) => claudeStore(n, ['about pelicans', 'ok']));
  const subagents = parents.map((parent, at) => claudeSubagent(parent, 10 + at, ['count pelicans', 'ok']));
  const { home, history } = await historyOf([...parents, ...subagents]);
  await setFavorite(history, parents[0].ref, true);
  await setFavorite(history, subagents[1].ref, true);
  expect((await matchingRefs(history, 'pelicans', home)).sort()).toEqual([parents[2].ref, subagents[2].ref]);
  expect(recentRefs(history)).toEqual([parents[2].ref]);
});

test.each([
  ['test', ['test']],
  ['deploy -prod', ['deploy to staging']],
  ['dir:scratch', ['old junk', 'thesis']],
  ['dir:scratch before:2026-02-01', ['old junk']],
  ['dir:scratch after:2026-01-01 before:2026-01-20', ['old junk']],
  ['"does is:favorite not"', []],
  ['work -is:favorite', []],
])('the query %s selects %j', async (query, titles) => {
  const said = (n, text, options?) => claudeStore(n, [text, 'ok'], options);
  const early = { cwd: '/p/scratch', start: '2026-01-05T10:00:00Z' };
  const thesis = said(1, 'thesis', early);
  thesis.rows.at(-1).timestamp = '2026-03-01T10:00:00Z';
  const favorite = said(9, 'why does is:favorite not work');
  const { home, history } = await historyOf([
    thesis,
    said(2, 'old junk', early),
    said(3, 'notes', { ...early, cwd: '/p/scratchpad' }),
    said(4, 'my court testimony'),
    said(5, 'testing'),
    said(6, 'test'),
    said(7, 'deploy to staging'),
    claudeStore(8, [
      'outage',
      claudeCall('t', 'Bash', { command: './deploy -prod' }),
      claudeResult('t', 'ok'),
    ]),
    favorite,
  ]);
  await setFavorite(history, favorite.ref, true);
  const refs = await matchingRefs(history, query, home);
  expect(refs.map((ref) => history.session(ref).title).sort()).toEqual(titles);
});

test.each(['dir:""', 'junk dir:""', 'in:titles', 'word '.repeat(41)])(
  'the query %s is refused',
  async (query) => {
    const { home, history } = await historyOf([bystander]);
    await expect(matchingRefs(history, query, home)).rejects.toMatchObject({ code: 'usage' });
  },
);

test('a query waits until tool text is indexed', async () => {
  const withOutput = (n, output) =>
    claudeStore(n, ['hello', claudeCall('t', 'Bash', {}), claudeResult('t', output)]);
  const [spared, meant] = [withOutput(1, 'an invoice'), withOutput(2, 'a receipt')];
  const { home, history } = await historyOf([spared, meant]);
  storageOf(history).index.clear();
  expect(await matchingRefs(history, 'hello -invoice', home)).toEqual([meant.ref]);
});

test('the plan names subagents and revisions that exist nowhere else, running sessions and files', async () => {
  const [parent, rewritten, running] = [1, 2, 3].map((n) => claudeStore(n, [`task ${n}`, 'ok']));
  const subagent = claudeSubagent(parent, 10, ['count seals', 'ok']);
  const { home, history } = await historyOf([parent, subagent, rewritten, running, bystander]);
  fs.rmSync(path.join(home, subagent.file));
  writeFiles(home, claudeStore(2, ['another task', 'ok']).files);
  await history.refresher.refresh();
  const release = history.local.claim(running.ref);
  const plan = planDeletion(history, [bystander.ref, parent.ref, rewritten.ref, running.ref]);
  release();
  expect(plan.items).toMatchObject([
    {
      title: 'task 1',
      warnings: ['Exists nowhere else: 1 subagent ("count seals").'],
      file: `~/${parent.file}`,
    },
    { ref: rewritten.ref, warnings: ['Exists nowhere else: 1 earlier revision.'] },
    { ref: running.ref, warnings: ['Running in a Rethread terminal or chat.'] },
    { ref: bystander.ref, warnings: [], day: expect.stringMatching(/^2026-03-0\d$/) },
  ]);
  expect(sparingLastCopies(history, plan).families).toEqual([[bystander.ref], [running.ref]]);
});

test('a library that was set aside stays, and the plan says so', async () => {
  const { history } = await historyOf([bystander]);
  const file = 'damaged/2026-03-01T10-00-00.000Z/library.db';
  writeFiles(history.folder, { [file]: 'my notes' });
  expect(planDeletion(history, [bystander.ref]).notes).toContainEqual(expect.stringContaining('set aside'));
  await remove(history, bystander.ref);
  expect(fs.readFileSync(path.join(history.folder, file), 'utf8')).toBe('my notes');
});

test('a chat message that the agent never recorded is named, and makes a last copy', async () => {
  const session = claudeStore(1, ['hello', 'ok']);
  const { history } = await historyOf([session]);
  const log = storageOf(history).library.chatLog(session.ref);
  log.append({ type: 'session', version: 1, cwd: '/home/dev/shop', time: '2026-03-02T10:00:00.000Z' });
  log.append({
    type: 'prompt',
    message: { id: 'p', role: 'user', parts: [{ type: 'text', text: WORD }] },
    files: [],
  });
  log.append({ type: 'end', outcome: 'failed' });
  for (const rebuild of [false, true]) {
    await history.refresher.refresh({ rebuild });
    expect(planDeletion(history, [session.ref])).toMatchObject({
      onlyHere: [session.ref],
      items: [{ warnings: ['Exists nowhere else: 1 chat message.'] }],
    });
  }
});
