import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { planPruning } from '../../../src/core/history/organise/prune.ts';
import { readdSession } from '../../../src/core/history/organise/readd.ts';
import {
  renameMachine,
  retireMachine,
  setUpSync,
  syncStatus,
} from '../../../src/core/transfer/sync/manage.ts';
import { foundIds, SETTINGS } from '../../support/history.ts';
import { filesIn, machine, machines, syncAll } from '../../support/machines.ts';
import { writeFiles } from '../../support/scratch.ts';
import { claudeStore, claudeSubagent } from '../../support/stores/claude.ts';
import { STORE_BUILDERS } from '../../support/stores/every-agent.ts';
import { tracesOf } from '../../support/traces.ts';
import { keptFiles } from '../../support/transfer.ts';

const verbs = ({ requests }, verb) => requests.filter((request) => request.verb === verb);
const packsIn = (store) => filesIn(store).filter((file) => file.includes('/data/'));

test('a session of every agent arrives whole, names its machine, and is unreadable in the store', async () => {
  const all = await machines('laptop', 'box');
  const [laptop, box] = all;
  const stores = Object.values(STORE_BUILDERS).map((build, at) => build(at + 1, [`marmot ${at}`, 'answer']));
  laptop.write(...stores);
  expect(await laptop.sync()).toMatchObject({ sent: stores.length, problems: [] });
  expect(await box.sync()).toMatchObject({ received: stores.length, sent: 0, problems: [] });
  expect(box.refs()).toEqual(laptop.refs());
  for (const ref of box.refs()) expect(keptFiles(box.history, ref)).toEqual(keptFiles(laptop.history, ref));
  expect(new Set(box.history.list().map((session) => session.machine))).toEqual(new Set(['laptop']));
  expect(laptop.history.list()[0].machine).toBeNull();

  box.write(claudeStore(50, ['marmot at home', 'yes']));
  await box.history.refresher.refresh({ rebuild: true });
  expect(foundIds(box.history, 'marmot machine:Laptop', { limit: 100 })).toHaveLength(stores.length);
  for (const filter of ['machine:this', 'machine:box', '-machine:laptop'])
    expect(foundIds(box.history, `marmot ${filter}`)).toHaveLength(1);
  expect(() => box.history.search('machine:desk')).toThrow('Use this, box, laptop');

  const seen = filesIn(all.store).map((file) => file + fs.readFileSync(path.join(all.store, file), 'latin1'));
  for (const object of seen) expect(object).toMatch(/^[\da-z/]+age-encryption.org\/v1\n/);
  expect(seen.join()).not.toMatch(new RegExp(`marmot|claude|laptop|${stores[0].id}|${laptop.key}`));
});

test('an appended message takes two small uploads, a mark one, and nothing new none', async () => {
  const [laptop, box] = await machines('laptop', 'box');
  const texts = Array.from({ length: 400 }, () => crypto.randomUUID().repeat(3));
  laptop.write(claudeStore(1, texts), ...[2, 3, 4].map((n) => claudeStore(n, ['other', 'yes'])));
  await syncAll(laptop, box, laptop);
  const session = claudeStore(1, [...texts, 'one more']);
  laptop.write(session);
  await syncAll(laptop, box);
  expect(verbs(laptop, 'put').map(({ bytes }) => bytes < 1500)).toEqual([true, true]);
  expect(verbs(box, 'get')).toHaveLength(2);
  expect(box.said(session.ref).at(-1)).toBe('one more');

  box.history.marks.set(session.ref, { favorite: true });
  await syncAll(box, laptop);
  expect(verbs(box, 'put')).toHaveLength(1);
  expect(laptop.history.session(session.ref).favorite).toBe(true);
  await laptop.sync();
  expect(laptop.requests.map(({ verb }) => verb)).toEqual(Array(6).fill('list'));
});

test('a file larger than a pack arrives, and an interrupted first sync goes on', async () => {
  const all = await machines('laptop', 'box');
  const [laptop, box] = all;
  const noise = () => Buffer.from(crypto.getRandomValues(new Uint8Array(60_000))).toString('base64');
  const image = () => [{ type: 'image', source: { type: 'base64', media_type: 'image/png', data: noise() } }];
  const large = claudeStore(1, ['large', ...Array.from({ length: 140 }, image)]);
  const newest = claudeStore(2, ['newest', 'yes'], { start: '2026-06-01T10:00:00Z' });
  laptop.write(large, newest);
  await laptop.sync();
  const [first, ...rest] = verbs(laptop, 'put')
    .sort((a, b) => a.bytes - b.bytes)
    .flatMap(({ key }) => (key.includes('/data/') ? key : []));
  const last = path.join(all.store, rest[0]);
  fs.renameSync(last, `${last}~`);
  expect((await box.sync()).problems).toEqual([expect.stringContaining(rest[0])]);
  expect(verbs(box, 'get').find(({ key }) => key.includes('/data/')).key).toBe(first);
  expect(box.refs()).toEqual([newest.ref]);
  expect(syncStatus(box.history).devices[1]).toMatchObject({ name: 'laptop', waiting: { sessions: 1 } });
  fs.renameSync(`${last}~`, last);
  await box.sync();
  expect(verbs(box, 'get')).toHaveLength(1);
  expect(keptFiles(box.history, large.ref)).toEqual(keptFiles(laptop.history, large.ref));
});

test('a deletion reaches every machine and the store, and re-add takes it back', async () => {
  const all = await machines('laptop', 'box');
  const [laptop, box] = all;
  const [doomed, other] = [claudeStore(1, ['wombat', 'yes']), claudeStore(2, ['other', 'yes'])];
  const subagent = claudeSubagent(doomed, 3, ['wombat task', 'done']);
  laptop.write(doomed, other, subagent);
  laptop.history.marks.set(doomed.ref, { title: 'wombat title' });
  laptop.history.marks.set(other.ref, { title: 'stays' });
  await syncAll(laptop, box);
  const before = packsIn(all.store);
  expect(tracesOf('wombat', box.home)).not.toEqual([]);
  await box.remove(doomed.ref);
  await box.sync();
  expect(packsIn(all.store).filter((file) => before.includes(file))).toEqual([]);
  expect(await laptop.sync()).toMatchObject({ deleted: 2, sent: 0 });
  const newcomer = await machine('new', all.store, laptop.key);
  await newcomer.sync();
  for (const { history } of [laptop, box, newcomer]) {
    await history.refresher.refresh({ rebuild: true });
    expect(history.list({ all: true })).toMatchObject([{ title: 'stays' }]);
    expect(tracesOf('wombat', history.places.home)).toEqual([]);
  }

  await readdSession(laptop.history, doomed.ref);
  await syncAll(laptop, box);
  expect(box.refs()).toEqual([doomed.ref, other.ref, subagent.ref]);
});

test.for(['before it is sent', 'after it is sent', 'after the deletion has arrived', 'in a subagent'])(
  'a deletion does not take work done %s, even by a clock that is behind',
  async (when) => {
    const [laptop, box] = await machines('laptop', 'box');
    const session = claudeStore(1, ['one', 'yes']);
    const subagent = claudeSubagent(session, 2, ['task', 'done']);
    laptop.write(session, subagent);
    await syncAll(laptop, box);
    await box.remove(session.ref);
    const longer = claudeStore(1, ['one', 'yes', 'two']);
    longer.rows[2].timestamp = '2020-01-01T00:00:00Z';
    const work = when === 'in a subagent' ? claudeSubagent(session, 2, ['task', 'done', 'two']) : longer;
    if (when === 'after the deletion has arrived') await syncAll(box, laptop);
    laptop.write(work);
    if (when === 'after it is sent') await laptop.sync();
    await syncAll(box, laptop, box);
    for (const one of [laptop, box]) {
      expect(one.refs()).toEqual([session.ref, subagent.ref]);
      expect(one.said(work.ref).at(-1)).toBe('two');
    }
  },
);

test.for([false, true])(
  'a reply that only a chat log has is shown and found elsewhere (sent later: %s)',
  async (isLater) => {
    const [laptop, box] = await machines('laptop', 'box');
    const session = claudeStore(1, ['hello', 'ok']);
    laptop.write(session);
    if (isLater) await syncAll(laptop, box);
    const log = laptop.history.chatLog(session.ref);
    log.append({ type: 'session', version: 1, cwd: '/home/dev/shop', time: '2026-03-02T10:00:00.000Z' });
    for (const [turn, word] of ['wombat', 'marmot'].entries()) {
      const message = { id: `p${turn}`, role: 'user', parts: [{ type: 'text', text: `try ${turn}` }] };
      log.append({ type: 'prompt', message, files: [] });
      log.append({ type: 'chunk', id: `r${turn}`, kind: 'text', text: `half a ${word}` });
      log.append({ type: 'end', outcome: 'failed' });
      await syncAll(laptop, box);
      expect(box.said(session.ref)).toContain(`half a ${word}`);
      expect(box.said(session.ref)).toEqual(laptop.said(session.ref));
      expect(foundIds(box.history, word)).toEqual([session.id]);
    }
  },
);

test('nothing of an excluded folder is sent, even what was kept before', async () => {
  const all = await machines('laptop', 'box');
  const [laptop, box] = all;
  const cwd = path.join(laptop.home, 'client');
  const [secret, plain] = [claudeStore(1, ['wombat', 'yes'], { cwd }), claudeStore(2, ['plain', 'yes'])];
  laptop.write(secret, plain, { files: { 'client/README': '' } });
  await laptop.history.refresher.refresh();
  laptop.history.marks.set(secret.ref, { title: 'wombat title' });
  laptop.history.notes(laptop.history.projects.of(cwd)).add('wombat note');
  writeFiles(laptop.home, { [SETTINGS]: { exclude: ['~/client'] } });
  laptop.history.reloadSettings();
  await syncAll(laptop, box);
  expect(box.refs()).toEqual([plain.ref]);
  for (const word of ['wombat', cwd, secret.id]) expect(tracesOf(word, box.home)).toEqual([]);
});

test('a limit neither counts nor prunes the sessions of another machine', async () => {
  const [laptop, box] = await machines('laptop', 'box');
  laptop.write(...[1, 2].map((n) => claudeStore(n, ['newer', 'yes'], { start: '2026-06-01T10:00:00Z' })));
  box.write(claudeStore(3, ['older', 'yes']), { files: { [SETTINGS]: { session: { maxSessions: 1 } } } });
  box.history.reloadSettings();
  await syncAll(laptop, box);
  await box.history.refresher.refresh();
  expect(box.refs()).toHaveLength(3);
  expect(planPruning(box.history).sessions).toEqual([]);
});

test('a machine whose library is lost gets its sessions back, and mirrors none that it still has', async () => {
  const all = await machines('laptop');
  const [laptop] = all;
  const [expired, present] = [claudeStore(1, ['expired', 'yes']), claudeStore(2, ['present', 'yes'])];
  laptop.write(expired, present);
  await laptop.sync();
  fs.rmSync(path.join(laptop.home, expired.file));
  laptop.history.close();
  for (const file of filesIn(laptop.history.folder))
    if (
      !file.startsWith('originals/') ||
      fs.readFileSync(path.join(laptop.history.folder, file)).includes(expired.id)
    )
      fs.rmSync(path.join(laptop.history.folder, file));
  const again = await machine('laptop', all.store, undefined, {}, laptop.home);
  expect(await again.sync()).toMatchObject({ received: 1 });
  expect(again.history.copies('claude', present.id)).toHaveLength(1);
  expect(again.history.list()).toMatchObject([
    { ref: expired.ref, sourceGone: true, machine: null },
    { ref: present.ref, sourceGone: false },
  ]);
});

test('a machine is renamed and retired from another, and can come back', async () => {
  const all = await machines('laptop', 'box');
  const [laptop, box] = all;
  const session = claudeStore(1, ['one', 'yes']);
  box.write(session);
  await syncAll(box, laptop);
  expect(() => renameMachine(laptop.history, 'box', 'Laptop')).toThrow('Another machine');
  expect(() => renameMachine(laptop.history, 'box', 'two words')).toThrow('letters, digits');
  renameMachine(laptop.history, 'box', 'desk');
  retireMachine(laptop.history, 'desk');
  await laptop.sync();
  await expect(box.sync()).rejects.toThrow('was retired');
  expect(laptop.history.session(session.ref).machine).toBe('desk');
  expect(syncStatus(laptop.history).devices[1]).toMatchObject({
    name: 'desk',
    isRetired: true,
    lastSeen: expect.any(String),
  });
  await setUpSync(box.history, { place: all.store });
  await syncAll(box, laptop);
  expect(syncStatus(laptop.history).devices[1].isRetired).toBe(false);
});
