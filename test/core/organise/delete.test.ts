import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { Database } from '../../../src/core/base/sqlite.ts';
import {
  deleteSessions,
  matchingRefs,
  planDeletion,
  recentRefs,
} from '../../../src/core/history/organise/delete.ts';
import { renameSession, setFavorite } from '../../../src/core/history/organise/marks.ts';
import { markRemoved, removeContent } from '../../../src/core/history/organise/purge.ts';
import { readdSession, removedRefs } from '../../../src/core/history/organise/readd.ts';
import { removalsOf } from '../../../src/core/history/organise/removable.ts';
import { ChatLog } from '../../../src/core/library/chat-log.ts';
import { foundIds, historyOf, openHistory, saidIn, SETTINGS } from '../../support/history.ts';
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
  const { library } = history.storage;
  writeFiles(home, claudeStore(1, [`a rewrite with ${WORD}`, 'ok']).files);
  await history.refresher.refresh();
  expect(history.transcript(session.ref).revisions()).toHaveLength(2);
  renameSession(history, session.ref, `my ${WORD}`);
  writeFiles(library.sessionFolder(session.ref), { screen: WORD, 'attachments/a.txt': WORD });
  writeFiles(library.folder, {
    'index-0.db-wal': WORD,
    'library.db.4242': WORD,
    'backups/draft': WORD,
    'damaged/2026-03-01T10-00-00.000Z/library.db-wal': WORD,
    'drafts/t/unsent.txt': WORD,
    'terminals/early/screen.json': WORD,
    'terminals/other/screen.json': 'walruses',
  });
  const log = new ChatLog(library, session.ref);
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
  library.db.run('INSERT INTO workspaces VALUES (?, ?)', '/', JSON.stringify({ worktree: '/', tabs }));
  library.db.run('VACUUM INTO ?', path.join(library.folder, 'backups/earlier.db'));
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
  expect(history.storage.index.sources.copies('claude', session.id)).toHaveLength(3);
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
  const refs = refsOf(history);
  expect(refs[1]).toContain('~');
  await remove(history, refs[going]);
  for (const rebuild of [false, true]) {
    await history.refresher.refresh({ rebuild });
    expect(refsOf(history)).toEqual([refs[1 - going]]);
    expect(saidIn(history, refs[1 - going])).toContain(words[1 - going]);
    expect(tracesOf(words[going], home)).toEqual([]);
  }
  await readdSession(history, refs[going]);
  expect(refsOf(history)).toEqual(refs);
});

test.each([1, 2])('a purge that stopped after step %i goes on at the next refresh', async (steps) => {
  const session = claudeStore(1, [WORD, 'ok']);
  const { home, history } = await historyOf([session, bystander]);
  markRemoved(history.storage, removalsOf(history.storage, [session.ref]), 'deleted');
  if (steps > 1) removeContent(history.storage);
  expect(refsOf(history)).toEqual([bystander.ref]);
  expect(tracesOf(WORD, home)).not.toEqual([]);
  await openHistory(home).refresher.refresh();
  expect(tracesOf(WORD, home)).toEqual([]);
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
  expect(matchingRefs(history, 'pelicans', home)).toEqual([stores[0].ref]);
  expect(matchingRefs(history, 'pelicans is:favorite', home)).toEqual([stores[1].ref]);
  expect(matchingRefs(history, 'pelicnas', home)).toEqual([]);
  expect(matchingRefs(history, 'pelicans walruses', home)).toEqual([]);
});

test('deleting many takes no part of a favorite', async () => {
  const parents = [1, 2, 3].map((n) => claudeStore(n, ['about pelicans', 'ok']));
  const subagents = parents.map((parent, at) => claudeSubagent(parent, 10 + at, ['count pelicans', 'ok']));
  const { home, history } = await historyOf([...parents, ...subagents]);
  await setFavorite(history, parents[0].ref, true);
  await setFavorite(history, subagents[1].ref, true);
  expect(matchingRefs(history, 'pelicans', home).sort()).toEqual([parents[2].ref, subagents[2].ref]);
  expect(recentRefs(history)).toEqual([parents[2].ref]);
});
