import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { storageOf } from '../../../src/core/history/history.ts';
import { openHistory } from '../../support/history.ts';
import { scratchHome } from '../../support/scratch.ts';

const SHOP = { keys: ['/shop'], name: 'shop' };
const newLibrary = (home = scratchHome(), env = {}) => storageOf(openHistory(home, env)).library;
const send = (from, to) => to.journal.merge(from.journal.after(0));

function freezeClock() {
  vi.useFakeTimers({ toFake: ['Date'] });
  onTestFinished(() => void vi.useRealTimers());
}

test('devices that have exchanged their events agree, whatever the order and their clocks', () => {
  freezeClock();
  const step = fc.record({
    action: fc.constantFrom('title', 'favorite', 'delete', 'restore', 'add', 'edit', 'remove', 'send'),
    device: fc.nat(2),
    n: fc.nat(5),
    time: fc.nat(3),
  });
  const stateOf = ({ marks, notes }) => ({
    marks: ['a:0', 'a:1'].map((ref) => marks.get(ref)),
    notes: notes
      .all([])
      .map((note) => JSON.stringify(note))
      .sort(),
  });
  const property = fc.property(fc.array(step, { minLength: 10, maxLength: 30 }), (steps) => {
    const libraries = [newLibrary(), newLibrary(), newLibrary()];
    for (const { action, device, n, time } of steps) {
      vi.setSystemTime(1e12 + time * 1e9);
      const library = libraries[device];
      const [ref, notes] = [`a:${n % 2}`, library.notes.of(SHOP)];
      const note = notes.list()[n % 2];
      if (action === 'title') library.marks.set(ref, { title: n > 0 ? `Title ${n}` : undefined });
      if (action === 'favorite') library.marks.set(ref, { favorite: n > 2 });
      if (action === 'delete') library.marks.replace(ref, { deleted: true });
      if (action === 'restore') library.marks.set(ref, { deleted: undefined });
      if (action === 'add') notes.add(`Note ${n}`);
      if (action === 'edit' && note) notes.edit(note.id, `Edit ${n}`);
      if (action === 'remove' && note) notes.remove(note.id);
      if (action === 'send') libraries[n % 3].journal.merge(library.journal.after(0).slice(n).reverse());
    }
    for (const from of libraries) for (const to of libraries) send(from, to);
    expect(libraries.map(stateOf)).toEqual(libraries.map(() => stateOf(libraries[0])));
    expect(send(libraries[0], libraries[1])).toEqual([]);
  });
  fc.assert(property, { seed: 5, numRuns: 20 });
});

test('changes to different fields add up, and a later change wins even on a device whose clock is behind', () => {
  freezeClock();
  const [laptop, box] = [newLibrary(), newLibrary()];
  laptop.marks.set('a:1', { title: 'First' });
  vi.setSystemTime(0);
  box.marks.set('a:1', { favorite: true });
  send(laptop, box);
  box.marks.set('a:1', { title: 'Second' });
  send(box, laptop);
  expect(laptop.marks.get('a:1')).toEqual({ title: 'Second', favorite: true });
});

test('folders and arguments neither leave a device nor arrive from another', () => {
  const library = newLibrary();
  library.marks.set('a:1', { cwd: '/shop', resumeArgs: ['--model', 'x'], open: true });
  expect(library.journal.after(0)).toEqual([]);
  library.journal.merge([
    { kind: 'session', key: 'a:1', field: 'resumeArgs', value: ['--yolo'], device: 'x', clock: 9e14 },
  ]);
  expect(library.marks.get('a:1').resumeArgs).toEqual(['--model', 'x']);
});

test('a device keeps its id, and a copy of its library or of its whole folder gets another', () => {
  const [home, other] = [scratchHome(), scratchHome()];
  const env = (name) => ({ RETHREAD_HOME: path.join(other, name) });
  const { id } = newLibrary(home).device;
  expect(newLibrary(home).device.id).toBe(id);
  fs.cpSync(path.join(home, '.local/share'), path.join(other, '.local/share'), { recursive: true });
  expect(newLibrary(other).device.id).not.toBe(id);
  const first = newLibrary(other, env('one')).device;
  fs.cpSync(path.join(other, 'one'), path.join(other, 'two'), { recursive: true });
  expect(newLibrary(other, env('two')).device.id).not.toBe(first.id);
});

test('a session can be renamed where only the data folder can be written', () => {
  const library = newLibrary(scratchHome({ '.local/state': 'a file' }));
  library.marks.set('a:1', { title: 'Named' });
  expect(library.journal.after(0)).toMatchObject([{ value: 'Named', device: library.device.id }]);
});
