import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { doubtfulRules } from '../../../src/core/history/organise/exclude-rules.ts';
import { historyOf, openHistory, SETTINGS } from '../../support/history.ts';
import { git } from '../../support/repository.ts';
import { scratchHome, writeFiles } from '../../support/scratch.ts';
import { claudeStore, claudeSubagent } from '../../support/stores/claude.ts';
import { codexStore } from '../../support/stores/codex.ts';
import { databaseBytes } from '../../support/stores/database.ts';
import { OPENCODE_DATABASE, V1_SCHEMA, v1Rows } from '../../support/stores/opencode.ts';
import { tracesOf } from '../../support/traces.ts';

const WORD = 'zyxledger';
const bystander = claudeStore(90, ['about walruses', 'ok']);
const listed = (history) => history.list({ all: true }).map(({ ref }) => ref);
const inFolder = (n, cwd) => claudeStore(n, [WORD, 'ok'], { cwd });

function clientHome(exclude) {
  const home = scratchHome({ [SETTINGS]: { exclude }, 'clients/acme/books/a': '', ...bystander.files });
  return { home, acme: path.join(home, 'clients/acme') };
}

async function expectUnread(home, ...stores) {
  for (const { files } of stores) writeFiles(home, files);
  const history = openHistory(home);
  for (const rebuild of [false, true]) {
    await history.refresher.refresh({ rebuild });
    await history.refresher.refresh();
    expect([listed(history), tracesOf(WORD, home)]).toEqual([[bystander.ref], []]);
  }
}

test.each([
  '~/clients/*',
  '$HOME/clients/acme',
  '${HOME}/clients',
  '~/**/acme',
  '~/clients/{acme,zenith}/',
  '~/c*/a?me',
])('the rule %s covers a folder and what lies in it', async (rule) => {
  const { home, acme } = clientHome([rule]);
  await expectUnread(home, inFolder(1, acme), inFolder(2, path.join(acme, '.hidden/deep')));
});

test('a glob covers where its links lead, and a name with brackets is taken as it is too', async () => {
  const { home } = clientHome(['~/clients/*', '~/app/[id] (old)']);
  const disk = scratchHome();
  fs.symlinkSync(disk, path.join(home, 'clients/linked'));
  await expectUnread(home, inFolder(1, disk), inFolder(2, path.join(home, 'app/[id] (old)')));
});

test.each(['~/clients', '~/clients/acme/books'])(
  '%s covers worktrees, also once they are removed',
  async (rule) => {
    const { home, acme } = clientHome([rule]);
    const worktree = path.join(home, 'trees/ab12');
    git(acme, 'init');
    git(acme, 'commit', '--allow-empty', '-m', 'Start');
    git(acme, 'worktree', 'add', worktree);
    await expectUnread(home, inFolder(1, path.join(worktree, 'books')));
    git(acme, 'worktree', 'remove', worktree);
    await expectUnread(home);
  },
);

test('subagents of any depth are covered wherever they worked, and return with their parent', async () => {
  const { home, acme } = clientHome(['~/clients']);
  const spawned = (n, parent) =>
    codexStore(n, [WORD, 'ok'], {
      meta: { source: { subagent: { thread_spawn: { parent_thread_id: parent.id } } } },
    });
  const top = codexStore(5, [WORD, 'ok'], { meta: { cwd: acme } });
  const child = spawned(6, top);
  const parent = inFolder(1, acme);
  const subagent = claudeSubagent(parent, 2, [WORD, 'ok']);
  for (const row of subagent.files[subagent.file]) row.cwd = '/tmp/build';
  await expectUnread(home, top, child, spawned(7, child), parent, subagent);
  writeFiles(home, { [SETTINGS]: { exclude: ['~/elsewhere'] } });
  const history = openHistory(home);
  await history.refresher.catchUp();
  expect(listed(history)).toHaveLength(6);
});

function movedInto(folder) {
  const session = claudeStore(1, ['hello', 'hi', WORD, 'ok']);
  session.rows[2].cwd = folder;
  return session;
}

test('a session that moved into the folder is covered, and so are its prompts in the agent’s list', async () => {
  const { home, acme } = clientHome(['~/clients']);
  const session = movedInto(acme);
  const prompt = { display: WORD, timestamp: 1.77e12, project: '/home/dev/shop', sessionId: session.id };
  await expectUnread(home, session, { files: { '.claude/history.jsonl': [prompt] } });
  fs.rmSync(path.join(home, session.file));
  await expectUnread(home);
});

test('what was kept before a session moved in, or before the rule, is hidden with its subagents', async () => {
  const [growing, earlier] = [movedInto('/srv/acme'), claudeStore(3, ['a', 'b', 'c', 'd'])];
  earlier.rows[2].cwd = '/srv/zenith';
  const subagents = [growing, earlier].map((parent, at) => claudeSubagent(parent, 10 + at, ['task', 'ok']));
  const { home } = await historyOf([earlier, bystander, ...subagents], {
    [growing.file]: growing.rows.slice(0, 2),
  });
  writeFiles(home, { [SETTINGS]: { exclude: ['/srv/acme', '/srv/zenith'] } });
  await expectUnread(home, growing);
  expect(openHistory(home).catalog.hidden).toHaveLength(4);
});

test('a session that had moved out before the rule was made is hidden too', async () => {
  const { home, acme } = clientHome([]);
  const claude = inFolder(1, acme);
  const reply = { role: 'assistant', path: { cwd: acme }, parts: [{ type: 'text', text: WORD }] };
  writeFiles(home, {
    [claude.file]: [...claude.rows, { type: 'relocated', relocatedCwd: home }],
    [OPENCODE_DATABASE]: databaseBytes(V1_SCHEMA, v1Rows('ses_a', [reply], { directory: home })),
  });
  const before = openHistory(home);
  await before.refresher.refresh();
  expect(before.search(WORD).sessions.map(({ cwd }) => cwd)).toEqual([home, home]);
  writeFiles(home, { [SETTINGS]: { exclude: [acme] } });
  const history = openHistory(home);
  for (const rebuild of [false, true]) {
    await history.refresher.refresh({ rebuild });
    expect(listed(history)).toEqual([bystander.ref]);
  }
});

test('a rule that protects nothing is named', async () => {
  const { home, acme } = clientHome(['~/clients/acme', '~/cleints/*', '~/clients/acme/books']);
  await expectUnread(home, inFolder(1, acme));
  expect(doubtfulRules(openHistory(home))).toEqual([
    'The exclude rule "~/cleints/*" names no existing folder, and matches no session.',
    'The exclude rule "~/clients/acme/books" matches no session so far.',
  ]);
});
