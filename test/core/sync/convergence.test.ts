// Each device has its own copy of the store, and files pass between them late and in any order, as with Dropbox.
import fs from 'node:fs';
import path from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { createRandom } from '../../../bench/corpus/random.ts';
import { withoutSuffix } from '../../../src/core/session/refs.ts';
import { filesIn, machine } from '../../support/machines.ts';
import { scratchFolder, writeFiles } from '../../support/scratch.ts';
import { claudeStore } from '../../support/stores/claude.ts';

const SEEDS = process.env.RETHREAD_SYNC_SEEDS?.split(',').map(Number) ?? [1, 2, 19];
const STEPS = 70;
const DAY = 86_400_000;
const SKEWS = [0, -400 * DAY, 3 * DAY];

afterEach(() => vi.restoreAllMocks());

/** Carries additions and removals between copies of a folder. */
function folderService(folders, chance) {
  const known = folders.map(() => new Set());
  const [contents, removed] = [new Map(), new Set()];
  return (at, share) => {
    const present = new Set(filesIn(folders[at]));
    for (const file of known[at]) if (!present.has(file)) removed.add(file);
    for (const file of present) contents.set(file, fs.readFileSync(path.join(folders[at], file)));
    for (const [file, content] of contents) {
      if (!chance(share)) continue;
      if (removed.has(file)) fs.rmSync(path.join(folders[at], file), { force: true });
      else if (!present.has(file)) writeFiles(folders[at], { [file]: content });
    }
    known[at] = new Set(filesIn(folders[at]));
  };
}

const viewOf = ({ history, said }) => ({
  sessions: history
    .list({ all: true })
    .map(({ ref, title, favorite, archived }) => ({ ref, title, favorite, archived, said: said(ref) }))
    .sort((a, b) => a.ref.localeCompare(b.ref)),
  notes: notesOf(history)
    .list()
    .map(({ text }) => text)
    .sort(),
});

const notesOf = (history) => history.notes(history.projects.of(path.join(history.places.home, 'shop')));

test.for(SEEDS)(
  'three devices end equal with nothing lost, whatever the order and their clocks: seed %i',
  { timeout: 300_000 },
  async (seed) => {
    const random = createRandom(seed);
    const { pick, chance } = random;
    const realNow = Date.now;
    let skew = 0;
    vi.spyOn(Date, 'now').mockImplementation(() => realNow() + skew);
    const folders = SKEWS.map(() => path.join(scratchFolder(), 'store'));
    const devices = [];
    for (const [at, folder] of folders.entries())
      devices.push({
        ...(await machine(`m${at}`, folder, devices[0]?.key, { 'shop/README': '' })),
        at,
        held: new Map(),
      });
    const exchange = folderService(folders, chance);

    /** Every prompt, and those that some deletion had seen. */
    const [typed, seenByDeletion] = [new Set(), new Set()];
    const [notes, touchedNotes] = [new Set(), new Set()];
    let count = 0;
    const hold = (device, n, texts) => {
      const store = claudeStore(n, texts);
      for (const [at, row] of store.rows.entries()) {
        row.uuid = `${n}-${texts[at]}`;
        row.parentUuid = at > 0 ? `${n}-${texts[at - 1]}` : null;
      }
      device.held.set(n, texts);
      device.write(store);
    };
    const turn = () => {
      typed.add(`ask${++count}`);
      return [`ask${count}`, `reply${count}`];
    };
    const anyRef = (device) => pick(device.refs());
    const numberOf = (ref) => Number.parseInt(withoutSuffix(ref).slice(-12), 10);
    const carryOn = (device) => {
      const ref = anyRef(device);
      if (!ref) return;
      // The agent goes on from its own file, even one that is behind. Without one, the session is put back first.
      const n = numberOf(ref);
      hold(device, n, [...(device.held.get(n) ?? device.said(ref)), ...turn()]);
    };
    const syncOnce = async (device) => {
      if (chance(0.7)) exchange(device.at, pick([1, 1, 0.5]));
      await device.sync();
      if (chance(0.7)) exchange(device.at, 0);
    };
    const mark = (marks) => (device) => anyRef(device) && device.history.marks.set(anyRef(device), marks());
    const actions = [
      ...Array(7).fill(syncOnce),
      ...Array(4).fill(carryOn),
      ...Array(2).fill((device) => hold(device, count + 1, turn())),
      mark(() => ({ title: `title ${++count}` })),
      mark(() => ({ favorite: chance(0.7), archived: chance(0.3) })),
      async (device) => {
        const ref = anyRef(device);
        if (!ref) return;
        for (const text of device.said(ref)) seenByDeletion.add(text);
        await device.remove(ref);
      },
      (device) => {
        const own = notesOf(device.history);
        const old = chance(0.4) && pick(own.list());
        if (old) touchedNotes.add(own.remove(old.id).text);
        else notes.add(own.add(`note ${++count}`).text);
      },
    ];
    for (let step = 0; step < STEPS; step++) {
      const device = pick(devices);
      skew = SKEWS[device.at];
      await pick(actions)(device);
      await device.history.refresher.refresh();
    }

    const everyFile = () => folders.flatMap(filesIn).join();
    for (let round = 0, before = ''; before !== everyFile(); round++) {
      expect(round, 'rounds until no device has more to say').toBeLessThan(8);
      before = everyFile();
      for (const device of devices) {
        skew = SKEWS[device.at];
        for (const { at } of [...devices, device]) exchange(at, 1);
        expect((await device.sync()).problems).toEqual([]);
      }
    }

    skew = 0;
    const newcomer = await machine('new', folders[2], devices[0].key, { 'shop/README': '' });
    expect((await newcomer.sync()).problems).toEqual([]);
    const [first, ...others] = [...devices, newcomer].map(viewOf);
    for (const view of others) expect(view).toEqual(first);
    const shown = new Set(first.sessions.flatMap(({ said }) => said));
    expect([...typed].filter((text) => !shown.has(text) && !seenByDeletion.has(text))).toEqual([]);
    expect(first.notes).toEqual([...notes].filter((text) => !touchedNotes.has(text)).sort());
  },
);
