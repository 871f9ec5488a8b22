import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { storageOf } from '../../../src/core/history/history.ts';
import { deleteSessions } from '../../../src/core/history/organise/delete.ts';
import { planDeletion } from '../../../src/core/history/organise/deletion-plan.ts';
import { renameSession } from '../../../src/core/history/organise/marks.ts';
import { importFile } from '../../../src/core/transfer/import/import.ts';
import { cliIn } from '../../support/cli.ts';
import { historyOf, saidIn, SETTINGS } from '../../support/history.ts';
import { writeFiles } from '../../support/scratch.ts';
import { claudeStore, claudeSubagent } from '../../support/stores/claude.ts';
import { tracesOf } from '../../support/traces.ts';

const goingOn = (words, options?) => claudeStore(1, ['start', 'ok', ...words], options);
const { id, ref: plain } = goingOn([]);
const conversationsIn = (history) =>
  Object.fromEntries(history.list().map(({ ref }) => [ref, saidIn(history, ref).join()]));

function backupOf({ home }) {
  const file = path.join(home, `${crypto.randomUUID()}.json`);
  cliIn(home).json('export', '--all', '--full', '--output', file);
  return file;
}

test('homes that exchange parted copies, in any order, agree on every ref, and each keeps the ref that it showed', async () => {
  const endings = [['seals', 'ok', 'grey'], ['storks'], ['seals', 'ok', 'white']];
  const homes = await Promise.all(endings.map((words) => historyOf([goingOn(words)])));
  const backups = homes.map(backupOf);
  const shown = [];
  for (const [at, { history }] of homes.entries()) {
    for (const step of [1, 2]) {
      const { sessions } = await importFile(history, backups[(at + step) % 3]);
      expect(Object.keys(conversationsIn(history))).toContain(sessions[0].ref);
      shown.push(...Object.entries(conversationsIn(history)).map(([ref, said]) => ({ history, ref, said })));
    }
    await history.refresher.refresh({ rebuild: true });
    for (const name of [plain, id]) expect(saidIn(history, name).slice(2)).toEqual(endings[at]);
  }
  const [first, ...others] = homes.map(({ history }) => conversationsIn(history));
  expect([Object.keys(first).length, others]).toEqual([3, [first, first]]);
  for (const { history, ref, said } of shown) expect(saidIn(history, ref).join()).toBe(said);
  const fourth = await historyOf([]);
  await importFile(fourth.history, backupOf(homes[1]));
  expect(conversationsIn(fourth.history)).toEqual(first);
});

test('a session that parts keeps its marks, files and subagents, and deleting it reaches them', async () => {
  const own = goingOn(['seals']);
  const subagent = claudeSubagent(own, 2, ['zyxtask', 'ok']);
  const { home, history } = await historyOf([own, subagent], {
    [SETTINGS]: { agents: { b: { base: 'claude', home: '~/b' } } },
  });
  renameSession(history, plain, 'zyxtitle');
  writeFiles(history.local.sessionFolder(plain), { screen: 'zyxscreen' });
  await history.refresher.refresh();
  writeFiles(home, goingOn(['storks'], { root: 'b' }).files);
  await history.refresher.refresh();
  const { ref, title } = history.session(plain);
  expect([ref, title, history.session(subagent.ref).parent]).toEqual([
    expect.stringContaining('~'),
    'zyxtitle',
    ref,
  ]);
  expect(fs.readdirSync(history.local.sessionFolder(ref))).toEqual(['screen']);
  await deleteSessions(history, planDeletion(history, [plain]));
  await history.refresher.refresh({ rebuild: true });
  expect(Object.values(conversationsIn(history))).toEqual(['start,ok,storks']);
  expect(['zyxtitle', 'zyxscreen', 'zyxtask'].flatMap((word) => tracesOf(word, home))).toEqual([]);
  expect(
    storageOf(history)
      .library.journal.after(0)
      .flatMap(({ kind, key }) => (kind === 'parted' ? [] : key)),
  ).not.toContain(plain);
});

test('a chat with either of two parted sessions lists no third', async () => {
  const { history } = await historyOf([goingOn(['seals']), goingOn(['storks'], { root: 'b' })], {
    [SETTINGS]: { agents: { b: { base: 'claude', home: '~/b' } } },
  });
  const before = conversationsIn(history);
  for (const ref of Object.keys(before)) {
    history.chatLog(ref).append({ type: 'session', version: 1, cwd: '/', time: '2026-03-02T10:00:00.000Z' });
    history.chatLog(ref).append({
      type: 'prompt',
      message: { id: 'p', role: 'user', parts: [{ type: 'text', text: 'more' }] },
      files: [],
    });
  }
  await history.refresher.refresh();
  expect(history.list().map(({ ref }) => ref)).toEqual(Object.keys(before));
});
