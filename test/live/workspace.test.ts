import fc from 'fast-check';
import { expect, test } from 'vitest';
import { applyOperation } from '../../src/live/workspace/model.ts';
import { Workspaces } from '../../src/live/workspace/workspaces.ts';
import { openHistory } from '../support/history.ts';
import { scratchHome } from '../support/scratch.ts';

const openLibrary = () => openHistory(scratchHome()).storage.library;

test('whatever two windows do, no other tab is lost and the active tab is one of them', () => {
  const ids = ['a', 'b', 'c', 'd'];
  const id = fc.constantFrom(...ids, 'unknown');
  const operation = fc.oneof(
    fc.record({ type: fc.constantFrom('activate', 'close'), id }),
    fc.record({ type: fc.constant('move'), id, before: fc.option(id) }),
    fc.record({ type: fc.constant('update'), id, changes: fc.record({ draft: fc.option(fc.string()) }) }),
  );
  const start = { worktree: '/shop', tabs: ids.map((one) => ({ id: one, kind: 'chat' })), activeTab: 'a' };
  fc.assert(
    fc.property(fc.array(operation), (operations) => {
      const { tabs, activeTab } = operations.reduce(applyOperation, start);
      const left = ids.filter((one) => !operations.some((done) => done.type === 'close' && done.id === one));
      expect(tabs.map((tab) => tab.id).sort()).toEqual(left);
      expect(left.length > 0 ? left : [null]).toContain(activeTab);
    }),
    { seed: 1 },
  );
});

test('changes to different fields of a tab add up, and are there after a restart', () => {
  const { db } = openLibrary();
  const workspaces = new Workspaces(db);
  const { id } = workspaces.open('/shop', { kind: 'chat', title: 'Cart', state: { a: 1, b: 2 } }).tab;
  workspaces.update(id, { draft: 'hello', state: { b: null } });
  workspaces.update(id, { title: null, draft: undefined, state: { c: 3 } });
  expect(new Workspaces(db).get('/shop').tabs).toEqual([
    { id, kind: 'chat', draft: 'hello', state: { a: 1, c: 3 } },
  ]);
});

test('a session is open in one tab only, of whichever worktree', () => {
  const workspaces = new Workspaces(openLibrary().db);
  const first = workspaces.open('/shop', { kind: 'chat', ref: 'claude:1' });
  workspaces.open('/shop', { kind: 'chat' });
  expect(workspaces.open('/blog', { kind: 'chat', ref: 'claude:1' })).toEqual(first);
  expect(workspaces.get('/shop').activeTab).toBe(first.tab.id);
});

test('a running tab closes only with consent, and what runs in it is ended first', async () => {
  const workspaces = new Workspaces(openLibrary().db);
  const { id } = workspaces.open('/shop', { kind: 'chat' }).tab;
  const released: string[] = [];
  workspaces.onRelease((tab) => void released.push(tab.id));
  workspaces.setActivity(id, 'waiting');
  await expect(workspaces.close(id)).rejects.toThrow('still running');
  expect(released).toEqual([]);
  await workspaces.close(id, { stop: true });
  expect([released, workspaces.tabs(), workspaces.isBusy]).toEqual([[id], [], false]);
});
