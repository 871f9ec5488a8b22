import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { checksum, compress } from '../../../src/core/base/bytes.ts';
import { RethreadError } from '../../../src/core/base/errors.ts';
import { storageOf } from '../../../src/core/history/history.ts';
import { deleteSessions } from '../../../src/core/history/organise/delete.ts';
import { planDeletion } from '../../../src/core/history/organise/deletion-plan.ts';
import { renameSession, setArchived, setFavorite } from '../../../src/core/history/organise/marks.ts';
import { commitImport } from '../../../src/core/ingest/incoming.ts';
import { importUpload } from '../../../src/core/transfer/import/import.ts';
import { parseExport } from '../../../src/core/transfer/import/parse.ts';
import { Staging } from '../../../src/core/transfer/import/staging.ts';
import { foundIds, historyOf, saidIn, SETTINGS } from '../../support/history.ts';
import { scratchFolder, writeFiles } from '../../support/scratch.ts';
import { claudeCall, claudeResult, claudeStore, claudeSubagent } from '../../support/stores/claude.ts';
import { STORE_BUILDERS } from '../../support/stores/every-agent.ts';
import { tracesOf } from '../../support/traces.ts';
import { exported, importInto, keptFiles } from '../../support/transfer.ts';

const TEXTS = ['about café pelicans 🐦', 'they dive'];
const session = claudeStore(1, TEXTS);
const other = claudeStore(2, ['about walruses', 'they swim']);
const fresh = async (...stores) => (await historyOf(stores)).history;
const exportOf = async (stores, request = { full: true }) => exported(await fresh(...stores), request);
const outcomes = ({ sessions }) => sessions.map(({ outcome }) => outcome);
const refsOf = (history) =>
  history
    .list({ all: true })
    .map(({ ref }) => ref)
    .sort();

describe.each(Object.entries(STORE_BUILDERS))('%s', (agent, build) => {
  test.each([true, false])('comes over as gone from the agent, and only once (full: %s)', async (full) => {
    const store = build(1, TEXTS);
    const ref = `${agent}:${store.id}`;
    const [from, to] = [await fresh(store), await historyOf([])];
    const file = exported(from, { ref, full });
    expect(await importInto(to.history, file)).toEqual({
      sessions: [{ ref, outcome: 'added' }],
      deleted: [],
      notes: 0,
    });
    await to.history.refresher.refresh({ rebuild: true });
    expect(to.history.list()).toEqual([{ ...from.session(ref), sourceGone: true }]);
    expect([...to.history.transcript(ref)]).toEqual([...from.transcript(ref)]);
    expect(foundIds(to.history, 'pelicans')).toEqual([store.id]);
    expect(to.history.locate(ref).origin.store.root.startsWith(to.home)).toBe(true);
    if (full) expect(keptFiles(to.history, ref)).toEqual(keptFiles(from, ref));
    for (const history of [from, to.history]) {
      expect(outcomes(await importInto(history, file))).toEqual(['present']);
      expect(storageOf(history).library.listOriginals()).toHaveLength(1);
    }
  });
});

test('imported messages keep their tool calls searchable, and can be exported again', async () => {
  const store = claudeStore(1, [
    'go',
    claudeCall('t', 'Bash', { command: 'ls' }),
    claudeResult('t', 'ocelot'),
    'ok',
  ]);
  const [second, third] = [await fresh(), await fresh()];
  await importInto(second, await exportOf([store], { full: false }));
  await importInto(third, exported(second, { full: true }));
  expect(foundIds(third, 'ocelot in:tools')).toEqual([store.id]);
});

test('a full export carries what only the chat log has', async () => {
  const [from, to] = [await fresh(session), await fresh()];
  const log = from.chatLog(session.ref);
  log.append({ type: 'session', version: 1, cwd: '/home/dev/shop', time: '2026-03-02T10:00:00.000Z' });
  log.append({
    type: 'prompt',
    message: { id: 'p', role: 'user', parts: [{ type: 'text', text: 'unanswered' }] },
    after: session.rows[1].uuid,
    files: [],
  });
  await importInto(to, exported(from, { full: true }));
  expect(saidIn(to, session.ref)).toEqual([...TEXTS, 'unanswered']);
});

test('a full export reads from the agent what was never kept', async () => {
  const side = `file-history/${session.id}/a@v1`;
  const { history } = await historyOf([session], {
    [SETTINGS]: { session: { autoSave: false } },
    [`.claude/${side}`]: 'x'.repeat(600_000),
  });
  const to = await fresh();
  await importInto(to, exported(history, { full: true }));
  expect(saidIn(to, session.ref)).toEqual(TEXTS);
  expect(keptFiles(to, session.ref)[0][side]).toBe('x'.repeat(600_000));
});

test.each([false, true])(
  'a backup restores marks, revisions, subagents and own files (agent has them: %s)',
  async (hasStores) => {
    const [subagent, deleted] = [
      claudeSubagent(session, 3, ['task', 'done']),
      claudeStore(4, ['zyxgone', 'ok']),
    ];
    const { home, history } = await historyOf([
      claudeStore(1, ['an earlier text that the agent rewrote', 'ok']),
      subagent,
      other,
      deleted,
    ]);
    writeFiles(home, session.files);
    await history.refresher.refresh();
    renameSession(history, session.ref, 'Birds');
    await setFavorite(history, session.ref, true);
    setArchived(history, other.ref, true);
    await deleteSessions(history, planDeletion(history, [deleted.ref]));
    writeFiles(history.local.sessionFolder(session.ref), { 'attachments/a.txt': 'mine' });

    const to = await historyOf(hasStores ? [session, subagent, other, deleted] : []);
    const backup = exported(history, { full: true });
    await importInto(to.history, backup);
    await importInto(to.history, backup);
    writeFiles(to.home, deleted.files);
    await to.history.refresher.refresh();
    expect(to.history.list({ all: true })).toEqual(
      history.list({ all: true }).map((one) => ({ ...one, sourceGone: !hasStores })),
    );
    expect(keptFiles(to.history, session.ref)).toEqual(keptFiles(history, session.ref));
    expect(keptFiles(to.history, session.ref)).toHaveLength(2);
    expect(
      fs.readFileSync(path.join(to.history.local.sessionFolder(session.ref), 'attachments/a.txt'), 'utf8'),
    ).toBe('mine');
    expect(tracesOf('zyxgone', to.home)).toEqual([]);
  },
);

test('a file deletes no last copy, and overrides no mark', async () => {
  const { home, history } = await historyOf([session, other]);
  fs.rmSync(path.join(home, other.file));
  renameSession(history, session.ref, 'Mine');
  const file = JSON.parse(await exportOf([session]));
  file.sessions[0].marks = { title: 'Theirs', favorite: true, deleted: true };
  await importInto(history, { ...file, deleted: [other.ref, session.ref] });
  expect(refsOf(history)).toEqual([session.ref, other.ref]);
  expect(history.session(session.ref)).toMatchObject({ title: 'Mine', favorite: true });
});

test('the longer history wins, and a different one stays beside it', async () => {
  const history = await fresh();
  const [longer, parted] = [
    [...TEXTS, 'more'],
    [TEXTS[0], 'they walk'],
  ];
  const results: unknown[] = [];
  for (const texts of [TEXTS, longer, TEXTS, parted, parted])
    results.push(...outcomes(await importInto(history, await exportOf([claudeStore(1, texts)]))));
  expect(results).toEqual(['added', 'updated', 'present', 'added', 'present']);
  expect(refsOf(history).map((ref) => saidIn(history, ref))).toEqual([longer, parted]);
});

test('originals take the place of imported messages', async () => {
  const history = await fresh();
  await importInto(history, await exportOf([session], { full: false }));
  expect(outcomes(await importInto(history, await exportOf([session])))).toEqual(['updated']);
  expect([refsOf(history), history.locate(session.ref).origin.store.format]).toEqual([
    [session.ref],
    'transcripts',
  ]);
});

test('importing brings back a deleted session, but none of an excluded folder', async () => {
  const file = await exportOf([session, claudeStore(2, ['zyxsecret', 'ok'], { cwd: '/secret' })]);
  const { home, history } = await historyOf([session], { [SETTINGS]: { exclude: ['/secret'] } });
  await deleteSessions(history, planDeletion(history, [session.ref]));
  expect(outcomes(await importInto(history, file))).toEqual(['added', 'excluded']);
  expect(history.list()).toMatchObject([{ ref: session.ref, sourceGone: false }]);
  expect(tracesOf('zyxsecret', home)).toEqual([]);
});

const sorted = (_, value) =>
  value?.constructor === Object
    ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
    : value;

test.each([
  ['a byte order mark and CRLF', (text) => `\ufeff${text.replaceAll('\n', '\r\n')}`],
  ['UTF-16', (text) => Buffer.from(`\ufeff${text}`, 'utf16le')],
  ['big-endian UTF-16', (text) => Buffer.from(`\ufeff${text}`, 'utf16le').swap16()],
  ['sorted keys and indentation', (text) => JSON.stringify(JSON.parse(text), sorted, 4)],
  [
    'escapes',
    (text) => text.replace(/[^\0-~]/g, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`),
  ],
])('reads a file saved with %s', async (_, resave) => {
  for (const full of [true, false]) {
    const history = await fresh();
    await importInto(history, resave(await exportOf([session, other], { full })));
    expect(saidIn(history, session.ref)).toEqual(TEXTS);
  }
});

const edited = (edit) => (text) => {
  const file = JSON.parse(text);
  edit(file.sessions[1], file.sessions[1].originals.revisions[0], file);
  return file;
};
const movedTo = (file) =>
  edited(({ originals }, { logs, files }) => (originals.key = logs[0].path = files[0].path = file));
const blockOf = (content) => ({
  crc32: checksum(compress(content)),
  data: compress(content).toString('base64'),
});

test.each([
  ['is not a Rethread export', () => ''],
  ['is not a Rethread export', () => '# A Markdown export'],
  ['is not a Rethread export', () => '{"name": "something else"}'],
  ['is not UTF-8', (text) => Buffer.from(text, 'latin1')],
  ['is cut short', (text) => text.slice(0, -40)],
  ['Line 2 is not valid JSON', (text) => text.replace('"sessions":', '"sessions";')],
  ['Line 1 is not valid JSON', () => '{"format": "rethread-export",}'],
  ['nested more than 256 deep', () => '['.repeat(100_000)],
  [
    'nested more than 256 deep',
    (text) => text.replace('"blocks":[\n{', `$&"deep":${'['.repeat(252)}${']'.repeat(252)},`),
  ],
  ['is not valid JSON', (text) => text.replace('"blocks":[\n{', '$&,')],
  ['version 2, from a newer Rethread', (text) => text.replace('"version":1', '"version":2')],
  ['exportedAt is missing', edited((_, __, file) => delete file.exportedAt)],
  ['sessions[1].session.title (7) is wrong: expected string', edited((entry) => (entry.session.title = 7))],
  [
    'sessions[1].messages[0].role ("robot")',
    edited((entry) => (entry.messages = [{ id: 'a', role: 'robot', parts: [] }])),
  ],
  ['sessions[1] has no messages', edited((entry) => delete entry.originals)],
  ['sessions[1].blocks[0] is damaged', edited((entry) => entry.blocks[0].crc32++)],
  [
    'sessions[1].blocks[0] is not Brotli of at most',
    edited((entry) => (entry.blocks[0] = blockOf('a'.repeat(1e6)))),
  ],
  ['lacks block 0', edited((entry) => (entry.blocks = []))],
  ['repeats its blocks', edited((_, { files: [file] }) => (file.pieces = Array(2000).fill(file.pieces[0])))],
  ['for the second time', edited((entry, _, file) => file.sessions.push(entry))],
  ...['..', '../a', 'a\\b', ''].map((id) => ['and no slash', edited((entry) => (entry.session.id = id))]),
  ['must be made of letters', edited((entry) => (entry.session.agent = '../claude'))],
  [
    'originals of another session',
    edited(({ session: own }) => Object.assign(own, { id: 'a', ref: 'claude:a' })),
  ],
  ['cannot read', edited((entry) => (entry.originals.format = 'future'))],
  ...['../a.jsonl', 'a/../../b', '/tmp/a.jsonl', 'C:/a', '..\\a'].map((file) => [
    'must be a relative path',
    movedTo(file),
  ]),
  ['where claude keeps no session: settings.json', movedTo('settings.json')],
  [
    'where claude keeps no session',
    edited((entry, revision) => (entry.originals.key = revision.logs[0].shape = 'rows')),
  ],
] as [string, (text: string) => unknown][])('refuses a bad file whole: %s', async (message, spoil) => {
  const { home, history } = await historyOf([]);
  await expect(importInto(history, spoil(await exportOf([session, other])))).rejects.toThrow(message);
  expect(tracesOf('pelicans', home)).toEqual([]);
  await history.refresher.refresh();
  expect(refsOf(history)).toEqual([]);
});

test("takes no store, folder, arguments or file of the agent's own from the file", async () => {
  const { home, history } = await historyOf([]);
  const file = edited((entry, revision) => {
    entry.marks = { cwd: '/planted', resumeArgs: ['--planted'] };
    Object.assign(entry.originals, { root: '/planted', store: { root: '/planted', env: { A: 'planted' } } });
    revision.files.push({
      path: 'settings.json',
      pieces: [{ block: entry.blocks.push(blockOf('planted')) - 1, length: 7 }],
    });
  })(await exportOf([session, other]));
  expect((await importInto(history, file)).sessions[1].note).toContain('settings.json');
  expect(tracesOf('planted', home)).toEqual([]);
});

test.each([false, true])(
  'the next refresh settles an interrupted import (committed: %s)',
  async (isCommitted) => {
    const { home, history } = await historyOf([], { 'export.json': await exportOf([session, other]) });
    const folder = storageOf(history).library.incomingFolder;
    const staging = new Staging(history);
    fs.mkdirSync(folder);
    await parseExport(
      fs.createReadStream(path.join(home, 'export.json')),
      path.join(folder, 'spool'),
      (entry, spool, where) => staging.add({ entry, spool, where }, path.join(folder, 'layout')),
    );
    if (isCommitted) await commitImport(storageOf(history), staging.additions);
    await history.refresher.catchUp();
    expect([refsOf(history), fs.existsSync(folder)]).toEqual([
      isCommitted ? [session.ref, other.ref] : [],
      false,
    ]);
  },
);

test('a file with any one value changed is imported or clearly refused', async () => {
  const text = exported(await fresh(session), { ref: session.ref, full: true });
  const history = await fresh();
  const odd = fc.oneof(fc.jsonValue({ maxDepth: 1 }), fc.constantFrom('a', 'a/b', 0, 1e300, undefined));
  await fc.assert(
    fc.asyncProperty(fc.nat(85), odd, async (place, value) => {
      const spoilt = JSON.stringify(JSON.parse(text), (_, own) => (place-- === 0 ? value : own)) ?? '';
      const error = await importInto(history, spoilt).then(
        () => undefined,
        (thrown) => thrown,
      );
      if (error) expect(error).toBeInstanceOf(RethreadError);
      for (const ref of refsOf(history)) expect(saidIn(history, ref)).toContain(TEXTS[0]);
    }),
    { seed: 2, numRuns: 150 },
  );
});

test('an upload is named in its faults, and leaves no copy of itself', async () => {
  const content = await exportOf([session], {});
  const { home, history } = await historyOf([]);
  await expect(importUpload(history, { name: 'mine.json', content: content.slice(0, -9) })).rejects.toThrow(
    /^mine\.json: /,
  );
  expect(tracesOf('pelicans', home)).toEqual([]);
  expect(outcomes(await importUpload(history, { name: 'mine.json', content }))).toEqual(['added']);
  expect(fs.existsSync(storageOf(history).library.incomingFolder)).toBe(false);
});

test('a message on a line of its own is read as it is in any other layout', async () => {
  const folder = scratchFolder();
  const [head, tail] = (await exportOf([session], {})).split(/(?<="messages":\[)\n.*\n.*\n/);
  async function recordsIn(list) {
    writeFiles(folder, { 'export.json': head + list + tail });
    let records;
    await parseExport(
      fs.createReadStream(path.join(folder, 'export.json')),
      path.join(folder, 'spool'),
      (_, spool) => {
        const bytes = spool.records();
        records = bytes.read(0, bytes.size).toString();
        bytes.close();
      },
    );
    return records;
  }
  // Some texts are longer than one read of the file.
  const text = fc
    .tuple(fc.string({ unit: 'grapheme' }), fc.constantFrom(1, 1, 60_000))
    .map(([one, count]) => one.repeat(count));
  const message = fc.tuple(text, fc.jsonValue()).map(([output, input]) =>
    JSON.stringify({
      id: 'a',
      role: 'assistant',
      parts: [
        { type: 'tool', name: 'run', text: '', input, output: output.slice(0, 300_000).toWellFormed() },
      ],
    }),
  );
  await fc.assert(
    fc.asyncProperty(
      fc.array(message, { minLength: 1, maxLength: 3 }),
      fc.constantFrom('\n', '\r\n'),
      async (messages, end) => {
        const records = await recordsIn(end + messages.join(`,${end}`) + end);
        expect(records.split('\n')).toHaveLength(messages.length + 1);
        expect(records).toBe(await recordsIn(messages.join()));
      },
    ),
    { seed: 1, numRuns: 15 },
  );
});

const named = (id) => ({ files: { [session.file.replace(session.id, id)]: session.rows } });

test.each(['--help', '.hidden', ' a\x1b[2J\tb'])('a backup with the id %j imports', async (id) => {
  const to = await fresh();
  await importInto(to, await exportOf([named(id), other]));
  expect(refsOf(to)).toEqual([`claude:${id}`, other.ref].sort());
  expect(saidIn(to, `claude:${id}`)).toEqual(TEXTS);
});

test('a name that no import would take stops the export, and is named', async () => {
  const one = (id) => ({ full: true, ref: `claude:${id}` });
  await expect(exportOf([named('a\\b')], one('a\\b'))).rejects.toThrow(
    'No import would take the name "a\\\\b"',
  );
  const side = { files: { [session.file.replace('.jsonl', '/tool-results/a\\b.txt')]: 'output' } };
  await expect(exportOf([session, side], one(session.id))).rejects.toThrow(
    /Cannot export claude:.*tool-results/,
  );
});
