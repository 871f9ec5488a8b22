import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
// Each folder in test/fixtures is a library as a release wrote it. Add one for each new format, and never change one.
import { storageOf } from '../../../src/core/history/history.ts';
import { deleteSessions } from '../../../src/core/history/organise/delete.ts';
import { planDeletion } from '../../../src/core/history/organise/deletion-plan.ts';
import { verifyOriginals } from '../../../src/core/history/verify.ts';
import { importFile } from '../../../src/core/transfer/import/import.ts';
import { Preferences } from '../../../src/live/workspace/preferences.ts';
import { Projects } from '../../../src/live/workspace/projects.ts';
import { Workspaces } from '../../../src/live/workspace/workspaces.ts';
import { cliIn } from '../../support/cli.ts';
import { foundIds, openHistory, saidIn } from '../../support/history.ts';
import { RELEASE, releasedHome } from '../../support/release.ts';
import { scratchHome, uuid } from '../../support/scratch.ts';
import { tracesOf } from '../../support/traces.ts';

const TALK = ['Feed the marmot', 'Fed it.', 'Now the stoat', 'Fed that too.'];

test('a library of format 1 opens whole', async () => {
  const home = scratchHome();
  fs.cpSync(
    path.resolve(import.meta.dirname, '../../fixtures/library-1'),
    path.join(home, '.local/share/rethread'),
    { recursive: true },
  );
  const history = openHistory(home);
  await history.refresher.refresh();
  expect(history.list({ all: true })).toMatchObject([
    { id: uuid(1), title: 'Zoo work' },
    { id: uuid(2), favorite: true },
    { agent: 'opencode', archived: true },
  ]);
  expect(history.list({ all: true }).map(({ ref }) => saidIn(history, ref))).toEqual([
    TALK.slice(0, 2),
    TALK,
    TALK,
  ]);
  expect(saidIn(history, uuid(1), { revision: 1 })).toEqual(TALK);
  expect(foundIds(history, 'weasel')).toEqual([uuid(1)]);
  expect(history.marks.get(`claude:${uuid(4)}`)).toEqual({ deleted: true });
  expect(storageOf(history).library.notes.all([])).toMatchObject([{ text: 'Marmots eat at noon' }]);
  expect(await verifyOriginals(history)).toEqual({ checked: 3, damaged: [] });
});

const { sessions, deleted, workspace } = JSON.parse(
  fs.readFileSync(path.join(RELEASE, 'expected.json'), 'utf8'),
);

const sessionsIn = (history) =>
  history.list({ all: true }).map(({ ref, title, favorite, archived }) => ({
    ref,
    title,
    favorite,
    archived,
    said: saidIn(history, ref),
  }));

test('the library of 0.1 has the same refs, marks, notes, tabs and chat logs', async () => {
  const history = openHistory(releasedHome());
  await history.refresher.refresh();
  expect(sessionsIn(history)).toEqual(sessions);
  expect(history.marks.get(deleted).deleted).toBe(true);
  expect(history.marks.get(sessions[2].ref).resumeArgs).toEqual(['--model', 'demo']);
  expect(cliIn(history.places.home).json('show', 'mine:1').messages).toHaveLength(2);
  expect(history.chatLog('mine:1').turns()).toMatchObject([{ outcome: 'done' }]);
  expect(storageOf(history).library.notes.all([])).toMatchObject([
    { project: workspace.worktree, text: 'Marmots eat at noon' },
  ]);
  expect(new Workspaces(history).get(workspace.worktree)).toEqual(workspace);
  expect(new Preferences(history).values.theme).toBe('dark');
  expect((await verifyOriginals(history)).damaged).toEqual([]);
});

test('what was said in 0.1 reaches another device through the journal, without what is local', () => {
  const [old, other] = [releasedHome(), scratchHome()].map((home) => storageOf(openHistory(home)).library);
  other.journal.merge(old.journal.after(0));
  expect(other.notes.all([])).toEqual(old.notes.all([]));
  expect(sessions.map(({ ref }) => other.marks.get(ref))).toEqual([
    {},
    { title: 'Pelican plans', archived: true },
    { favorite: true },
    { title: 'The vole copy' },
  ]);
  expect(other.marks.get(deleted)).toEqual({ deleted: true });
});

test('deleting a session of 0.1 leaves no word of it, even in the backups of the old format', async () => {
  const history = openHistory(releasedHome());
  await history.refresher.refresh();
  await deleteSessions(history, planDeletion(history, [sessions[1].ref]));
  expect(tracesOf('elican', history.places.home)).toEqual([]);
  expect(tracesOf('storks', history.places.home)).toContainEqual(expect.stringContaining('recent-'));
});

test('a backup of 0.1 has the same refs, marks and messages', async () => {
  const history = openHistory(scratchHome());
  await importFile(history, path.join(RELEASE, 'backup.json'));
  expect(sessionsIn(history)).toEqual(sessions);
  expect(history.marks.get(deleted).deleted).toBe(true);
});

test('the notes and tabs of 0.1, kept under a path, follow when that folder is said to have moved', async () => {
  const history = openHistory(releasedHome());
  await history.refresher.refresh();
  const moved = scratchHome({ 'README.md': '' });
  expect(history.notes(history.projects.of(workspace.worktree)).list()).toHaveLength(1);
  history.projects.move(workspace.worktree, moved, []);
  expect(history.notes(history.projects.of(moved)).list()).toMatchObject([{ text: 'Marmots eat at noon' }]);
  const workspaces = new Workspaces(history);
  new Projects(history, workspaces, new Preferences(history)).list();
  expect(new Workspaces(history).get(moved).tabs.map(({ id, draft }) => [id, draft])).toEqual(
    workspace.tabs.map(({ id, draft }) => [id, draft]),
  );
});
