import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { Database } from '../../../src/core/base/sqlite.ts';
import { textOf } from '../../../src/core/session/model.ts';
import { cliIn } from '../../support/cli.ts';
import { foundIds, historyOf, saidIn, SETTINGS } from '../../support/history.ts';
import { scratchFolder, writeFiles } from '../../support/scratch.ts';
import { claudeStore } from '../../support/stores/claude.ts';
import { databaseBytes } from '../../support/stores/database.ts';
import {
  OPENCODE_DATABASE,
  V1_SCHEMA,
  opencodeStore,
  START,
  v1Rows,
  V2_SCHEMA,
  v2Rows,
  v2Turns,
} from '../../support/stores/opencode.ts';

const TALK = ['Feed the marmot', 'Fed it.', 'Now the stoat', 'Fed that too.'];

test.each([
  ['no bytes', ''],
  ['only a title', [{ type: 'custom-title', customTitle: 'Left over' }]],
])('a session whose file is left with %s stays, as gone from the agent', async (_, content) => {
  const store = claudeStore(1, TALK);
  const { home, history } = await historyOf([store]);
  writeFiles(home, { [store.file]: content });
  for (const rebuild of [false, true]) {
    await history.refresher.refresh({ rebuild });
    expect(history.list()).toMatchObject([{ ref: store.ref, sourceGone: true }]);
    expect(saidIn(history, store.ref)).toEqual(TALK);
    expect(foundIds(history, 'stoat')).toEqual([store.id]);
    expect((await history.refresher.refresh()).changed).toBe(0);
  }
  writeFiles(home, store.files);
  await history.refresher.refresh();
  expect(history.list()).toMatchObject([{ ref: store.ref, sourceGone: false }]);
});

test('an emptied session is carried on in a copy, and put back once the empty file is gone', async () => {
  const store = claudeStore(1, TALK, { cwd: scratchFolder() });
  const { home } = await historyOf([store]);
  writeFiles(home, { [store.file]: '' });
  const { json } = cliIn(home);
  expect(json('resume', store.ref, '--dry-run')).toMatchObject({
    continuity: 'copied',
    reason: expect.stringContaining(`lacks ${TALK.length} messages`),
  });
  expect(json('show', json('fork', store.ref, '--no-launch').ref).messages).toHaveLength(TALK.length);
  fs.rmSync(path.join(home, store.file));
  json('put-back', store.ref);
  expect(json('show', store.ref).session).toMatchObject({ sourceGone: false, messageCount: TALK.length });
});

function writerIn(home) {
  const db = new Database(path.join(home, OPENCODE_DATABASE));
  onTestFinished(() => db.close());
  return db;
}

test('a session can be read while the agent rewrites its rows faster than they are kept', async () => {
  const store = opencodeStore(1, TALK);
  const { home, history } = await historyOf([store], { [SETTINGS]: { session: { autoSave: false } } });
  const db = writerIn(home);
  const stream = (from, to) => db.run('UPDATE session_message SET data = replace(data, ?, ?)', from, to);
  stream('too.', 'too, and');
  const transcript = history.transcript(store.id);
  stream('too, and', 'too, and then');
  expect(transcript.slice(-1).map(({ parts }) => textOf(parts))).toEqual(['Fed that too, and']);
});

test('rows that an undo deleted stay readable as a revision', async () => {
  const store = opencodeStore(1, TALK);
  const { home, history } = await historyOf([store]);
  writerIn(home).exec('DELETE FROM session_message WHERE seq > 1');
  await history.refresher.refresh();
  expect(saidIn(history, store.id)).toEqual(TALK.slice(0, 2));
  expect(saidIn(history, store.id, { revision: 1 })).toEqual(TALK);
});

test('a session that the agent moves stays one session, and is not gone', async () => {
  const store = claudeStore(1, TALK);
  const { home, history } = await historyOf([store]);
  const folder = path.dirname(path.join(home, store.file));
  fs.renameSync(folder, `${folder}-moved`);
  await history.refresher.refresh();
  expect(history.list()).toMatchObject([{ ref: store.ref, sourceGone: false }]);
});

test('a converted copy does not hide what was said later in the older format', async () => {
  const turns = TALK.map((text, n) => ({
    role: n % 2 ? 'assistant' : 'user',
    parts: [{ type: 'text', text }],
  }));
  const rows = [v1Rows('a', turns, { time_updated: START + 3000 }), v2Rows('a', v2Turns(TALK.slice(0, 2)))];
  const { history } = await historyOf([], { [OPENCODE_DATABASE]: databaseBytes(V2_SCHEMA, ...rows) });
  expect(history.list()).toHaveLength(1);
  expect(saidIn(history, 'opencode:a')).toEqual(TALK);
});

test('a prompt that a fork asks again in the same words is its own', async () => {
  const parent = claudeStore(1, TALK);
  const forks = [2, 3].map((n) => {
    const fork = claudeStore(n, TALK.with(3, 'Gave it an egg.'), {
      extra: { forkedFrom: { sessionId: parent.id } },
    });
    for (const row of fork.rows.slice(2)) row.timestamp = `2026-03-0${n + 1}T10:00:00Z`;
    return fork;
  });
  const { history } = await historyOf([parent, ...forks]);
  expect(foundIds(history, 'egg').sort()).toEqual(forks.map(({ id }) => id));
  expect(history.session(forks[0].ref).firstOwnPrompt).toBe('Now the stoat');
  expect(foundIds(history, 'marmot in:prompts')).toEqual([parent.id]);
});

test('a part that was deleted stays readable as a revision, even if the session grew', async () => {
  const text = (words) => ({ type: 'text', text: words });
  const database = (...replies) => {
    const messages = [
      { role: 'user', parts: [text('Hello')] },
      ...replies.map((parts) => ({ role: 'assistant', parts })),
    ];
    return { [OPENCODE_DATABASE]: databaseBytes(V1_SCHEMA, v1Rows('ses_1', messages)) };
  };
  const { history, home } = await historyOf([], database([text('Stays'), text('Goes')]));
  writeFiles(home, database([text('Stays')], [text('A much longer reply. '.repeat(50))]));
  await history.refresher.refresh();
  expect(saidIn(history, 'ses_1', { revision: 1 })).toEqual(['Hello', 'Stays\nGoes']);
});
