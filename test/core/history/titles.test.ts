import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { carryOut, linkToParent } from '../../../src/core/continuity/carry-out.ts';
import { planFor } from '../../../src/core/continuity/planning.ts';
import { listingOf } from '../../../src/core/history/listing.ts';
import { renameSession, setArchived, setFavorite } from '../../../src/core/history/organise/marks.ts';
import { projectNamer } from '../../../src/core/project/names.ts';
import { historyOf } from '../../support/history.ts';
import { jsonLines, writeFiles } from '../../support/scratch.ts';
import { claudeStore } from '../../support/stores/claude.ts';
import { codexStore } from '../../support/stores/codex.ts';

const TASKS = [
  'Round vouchers to cents',
  'Cache the price list',
  'Export invoices nightly',
  'Retry webhook delivery',
  'Shrink product thumbnails',
];
const CITIES = ['lagos', 'oslo', 'quito', 'perth', 'hanoi'];
const RULES = Array.from(
  { length: 150 },
  (_, at) => `Rule ${at} forbids touching billing tables without approval.`,
);

const titlesOf = (history, stores) => stores.map(({ ref }) => history.session(ref).title);
const act = (history, intent) => carryOut(history, planFor(history, { open: 'none', ...intent }));

test.each([
  [
    'a preamble',
    (task, city) => [
      `Operate inside Harbour, a desktop app. Your sandbox is called ${city} and must stay tidy.\nStay under /w/${city}/7.\n\n${task}`,
    ],
  ],
  ['a very long preamble', (task) => [`${RULES.join('\n')}\n\n${task}`]],
  ['a long preamble on one line', (task) => [`${RULES.slice(0, 50).join(' ')} ${task}`]],
  ['a frame', (task) => [`Harbour job 7\n${task}\nNotify the harbour master afterwards.`]],
  ['the start of a sentence', (task) => [`Bearbeite als erfahrener Entwickler das Ticket ${task}`]],
  [
    'a preamble without spaces',
    (task) => [`あなたは港湾アプリの中で作業しています。規則を守ること。${task}`],
  ],
  ['a whole prompt', (task) => ['Study the handbook and greet the harbour master', 'Hello.', task]],
])('%s that opens many sessions titles none, however they arrive', async (_, texts) => {
  const stores = TASKS.map((task, at) => claudeStore(at + 1, [...texts(task, CITIES[at]), 'Done.']));
  const { home, history } = await historyOf([]);
  for (const store of stores) {
    writeFiles(home, store.files);
    await history.refresher.refresh();
  }
  expect(titlesOf(history, stores)).toEqual(TASKS);
  await history.refresher.refresh({ rebuild: true });
  expect(titlesOf(history, stores)).toEqual(TASKS);
  expect(history.search('in:titles thumbnails').sessions).toMatchObject([{ ref: stores[4].ref }]);
});

test('requests that only begin alike keep their beginning', async () => {
  const titles = CITIES.map((city) => `Add pagination to the ${city} report`);
  const stores = titles.map((title, at) => claudeStore(at + 1, [title, 'Done.', TASKS[at]]));
  expect(titlesOf((await historyOf(stores)).history, stores)).toEqual(titles);
});

test('a title changes once as a session grows, and not when the branch does', async () => {
  const { rows, file, ref } = claudeStore(1, [
    'fix tests',
    'Which?',
    'yes',
    'Done.',
    TASKS[0],
    'Done.',
    TASKS[1],
    'Done.',
  ]);
  rows[0].gitBranch = 'dev/cents';
  const { home, history } = await historyOf([], { [file]: '' });
  const titles = [];
  for (let at = 0; at < rows.length; at += 2) {
    fs.appendFileSync(path.join(home, file), jsonLines(rows.slice(at, at + 2)));
    await history.refresher.refresh();
    titles.push(history.session(ref).title);
  }
  expect(titles).toEqual(['cents: fix tests', 'cents: fix tests', TASKS[0], TASKS[0]]);
});

test("a handoff that starts with 'carry on' keeps its source's title, and one with a request of its own does not", async () => {
  const [source, renamed] = [1, 2].map((n) => claudeStore(n, [TASKS[n], 'Done.']));
  const handoffs = [['carry on', 'Done.', TASKS[3]], [TASKS[4]], ['carry on']].map((texts, at) =>
    codexStore(at + 3, [...texts, 'Done.']),
  );
  const { history } = await historyOf([source, renamed, ...handoffs]);
  renameSession(history, renamed.ref, 'Nightly job');
  for (const [at, from] of [source, source, renamed].entries())
    linkToParent(history, handoffs[at].ref, { from: from.ref, relation: 'handoff', intent: {} }, 0);
  const expected = [TASKS[1], TASKS[4], 'Nightly job'];
  expect(titlesOf(history, handoffs)).toEqual(expected);
  await history.refresher.refresh({ rebuild: true });
  expect(titlesOf(history, handoffs)).toEqual(expected);
});

test('new forks are listed as new, and do not make a template of their first prompt', async () => {
  const old = claudeStore(1, [TASKS[0], 'Done.', TASKS[1], 'Done.']);
  const { history } = await historyOf([
    old,
    claudeStore(2, [TASKS[2], 'Done.'], { start: '2026-04-01T10:00:00Z' }),
  ]);
  const forks = [];
  for (const to of [undefined, undefined, 'pi', undefined])
    forks.unshift((await act(history, { action: 'fork', ref: old.ref, to })).ref);
  const expected = [
    ...forks.map((ref) => ({ ref, title: TASKS[0] })),
    { title: TASKS[2] },
    { ref: old.ref, title: TASKS[0] },
  ];
  expect(history.list()).toMatchObject(expected);
  await history.refresher.refresh({ rebuild: true });
  expect(history.list()).toMatchObject(expected);
});

test("the agent's own fork is new before anything is said in it", async () => {
  const old = claudeStore(1, [TASKS[0], 'Done.']);
  const fork = claudeStore(2, [TASKS[0], 'Done.'], { extra: { forkedFrom: { sessionId: old.id } } });
  const { history } = await historyOf([
    old,
    fork,
    claudeStore(3, [TASKS[2], 'Done.'], { start: '2026-04-01T10:00:00Z' }),
  ]);
  expect(history.list()[0].ref).toBe(fork.ref);
});

test('a single list starts with the favorites shelf, and its rows name their project', async () => {
  const stores = ['/a/shop', '/b/shop', '/a/shop/.worktrees/2'].map((cwd, at) =>
    claudeStore(at + 1, [TASKS[at], 'Done.'], { cwd, start: `2026-03-0${at + 1}T10:00:00Z` }),
  );
  const { history } = await historyOf(stores);
  await setFavorite(history, stores[0].ref, true);
  setArchived(history, stores[0].ref, true);
  const shown = (shelf) =>
    listingOf(history, { query: '', shelf, limit: 9, cwd: '/' }).rows.map(({ project }) => project);
  expect(shown('together')).toEqual(['a/shop', 'shop/2', 'b/shop']);
  expect([...shown('favorites'), ...shown('recent')]).toEqual(shown('together'));
});

test('project names tell folders apart', () => {
  const names = {
    '/u/api': 'api',
    '/u/work/shop': 'work/shop',
    '/u/work/old/shop': 'old/shop',
    '/u/.codex/worktrees/ab12/shop': 'ab12/shop',
    '/u/work/shop/.worktrees/1': 'shop/1',
    '/u/blog/.worktrees/1': 'blog/1',
    '/u/blog/.claude/worktrees/dark-mode': 'blog/dark-mode',
    '/u/blog/.worktrees/dev/feeds': 'blog/feeds',
    'C:\\code\\till\\3': 'till/3',
    '/': '/',
  };
  expect(Object.keys(names).map(projectNamer(Object.keys(names)))).toEqual(Object.values(names));
});
