import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { INDEX_VERSION } from '../../src/core/index/schema.ts';
import { cliIn } from '../support/cli.ts';
import { libraryDatabase } from '../support/history.ts';
import { makeRepository, WITH_GIT } from '../support/repository.ts';
import { scratchFolder, writeFiles } from '../support/scratch.ts';
import { eventsOf, serverIn } from '../support/server.ts';
import { finderIn, pickerIn, rethread } from './support/apps.ts';
import { keptHome, wordsOf, workSession } from './support/sessions.ts';
import { inHistory, libraryIn, settledState } from './support/state.ts';
import { report, sample, sized } from './support/trial.ts';

const FILES = { index: `index-${INDEX_VERSION}.db`, library: 'library.db' };
const LISTING = { query: '', shelf: 'recent', limit: 10 };
const OTHER = workSession(2);

// In a process of its own, so that no lock of this one is dropped. A checkpoint first, or the WAL would hide the damage.
const SPOIL = `const [file, from, length] = process.argv.slice(1);
const db = new (require('@photostructure/sqlite').DatabaseSync)(file, { timeout: 30000 });
db.exec('PRAGMA user_version = ' + db.prepare('PRAGMA user_version').get().user_version + '; PRAGMA wal_checkpoint(TRUNCATE)');
const bytes = require('fs').readFileSync(file);
const start = from % bytes.length;
require('fs').writeFileSync(file, bytes.fill(0x55, start, Math.min(bytes.length, start + Number(length))), { flag: 'r+' });
process.exit();`;

const spoil = (home, name, from = 4096, length = Infinity) =>
  execFileSync(process.execPath, [
    '-e',
    SPOIL,
    path.join(libraryIn(home), FILES[name]),
    `${from}`,
    `${length}`,
  ]);

const titlesIn = (events) => events.at(-1)?.rows.map(({ title }) => title);

describe.each(Object.keys(FILES))('a damaged %s', (name) => {
  test('is repaired by a server that starts, and by one that runs', async () => {
    const { home } = keptHome([OTHER]);
    spoil(home, name, 0);
    const client = await serverIn(home).connect();
    const events = eventsOf(client, 'history.watch', LISTING);
    await expect.poll(() => titlesIn(events)).toContain('Only here');
    spoil(home, name);
    writeFiles(home, workSession(3).files);
    await expect
      .poll(() => titlesIn(events))
      .toEqual(expect.arrayContaining(['Only here', 'said3x in turn 0']));
    await client.call('session.mark', { ref: OTHER.ref, title: 'Renamed after' });
    expect(cliIn(home).json('show', OTHER.ref).session.title).toBe('Renamed after');
  });

  test('is repaired by a thread server that starts, and by one that runs', async () => {
    const { home } = keptHome([OTHER]);
    spoil(home, name, 0);
    const find = await finderIn(home);
    const found = { isError: false, text: expect.stringContaining('Only here') };
    expect(await find('ran1x')).toEqual(found);
    spoil(home, name);
    expect(await find('ran1x')).toEqual(found);
  });

  test('is repaired under an open picker', async () => {
    const { home } = keptHome([OTHER]);
    const picker = pickerIn(home);
    await picker.waitFor((screen) => screen.includes('Only here') && !screen.includes('indexing'));
    spoil(home, name);
    writeFiles(home, workSession(3).files);
    await picker.waitFor((screen) => screen.includes('said3x') && screen.includes('Only here'));
  });

  test('is repaired once, when many commands find it together', async () => {
    const { home, only, cli } = keptHome([OTHER]);
    spoil(home, name);
    const marks = [['rename', OTHER.ref, 'Renamed'], ['favorite', only.ref], ['list'], ['refresh']];
    await Promise.all(marks.map((args) => rethread(home, ...args)));
    expect((await settledState(home)).sessions).toMatchObject({
      [only.ref]: { favorite: true },
      [OTHER.ref]: { title: 'Renamed' },
    });
    expect(cli.json('doctor').setAside).toHaveLength(name === 'library' ? 1 : 0);
    expect(await inHistory(home, (history) => libraryDatabase(history).value('PRAGMA journal_mode'))).toBe(
      'wal',
    );
  });

  test('at any place costs nothing after doctor --verify', async () => {
    const places = sample(fc.tuple(fc.nat(), fc.constantFrom(512, 4096, 20_000)), sized(1, 15));
    let found = 0;
    for (const [from, length] of places) {
      const { home, cli } = keptHome([OTHER]);
      const before = await settledState(home, wordsOf(2));
      spoil(home, name, from * 512, length);
      const { status, stderr } = cli.run('doctor', '--verify');
      expect({ status, from, length }, stderr).toMatchObject({ status: 0 });
      found += Number(stderr.includes('was damaged'));
      expect(await settledState(home, wordsOf(2)), `${from} ${length}`).toEqual(before);
    }
    report(`damage in the ${name}`, { places: places.length, repairs: found });
  });
});

test("a repository's damaged index is built anew", () => {
  const home = scratchFolder();
  const cli = cliIn(
    home,
    WITH_GIT,
    makeRepository(path.join(home, 'shop'), { 'cart.ts': 'export function total() {}' }),
  );
  const folder = path.join(home, '.cache/rethread/indexes');
  cli.json('index');
  for (const name of fs.readdirSync(folder)) fs.writeFileSync(path.join(folder, name), 'U'.repeat(8192));
  expect(cli.run('repo').stdout).toContain('total');
});
