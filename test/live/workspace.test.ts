import fc from 'fast-check';
import { expect, test } from 'vitest';
import { arrange, SIDES } from '../../src/live/workspace/layout.ts';
import { applyOperation, layoutOf, shownTabs } from '../../src/live/workspace/model.ts';
import { Workspaces } from '../../src/live/workspace/workspaces.ts';
import { openHistory } from '../support/history.ts';
import { scratchHome } from '../support/scratch.ts';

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
  const history = openHistory(scratchHome());
  const workspaces = new Workspaces(history);
  const { id } = workspaces.open('/shop', { kind: 'chat', title: 'Cart', state: { a: 1, b: 2 } }).tab;
  workspaces.update(id, { draft: 'hello', state: { b: null } });
  workspaces.update(id, { title: null, draft: undefined, state: { c: 3 } });
  expect(new Workspaces(history).get('/shop').tabs).toEqual([
    { id, kind: 'chat', draft: 'hello', state: { a: 1, c: 3 } },
  ]);
});

test('a session is open in one tab only, of whichever worktree', () => {
  const workspaces = new Workspaces(openHistory(scratchHome()));
  const first = workspaces.open('/shop', { kind: 'chat', ref: 'claude:1' });
  workspaces.open('/shop', { kind: 'chat' });
  expect(workspaces.open('/blog', { kind: 'chat', ref: 'claude:1' })).toEqual(first);
  expect(workspaces.get('/shop').activeTab).toBe(first.tab.id);
});

test('a running tab closes only with consent, and what runs in it is ended first', async () => {
  const workspaces = new Workspaces(openHistory(scratchHome()));
  const { id } = workspaces.open('/shop', { kind: 'chat' }).tab;
  const released: string[] = [];
  workspaces.onRelease((tab) => void released.push(tab.id));
  workspaces.setActivity(id, 'waiting');
  await expect(workspaces.close(id)).rejects.toThrow('still running');
  expect(released).toEqual([]);
  await workspaces.close(id, { stop: true });
  expect([released, workspaces.tabs(), workspaces.isBusy]).toEqual([[id], [], false]);
});

test('however tabs are split, closed and reopened, the panes fill the screen with open tabs, the active one among them', () => {
  const ids = ['a', 'b', 'c', 'd'];
  const id = fc.constantFrom(...ids);
  const operation = fc.oneof(
    fc.record({ type: fc.constantFrom('activate', 'close', 'unsplit', 'reopen'), id }),
    fc.record({ type: fc.constant('split'), id, beside: id, side: fc.constantFrom(...SIDES) }),
    fc.record({ type: fc.constant('resize'), id, ratio: fc.double({ min: -1, max: 2, noNaN: true }) }),
  );
  const start = { worktree: '/shop', tabs: ids.map((one) => ({ id: one, kind: 'shell' })), activeTab: 'a' };
  fc.assert(
    fc.property(fc.array(operation, { maxLength: 30, size: 'max' }), (operations) => {
      const workspace = operations.reduce(applyOperation, start);
      const [open, shown] = [workspace.tabs.map((tab) => tab.id), shownTabs(workspace)];
      expect([...open, ...(workspace.closed ?? []).map(({ tab }) => tab.id)].sort()).toEqual(ids);
      expect(shown.toSorted()).toEqual(open.filter((one) => shown.includes(one)).sort());
      if (open.length === 0) return;
      expect(shown).toContain(workspace.activeTab);
      const sizes = arrange(layoutOf(workspace)).areas.map(([, { width, height }]) => width * height);
      expect(Math.min(...sizes)).toBeGreaterThan(0);
      expect(sizes.reduce((sum, size) => sum + size)).toBeCloseTo(1);
    }),
    { seed: 1, numRuns: 300 },
  );
});

test('retention spares the session that a tab fell back from, until the last tab that names it closes', async () => {
  const history = openHistory(scratchHome());
  const { marks } = history;
  const workspaces = new Workspaces(history);
  const tabs = [
    workspaces.open('/shop', { kind: 'terminal', formerRef: 'claude:1' }),
    workspaces.open('/blog', { kind: 'chat', ref: 'claude:1' }),
  ];
  await workspaces.close(tabs[1].tab.id);
  expect(marks.get('claude:1').open).toBe(true);
  await workspaces.close(tabs[0].tab.id);
  expect(marks.get('claude:1').open).toBeUndefined();
});
