import fs from 'node:fs';
import path from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { pack, unpack } from '../../../src/core/base/bytes.ts';
import { restorable } from '../../../src/core/history/agent-files.ts';
import { storageOf } from '../../../src/core/history/history.ts';
import { encodeFrame } from '../../../src/core/library/originals/frames.ts';
import { newKey } from '../../../src/core/transfer/sync/key.ts';
import { setUpSync } from '../../../src/core/transfer/sync/manage.ts';
import { openHistory } from '../../support/history.ts';
import { filesIn, machine, machines, syncAll } from '../../support/machines.ts';
import { scratchFolder, scratchHome } from '../../support/scratch.ts';
import { claudeStore } from '../../support/stores/claude.ts';

afterEach(() => vi.restoreAllMocks());

const [first, second] = [1, 2].map((n) => claudeStore(n, [`question ${n}`, 'yes']));

const DAMAGE = {
  changed: (file) =>
    fs.writeFileSync(
      file,
      fs.readFileSync(file).map((byte, at) => (at === 250 ? ~byte : byte)),
    ),
  cut: (file) => fs.truncateSync(file, fs.statSync(file).size - 10),
  replayed: (file, earlier) => fs.copyFileSync(earlier, file),
  missing: (file) => fs.rmSync(file),
};

test.for(Object.keys(DAMAGE).flatMap((how) => ['data', 'log'].map((kind) => [how, kind])))(
  'a %s %s object is named and changes nothing, and its writer sends it again',
  async ([how, kind]) => {
    const all = await machines('laptop', 'box');
    const [laptop, box] = all;
    const sent = async (store) => {
      laptop.write(store);
      await laptop.sync();
      return laptop.requests.find(({ verb, key }) => verb === 'put' && key.includes(`/${kind}/`)).key;
    };
    const earlier = await sent(first);
    await box.sync();
    const key = await sent(second);
    laptop.history.marks.set(second.ref, { favorite: true });
    await laptop.sync();
    DAMAGE[how](path.join(all.store, key), path.join(all.store, earlier));
    expect((await box.sync()).problems).toEqual([expect.stringContaining(key)]);
    expect(box.refs()).toEqual([first.ref]);

    // In a folder, a missing object is first waited for.
    vi.spyOn(Date, 'now').mockReturnValue(Date.now() + 3_600_000);
    await syncAll(box, laptop);
    for (const one of [box, await machine('new', all.store, box.key)]) {
      expect((await one.sync()).problems).toEqual([]);
      expect(one.history.session(second.ref).favorite).toBe(true);
    }
  },
);

test('an emptied store deletes nothing, and is filled again, even with the sessions of a machine that is gone', async () => {
  const all = await machines('laptop', 'box', 'gone');
  const [laptop, box, gone] = all;
  laptop.write(first);
  gone.write(second);
  gone.history.marks.set(second.ref, { title: 'Kept title' });
  await syncAll(gone, laptop, box);
  fs.rmSync(all.store, { recursive: true });
  expect(await laptop.sync()).toMatchObject({
    notices: [expect.stringContaining('emptied')],
    problems: [],
    sent: 2,
  });
  expect(await box.sync()).toMatchObject({ problems: [], sent: 0 });
  expect(await laptop.sync()).toMatchObject({ notices: [], sent: 0 });
  const newcomer = await machine('new', all.store, box.key);
  expect((await newcomer.sync()).problems).toEqual([]);
  for (const one of [laptop, box, newcomer]) {
    expect(one.refs()).toEqual([first.ref, second.ref]);
    expect(one.history.session(second.ref)).toMatchObject({ title: 'Kept title', machine: 'gone' });
  }
});

test('an older copy of the store is named, takes nothing back, and is brought up to date', async () => {
  const all = await machines('laptop');
  const [laptop] = all;
  laptop.write(first);
  await laptop.sync();
  const old = filesIn(all.store);
  laptop.write(second);
  await laptop.sync();
  for (const file of filesIn(all.store)) if (!old.includes(file)) fs.rmSync(path.join(all.store, file));
  expect(await laptop.sync()).toMatchObject({
    sent: 1,
    problems: [expect.stringContaining('an older copy')],
  });
  const newcomer = await machine('new', all.store, laptop.key);
  expect((await newcomer.sync()).problems).toEqual([]);
  expect(newcomer.refs()).toEqual([first.ref, second.ref]);
});

test('a home that is restored with its older folder writes over nothing that was sent since', async () => {
  const all = await machines('laptop', 'box');
  const [laptop, box] = all;
  const copy = (from, to) => fs.cpSync(from, to, { recursive: true, force: false, preserveTimestamps: true });
  const [home, older, newer] = [scratchFolder(), scratchFolder(), scratchFolder()];
  laptop.write(claudeStore(1, ['one', 'yes']));
  await syncAll(laptop, box);
  copy(laptop.home, home);
  copy(all.store, older);
  laptop.write(claudeStore(1, ['one', 'yes', 'before']), claudeStore(2, ['two', 'yes']));
  await syncAll(laptop, box);
  laptop.history.close();
  copy(all.store, newer);
  for (const folder of [laptop.home, all.store]) fs.rmSync(folder, { recursive: true });
  copy(home, laptop.home);
  copy(older, all.store);

  const restored = await machine(undefined, all.store, undefined, {}, laptop.home);
  restored.write(claudeStore(1, ['one', 'yes', 'after']));
  await restored.sync();
  copy(newer, all.store);
  for (const one of [box, restored, box]) expect((await one.sync()).problems).toEqual([]);
  expect(restored.refs()).toEqual(box.refs());
  for (const { refs, said } of [restored, box])
    expect(refs().flatMap(said)).toEqual(expect.arrayContaining(['before', 'after', 'two']));
});

test('a folder that was set up twice says how to mend it', async () => {
  const [[laptop], [box]] = [await machines('laptop'), await machines('box')];
  laptop.write(claudeStore(1, ['one', 'yes']));
  box.write(claudeStore(2, ['two', 'yes']));
  await syncAll(laptop, box);
  fs.cpSync(box.place, laptop.place, { recursive: true });
  expect((await laptop.sync()).problems[0]).toContain('set up twice');
  await setUpSync(box.history, { place: laptop.place, key: laptop.key });
  fs.rmSync(laptop.place, { recursive: true });
  for (const one of [laptop, box, laptop]) expect((await one.sync()).problems).toEqual([]);
  expect([laptop.refs().length, box.refs().length]).toEqual([2, 2]);
});

test('a wrong, mistyped or absent key is named, and changes nothing', async () => {
  const all = await machines('laptop');
  const [{ key, sync }] = all;
  await sync();
  const history = openHistory(scratchHome());
  const setUp = (given?) => setUpSync(history, { place: all.store, key: given });
  const before = filesIn(all.store);
  expect(await setUp()).toMatchObject({ needsKey: true });
  await expect(setUp(await newKey())).rejects.toThrow('Wrong key');
  await expect(setUp(key.slice(0, -1) + (key.endsWith('Q') ? 'P' : 'Q'))).rejects.toThrow(
    /^The sync key has a wrong character/,
  );
  await expect(setUpSync(history, { place: key })).rejects.toThrow(/^That is the sync key/);
  expect(filesIn(all.store)).toEqual(before);
  fs.rmSync(path.join(all.store, 'keys'), { recursive: true });
  await expect(setUp(await newKey())).rejects.toThrow('Wrong key');
  expect(await setUp(`\uFEFF# mine\r\n${key.toLowerCase().replace(/.{30}/, '$& ')}\r\n`)).toMatchObject({
    needsKey: false,
  });
});

/** Has a machine send its session with one more commit, made from the last one. */
async function sendWithCommit(change) {
  const [laptop, box] = await machines('laptop', 'box');
  laptop.write(first);
  await laptop.history.refresher.refresh();
  const { library } = storageOf(laptop.history);
  const [kept] = library.allKept().values();
  const file = library.originalsFile(kept);
  const bytes = fs.readFileSync(file);
  const commit = unpack(bytes.subarray(bytes.lastIndexOf('RTHC') + 16));
  change(commit, bytes.length);
  fs.appendFileSync(file, Buffer.concat(encodeFrame('C', pack(commit))));
  await library.recordKept([{ ...kept, size: fs.statSync(file).size }]);
  await laptop.sync();
  return { box, problems: (await box.sync()).problems };
}

test.for([
  ['a log outside the store', (commit) => (commit.logs[0].path = '../../.bashrc')],
  ['a commit that builds on itself', (commit, at) => (commit.previous = at)],
  ['a folder that is no text', (commit) => (commit.facts.cwd = 7)],
])('originals with %s are refused', async ([, change]) => {
  const { box, problems } = await sendWithCommit(change);
  expect(problems).toEqual([expect.stringContaining('is not valid')]);
  expect(box.refs()).toEqual([]);
});

test('a file that is not the session’s own is never put back', async () => {
  const paths = ['settings.json', '../outside', 'tasks/another/1.json', `tasks/${first.id}/1.json`];
  const { box } = await sendWithCommit(({ changes }) =>
    changes.push(...paths.map((file) => ({ ...changes[0], name: file, path: file }))),
  );
  const { sideFiles } = restorable(box.history, box.history.locate(first.ref).source);
  expect(sideFiles.map((file) => file.path)).toEqual(paths.slice(-1));
});
