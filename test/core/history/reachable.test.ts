import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Database, damagedFile } from '../../../src/core/base/sqlite.ts';
import { findThread } from '../../../src/core/context/threads/find.ts';
import { readThread } from '../../../src/core/context/threads/read.ts';
import { wasRewritten } from '../../../src/core/history/agent-files.ts';
import { storageOf } from '../../../src/core/history/history.ts';
import { planDeletion } from '../../../src/core/history/organise/deletion-plan.ts';
import { verifyOriginals } from '../../../src/core/history/verify.ts';
import { exportToFile } from '../../../src/core/transfer/export/export.ts';
import { importFile } from '../../../src/core/transfer/import/import.ts';
import { cliIn } from '../../support/cli.ts';
import { historyOf, saidIn } from '../../support/history.ts';
import { jsonLines, scratchFolder, writeFiles } from '../../support/scratch.ts';
import { claudeCall, claudeResult, claudeStore } from '../../support/stores/claude.ts';
import { databaseBytes } from '../../support/stores/database.ts';
import {
  OPENCODE_DATABASE,
  V1_SCHEMA,
  v1Rows,
  V2_SCHEMA,
  v2Rows,
  v2Turns,
} from '../../support/stores/opencode.ts';

const TALK = ['Feed the marmot', 'Fed it.', 'Now the stoat', 'Fed that too.', 'And the vole', 'All fed.'];

/** The message that a search for a word opens, as every app does it. */
function opened(history, word) {
  const [hit] = history.search(`"${word}"`).sessions;
  const transcript = hit && history.transcript(hit.ref, { allBranches: hit.matchedBranch !== null });
  return transcript?.messageAt(transcript.indexOf(hit.messageId));
}

const opencodeRows = (text) =>
  databaseBytes(
    V1_SCHEMA,
    v1Rows('ses_a', [
      { role: 'user', parts: [{ type: 'text', text: 'Hello' }] },
      { role: 'assistant', parts: [{ type: 'text', text }] },
    ]),
  );

function replyWriter(home) {
  const db = new Database(path.join(home, OPENCODE_DATABASE));
  onTestFinished(() => db.close());
  return (text) => {
    db.run(
      "UPDATE part SET data = json_set(data, '$.text', ?), time_updated = time_updated + 1 WHERE id = 'prt_ses_a_1_0'",
      text,
    );
    db.run('UPDATE session SET time_updated = time_updated + 9000');
  };
}

const EVENTS = [
  'append',
  'zero',
  'truncate',
  'older copy',
  'newest turn',
  'edit',
  'move',
  'delete',
  'empty output',
  'rewrite output',
  'overwrite row',
  'rebuild',
];

test(
  'whatever happens to the files, every message that was ever seen is still found and shown',
  { timeout: 180_000 },
  async () => {
    const steps = fc.array(fc.tuple(fc.constantFrom(...EVENTS), fc.nat(999)), { minLength: 4, maxLength: 9 });
    const property = fc.asyncProperty(steps, async (events) => {
      const seen = [];
      const word = () => seen[seen.push(`w${100 + seen.length}q`) - 1];
      const { id, file: first } = claudeStore(1, []);
      const output = first.replace('.jsonl', '/tool-results/out.txt');
      const texts = [
        word(),
        claudeCall('c', 'Bash', {}),
        claudeResult('c', `<persisted-output>Saved to /home/${output}`),
        word(),
      ];
      const rows = () => claudeStore(1, texts).rows;
      const { history, home } = await historyOf([], {
        [first]: rows(),
        [output]: word(),
        [OPENCODE_DATABASE]: opencodeRows(word()),
      });
      const setReply = replyWriter(home);
      let file = path.join(home, first);
      const read = () => (fs.existsSync(file) ? fs.readFileSync(file) : Buffer.alloc(0));
      const copies = [read()];
      const newTurn = () => jsonLines((texts.push(word(), word()), rows().slice(-2)));
      for (const [event, n] of events) {
        const bytes = read();
        if (event === 'append') fs.appendFileSync(file, `\n${newTurn()}`);
        if (event === 'zero') fs.writeFileSync(file, bytes.fill(0, n % 2 ? 0 : bytes.length >> 1));
        if (event === 'truncate') fs.writeFileSync(file, bytes.subarray(0, (bytes.length * n) / 1000));
        if (event === 'older copy') fs.writeFileSync(file, copies[n % copies.length]);
        if (event === 'newest turn') fs.writeFileSync(file, newTurn());
        if (event === 'edit' && /w\d+q.*\}\n/.test(bytes.toString()))
          fs.writeFileSync(file, bytes.toString().replace(/w\d+q(?=[^\0\n]*\}\}\n)/, word));
        if (event === 'delete' || event === 'move') fs.rmSync(file, { force: true });
        if (event === 'move') {
          writeFiles(home, { [`.claude/projects/-other-${n % 3}/${id}.jsonl`]: bytes });
          file = path.join(home, `.claude/projects/-other-${n % 3}/${id}.jsonl`);
        }
        if (event === 'empty output') writeFiles(home, { [output]: '' });
        if (
          event === 'rewrite output' &&
          read().includes('Saved to') &&
          saidIn(history, `claude:${id}`, {}).includes(texts[3]) &&
          file.endsWith(first)
        )
          writeFiles(home, { [output]: word() });
        if (event === 'overwrite row') setReply(`${word()} ${'and more '.repeat(n % 5)}`);
        await history.refresher.refresh({ rebuild: event === 'rebuild' });
        copies.push(read());
        for (const text of seen)
          expect(JSON.stringify(opened(history, text)) ?? '', `${text} after ${event}`).toContain(text);
      }
      expect((await verifyOriginals(history)).damaged).toEqual([]);
      fs.rmSync(path.join(home, '.claude/projects'), { recursive: true });
      await history.refresher.refresh({ rebuild: true });
      for (const text of seen) expect(JSON.stringify(opened(history, text)) ?? '', text).toContain(text);
      expect((await verifyOriginals(history)).damaged).toEqual([]);
      const backup = path.join(home, 'backup.json');
      await exportToFile(history, { format: 'json', full: true }, backup);
      const { history: restored } = await historyOf([]);
      await importFile(restored, backup);
      await restored.refresher.refresh();
      for (const text of seen)
        expect(JSON.stringify(opened(restored, text)) ?? '', `${text} in the backup`).toContain(text);
    });
    await fc.assert(property, {
      seed: 3,
      numRuns: 15,
    });
  },
);

test('a hit in an earlier revision is labelled, and opens on that text', async () => {
  const cwd = scratchFolder();
  const store = claudeStore(1, TALK, { cwd });
  const { history, home } = await historyOf([store]);
  writeFiles(home, { [store.file]: store.rows.slice(0, 2) });
  const { run, json } = cliIn(home);
  expect(run('search', 'stoat').stdout).toContain('earlier revision: Now the stoat');
  const [hit] = json('search', 'stoat').sessions;
  expect(run('show', store.ref, '--at', hit.messageId).stdout).toMatch(
    /\[earlier revision\]\n+\s*Now the stoat/,
  );
  expect(json('search', 'marmot').sessions).toMatchObject([{ matchedBranch: null, messageCount: 2 }]);
  const transcript = (ref, allBranches) => history.transcript(ref, { allBranches });
  const scope = { history, folder: cwd, allProjects: false, transcript };
  expect(findThread(scope, { query: 'stoat' })).toContain(`earlier revision, user, id ${hit.messageId}`);
  expect(readThread(scope, { ref: store.ref, around: hit.messageId })).toContain(
    'user, earlier revision\nNow the stoat',
  );
});

test('a session that is moved keeps its earlier revisions, and a mere move makes none', async () => {
  const store = claudeStore(1, TALK);
  const { history, home } = await historyOf([store]);
  writeFiles(home, { [store.file]: jsonLines(store.rows).replace('stoat', 'otter') });
  await history.refresher.refresh();
  fs.renameSync(path.join(home, path.dirname(store.file)), path.join(home, '.claude/projects/-elsewhere'));
  await history.refresher.refresh();
  expect(history.list()).toMatchObject([{ ref: store.ref, sourceGone: false }]);
  expect(history.transcript(store.ref).revisions()).toHaveLength(2);
  expect(saidIn(history, store.ref, { revision: 1 })).toEqual(TALK);
});

test('a row that grows as it is streamed makes no revision, and one that is overwritten does', async () => {
  const { history, home } = await historyOf([], { [OPENCODE_DATABASE]: opencodeRows('The otter') });
  const setReply = replyWriter(home);
  for (const [text, count] of [
    ['The otter is fed', 1],
    ['The pine marten is fed', 2],
  ] as const) {
    setReply(text);
    await history.refresher.refresh();
    expect(history.transcript('opencode:ses_a').revisions()).toHaveLength(count);
  }
  expect(saidIn(history, 'opencode:ses_a', { revision: 1 })).toEqual(['Hello', 'The otter is fed']);
});

test('an edit in the middle of a large log that also grew is seen once the log is at rest', async () => {
  const filler = '. '.repeat(1_200_000);
  const store = claudeStore(1, [
    'Start',
    filler,
    'a brown hare',
    filler,
    'More',
    'Done',
    'Again',
    'Done again',
  ]);
  const { history, home } = await historyOf([], { [store.file]: store.rows.slice(0, 6) });
  const file = path.join(home, store.file);
  fs.writeFileSync(file, jsonLines(store.rows).replace('brown', 'white'));
  fs.utimesSync(file, 1e9, 1e9);
  const background = vi.spyOn(history.refresher, 'refreshInBackground').mockResolvedValue();
  await history.refresher.catchUp();
  expect(wasRewritten(history, history.locate(store.ref))).toBe(true);
  expect(background).toHaveBeenCalledOnce();
  await history.refresher.refreshUnlessQueued();
  await history.refresher.catchUp();
  expect(background).toHaveBeenCalledOnce();
  expect(wasRewritten(history, history.locate(store.ref))).toBe(false);
  expect([opened(history, 'white hare').branch, opened(history, 'brown hare').branch]).toEqual([
    undefined,
    'earlier',
  ]);
  expect((await history.refresher.refresh()).changed).toBe(0);
});

test('turns that a migration to another format left behind are still found, and only those', async () => {
  const said = (role, text) => ({ role, parts: [{ type: 'text', text }] });
  const ran = (callID, output) => ({
    role: 'assistant',
    parts: [{ type: 'tool', tool: 'bash', callID, state: { status: 'completed', input: {}, output } }],
  });
  const before = v1Rows('ses_a', [
    said('user', 'Feed the marmot'),
    ran('one', 'a bowl of oats'),
    said('assistant', 'Fed it.\n'),
    said('user', 'Now the stoat'),
    ran('two', 'a raw egg'),
    said('assistant', 'Fed that too.'),
  ]);
  const after = v2Rows('ses_a', v2Turns(['Feed the marmot', 'Fed it.', 'And the vole', 'All fed.']));
  const { history, home } = await historyOf([], { [OPENCODE_DATABASE]: databaseBytes(V1_SCHEMA, before) });
  writeFiles(home, { [OPENCODE_DATABASE]: databaseBytes(V2_SCHEMA, after) });
  const expectFound = (one) => {
    expect(['vole', 'stoat', 'raw egg'].map((word) => opened(one, word).branch)).toEqual([
      undefined,
      'earlier',
      'earlier',
    ]);
    expect(saidIn(one, 'opencode:ses_a', { allBranches: true }).sort()).toEqual(TALK.toSorted());
  };
  for (const rebuild of [false, false, true]) {
    await history.refresher.refresh({ rebuild });
    expectFound(history);
  }
  expect(planDeletion(history, ['opencode:ses_a']).onlyHere).toEqual(['opencode:ses_a']);
  const backup = path.join(scratchFolder(), 'backup.json');
  await exportToFile(history, { format: 'json', full: true }, backup);
  const restored = (await historyOf([])).history;
  await importFile(restored, backup);
  expectFound(restored);
});

const whole = (rows) => jsonLines(rows);

test.each([
  ['only its newest turn', (rows) => jsonLines(rows.slice(4)), whole],
  ['an older copy', (rows) => jsonLines(rows.slice(0, 2)), (rows) => jsonLines(rows.slice(0, 4))],
  [
    'half a line, and a new turn',
    (rows) => `${jsonLines(rows.slice(0, 3)).slice(0, -30)}\n${jsonLines(rows.slice(4))}`,
    whole,
  ],
  [
    'NUL bytes',
    (rows) => '\0'.repeat(jsonLines(rows.slice(0, 4)).length),
    (rows) => jsonLines(rows.slice(0, 4)),
  ],
  [
    'a word changed',
    (rows) => jsonLines(rows).replace('that too', 'him also'),
    (rows) => jsonLines(rows).replace('that too', 'him also'),
  ],
])('a log that was left with %s is put back whole', async (_, damage, expected) => {
  const store = claudeStore(1, TALK, { cwd: scratchFolder() });
  const { history, home } = await historyOf([], { [store.file]: store.rows.slice(0, 4) });
  const file = path.join(home, store.file);
  fs.writeFileSync(file, damage(store.rows));
  await history.refresher.refresh();
  fs.rmSync(file);
  cliIn(home).json('put-back', store.ref);
  expect(fs.readFileSync(file, 'utf8')).toBe(expected(store.rows));
});

test('one revision can be put back exactly, once the file that took its place is moved away', async () => {
  const store = claudeStore(1, TALK, { cwd: scratchFolder() });
  const { home } = await historyOf([store]);
  const { run, json } = cliIn(home);
  const file = path.join(home, store.file);
  fs.writeFileSync(file, jsonLines(store.rows).replace('stoat', 'otter'));
  expect(run('put-back', store.ref, '--revision', '1')).toMatchObject({
    status: 1,
    stderr: expect.stringContaining(`Move ${file} away`),
  });
  fs.rmSync(file);
  json('put-back', store.ref, '--revision', '1');
  expect(fs.readFileSync(file, 'utf8')).toBe(jsonLines(store.rows));
});

test('dangling links stop neither the other sessions nor the other files from being put back', async () => {
  const [store, linked] = [claudeStore(1, TALK, { cwd: scratchFolder() }), claudeStore(2, TALK)];
  const { history, home } = await historyOf([store, linked], { [`.claude/tasks/${store.id}/1.json`]: '{}' });
  for (const folder of ['.claude/tasks', path.dirname(linked.file)]) {
    fs.rmSync(path.join(home, folder), { recursive: true });
    fs.symlinkSync(path.join(home, 'unplugged'), path.join(home, folder));
  }
  fs.rmSync(path.join(home, store.file));
  cliIn(home).json('put-back', store.ref);
  expect(fs.readFileSync(path.join(home, store.file), 'utf8')).toBe(jsonLines(store.rows));
  expect(history.session(linked.ref).sourceGone).toBe(false);
});

test('doctor --verify fails if kept text cannot be reached', async () => {
  const store = claudeStore(1, TALK);
  const { history, home } = await historyOf([store]);
  writeFiles(home, { [store.file]: store.rows.slice(0, 2) });
  const { run } = cliIn(home);
  expect(run('doctor', '--verify').status).toBe(0);
  storageOf(history).index.db.exec('DELETE FROM earlier');
  expect(run('doctor', '--verify')).toMatchObject({
    status: 1,
    stdout: expect.stringContaining(`${store.ref}: unreachable`),
  });
});

test('a damaged segment is not merged', async () => {
  const { history } = await historyOf([claudeStore(1, TALK)]);
  const { index } = storageOf(history);
  index.db.exec(
    "UPDATE blocks SET words = CAST(replace(words, 'marmot', 'marmit') AS BLOB); DELETE FROM sources",
  );
  expect(
    await Promise.resolve()
      .then(() => index.segments.scrub())
      .catch(damagedFile),
  ).toBe(index.file);
});
