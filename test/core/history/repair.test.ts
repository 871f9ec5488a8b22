import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { bufferBytes } from '../../../src/core/base/bytes.ts';
import { Database } from '../../../src/core/base/sqlite.ts';
import { storageOf } from '../../../src/core/history/history.ts';
import { markRemoved, removeContent, scrubTraces } from '../../../src/core/ingest/removal/purge.ts';
import { backUp, restoreBackup } from '../../../src/core/library/backups.ts';
import { scanFrames } from '../../../src/core/library/originals/frames.ts';
import { cliIn } from '../../support/cli.ts';
import { historyOf, saidIn, libraryDatabase } from '../../support/history.ts';
import { jsonLines, scratchHome } from '../../support/scratch.ts';
import { claudeStore } from '../../support/stores/claude.ts';

const [gone, present] = [
  claudeStore(1, ['Feed the marmot', 'Fed it.']),
  claudeStore(2, ['Wash the stoat', 'Washed.']),
];

/** One session is renamed, and exists only in the library. */
function keptHome() {
  const home = scratchHome({ ...gone.files, ...present.files });
  const cli = cliIn(home);
  cli.run('rename', gone.ref, 'Zoo work');
  fs.rmSync(path.join(home, gone.file));
  cli.json('refresh');
  const folder = path.join(home, '.local/share/rethread');
  const fileLike = (pattern) =>
    path.join(
      folder,
      fs.readdirSync(folder).find((name) => pattern.test(name))!,
    );
  return { ...cli, folder, fileLike };
}

function overwrite(file, from, length = Infinity) {
  const bytes = fs.readFileSync(file);
  fs.writeFileSync(file, bytes.fill(0x55, from, Math.min(bytes.length, from + length)));
}

test.each([
  ['blocks', 'words'],
  ['blocks', 'postings'],
  ['segments', 'documents'],
  ['passages', 'text'],
  ['skeletons', 'stubs'],
  ['pairs', 'bits'],
])('doctor --verify finds and mends one wrong byte in %s.%s', (table, column) => {
  const { run, json, fileLike } = keptHome();
  expect(run('doctor', '--verify').stderr).not.toContain('was damaged');
  const db = new Database(fileLike(/^index.*\.db$/));
  const { id, value } = db.get(
    `SELECT rowid AS id, ${column} AS value FROM ${table} WHERE ${column} NOTNULL`,
  );
  db.run(
    `UPDATE ${table} SET ${column} = ? WHERE rowid = ?`,
    Uint8Array.of(...value.slice(0, -1), ~value.at(-1)),
    id,
  );
  db.close();
  expect(run('doctor', '--verify')).toMatchObject({
    status: 0,
    stderr: expect.stringContaining('was damaged'),
  });
  expect(json('search', 'marmot').sessions).toMatchObject([{ ref: gone.ref }]);
});

test.each([
  ['index', 0],
  ['index', 8192],
  ['library', 0],
  ['library', 4096],
])('a damaged %s (from byte %i) is mended by the next command, with nothing lost', (name, from) => {
  const { run, fileLike } = keptHome();
  overwrite(fileLike(new RegExp(`^${name}.*\\.db$`)), from);
  const { status, stdout, stderr } = run('search', '--json', 'marmot');
  expect({ status, stderr }).toEqual({
    status: 0,
    stderr: expect.stringMatching(new RegExp(`${name}.* was damaged`)),
  });
  expect(JSON.parse(stdout).sessions).toMatchObject([{ title: 'Zoo work', sourceGone: true }]);
});

test('a damaged library is set aside as it was, and an emptied one comes back from its backup', () => {
  const { run, json, folder, fileLike } = keptHome();
  fs.writeFileSync(fileLike(/^library\.db$/), 'not a database, but maybe precious');
  json('list');
  const [aside] = fs.readdirSync(path.join(folder, 'damaged'));
  expect(fs.readFileSync(path.join(folder, 'damaged', aside, 'library.db'), 'utf8')).toContain('precious');
  fs.truncateSync(fileLike(/^library\.db$/));
  expect(run('list').stderr).toMatch(/was missing or empty.*back as of/);
  expect(json('show', gone.ref).session.title).toBe('Zoo work');
});

/** Changes a key in the marks' index alone, which leaves every page well formed. */
function partFromItsIndex(file, ref) {
  const db = new Database(file);
  db.exec('PRAGMA wal_checkpoint(TRUNCATE)');
  const page = db.value<number>(
    "SELECT rootpage FROM sqlite_schema WHERE name = 'sqlite_autoindex_marks_1'",
  )!;
  const size = db.value<number>('PRAGMA page_size')!;
  db.close();
  overwrite(file, fs.readFileSync(file).indexOf(ref, (page - 1) * size) + ref.length - 1, 1);
}

test('doctor --verify finds an index that disagrees with its table, and passes over a backup that has one', () => {
  const { run, json, folder, fileLike } = keptHome();
  const [backup] = fs
    .readdirSync(path.join(folder, 'backups'))
    .map((name) => path.join(folder, 'backups', name))
    .sort((a, b) => fs.statSync(b).mtimeMs - fs.statSync(a).mtimeMs);
  const newer = path.join(folder, 'backups/newer.db');
  fs.copyFileSync(backup, newer);
  for (const file of [fileLike(/^library\.db$/), newer]) partFromItsIndex(file, gone.ref);
  expect(run('doctor', '--verify').stderr).toContain('The library database was damaged');
  expect(json('show', gone.ref).session.title).toBe('Zoo work');
  const db = new Database(fileLike(/^library\.db$/));
  expect(db.value('PRAGMA integrity_check')).toBe('ok');
  db.close();
});

test('a library with such an index replaces no backup', () => {
  const { folder, fileLike } = keptHome();
  const file = fileLike(/^library\.db$/);
  partFromItsIndex(file, gone.ref);
  const db = new Database(file);
  expect(() => backUp(db, 'next')).toThrow(expect.objectContaining({ damagedFile: file }));
  db.close();
  expect(fs.existsSync(path.join(folder, 'backups/next.db'))).toBe(false);
});

test('deleting a session leaves the newest backup the newest', async () => {
  const { history } = await historyOf([gone, present]);
  const [db, { folder }] = [libraryDatabase(history), history];
  const takenAt = { 'recent-a': new Date('2026-03-02'), 'recent-b': new Date('2026-03-01') };
  for (const [name, time] of Object.entries(takenAt)) {
    backUp(db, name);
    fs.utimesSync(path.join(folder, `backups/${name}.db`), time, time);
  }
  markRemoved(storageOf(history), [{ ref: gone.ref, root: gone.ref, sources: [] }], 'deleted');
  removeContent(storageOf(history));
  scrubTraces(storageOf(history));
  history.close();
  db.close();
  expect(restoreBackup(db.file)).toEqual(takenAt['recent-a']);
});

test('a library from a newer version is refused untouched', () => {
  const { run, fileLike } = keptHome();
  const file = fileLike(/^library\.db$/);
  const db = new Database(file);
  db.exec('PRAGMA user_version = 999; PRAGMA wal_checkpoint(TRUNCATE)');
  db.close();
  const before = fs.readFileSync(file);
  expect(run('list')).toMatchObject({ status: 1, stderr: expect.stringContaining('newer Rethread') });
  expect(fs.readFileSync(file).equals(before)).toBe(true);
});

test('doctor --verify copies a damaged original again, or reports it lost', () => {
  const { run, json, folder } = keptHome();
  expect(json('doctor', '--verify').verified).toEqual({ checked: 2, damaged: [] });
  for (const name of fs.readdirSync(path.join(folder, 'originals/claude'))) {
    const file = path.join(folder, 'originals/claude', name);
    overwrite(file, fs.readFileSync(file).indexOf('RTHB') + 30, 4);
  }
  const { status, stdout } = run('doctor', '--verify', '--json');
  const outcomes = Object.fromEntries(
    JSON.parse(stdout).verified.damaged.map(({ ref, outcome }) => [ref, outcome]),
  );
  expect({ status, outcomes }).toEqual({
    status: 1,
    outcomes: { [gone.ref]: 'lost', [present.ref]: 'copied again' },
  });
});

/** A session of several blocks that only the library has, with one frame of this kind spoilt. */
function spoiltOriginal(kind, nth) {
  const store = claudeStore(
    1,
    Array.from({ length: 40 }, (_, at) => `turn${at}x ${'word '.repeat(5000)}`),
  );
  const home = scratchHome(store.files);
  const cli = cliIn(home);
  cli.json('refresh');
  fs.rmSync(path.join(home, store.file));
  cli.json('refresh');
  const folder = path.join(home, '.local/share/rethread/originals/claude');
  const file = path.join(folder, fs.readdirSync(folder)[0]);
  const { frames } = scanFrames(bufferBytes(fs.readFileSync(file)));
  overwrite(file, frames.filter((frame) => frame.kind === kind)[nth].at + 20, 4);
  return { ...cli, ref: store.ref };
}

test.each([
  ['doctor', '--verify'],
  ['refresh', '--rebuild'],
])('after %s %s, a damaged block costs only its own messages', (...command) => {
  const { run, json, ref } = spoiltOriginal('B', 1);
  expect(run('show', ref).stderr).toContain('doctor --verify');
  run(...command);
  const { status, stdout, stderr } = run('show', ref);
  expect({ status, stderr }).toEqual({ status: 0, stderr: expect.stringContaining('could not be read') });
  const turns = new Set(stdout.match(/turn\d+x/g));
  expect([turns.size, turns.has('turn1x'), turns.has('turn39x')]).toEqual([30, true, true]);
  expect(json('search', 'turn39x').sessions).toMatchObject([{ ref }]);
  expect(run('export', ref, '--full')).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('damaged'),
  });
  expect(run('doctor', '--verify').status).toBe(1);
});

test('a damaged header costs no message in a rebuild', () => {
  const { json, ref } = spoiltOriginal('H', 0);
  json('refresh', '--rebuild');
  expect(json('show', ref).messages).toHaveLength(40);
});

test('hundreds of appends leave one whole revision, and few segments', async () => {
  const store = claudeStore(
    1,
    Array.from({ length: 120 }, (_, at) => `turn${at}x of many`),
  );
  const { history, home } = await historyOf([], { [store.file]: '' });
  for (const row of store.rows) {
    fs.appendFileSync(path.join(home, store.file), jsonLines([row]));
    await history.refresher.catchUp();
  }
  fs.rmSync(path.join(home, store.file));
  await history.refresher.catchUp();
  expect(saidIn(history, store.ref)).toHaveLength(120);
  expect(history.transcript(store.ref).revisions()).toHaveLength(1);
  expect(history.search('"turn7x of many"').sessions).toHaveLength(1);
  expect(storageOf(history).index.segments.all().length).toBeLessThan(12);
});
