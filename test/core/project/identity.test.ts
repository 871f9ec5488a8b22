import fs from 'node:fs';
import path from 'node:path';
import { deflateSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { carryOut } from '../../../src/core/continuity/carry-out.ts';
import { latestIn, planFor } from '../../../src/core/continuity/planning.ts';
import { storageOf } from '../../../src/core/history/history.ts';
import { latestWork } from '../../../src/core/history/latest-work.ts';
import { addressOf } from '../../../src/core/project/fingerprints.ts';
import { worktreeOf } from '../../../src/core/project/worktree.ts';
import { openHistory, SETTINGS } from '../../support/history.ts';
import { git, makeRepository, WITH_GIT } from '../../support/repository.ts';
import { scratchHome, writeFiles } from '../../support/scratch.ts';
import { claudeStore } from '../../support/stores/claude.ts';
import { exported, importInto } from '../../support/transfer.ts';

const URL = 'git@example.com:acme/shop.git';

function shopHome() {
  const home = scratchHome();
  const shop = makeRepository(`${home}/shop`, { 'src/cart.ts': '' });
  git(shop, 'worktree', 'add', '../fix', '-b', 'fix/cart');
  const history = openHistory(home, WITH_GIT);
  let count = 0;
  const sessionIn = (cwd, gitBranch = 'main') => {
    const { ref, files } = claudeStore(++count, ['about carts', 'ok'], { cwd, extra: { gitBranch } });
    writeFiles(home, files);
    return ref;
  };
  /** What the thread tools would serve there. */
  const seenFrom = (folder) => {
    const survey = history.projects.survey([folder]);
    const rows = history.catalog.rows.filter(survey.belongsTo(survey.ofFolder(folder)));
    return rows.map(({ ref }) => ref).sort();
  };
  const memory = (folder) => history.notes(history.projects.of(folder));
  return {
    home,
    shop,
    fix: `${home}/fix`,
    history,
    sessionIn,
    seenFrom,
    memory,
    refresh: (options?) => history.refresher.refresh(options),
    here: (within) =>
      history
        .list({ within })
        .map(({ ref }) => ref)
        .sort(),
    notesIn: (folder) =>
      memory(folder)
        .list()
        .map(({ text }) => text),
  };
}

test('worktrees, their folders and links to them are one project; neighbours and nested repositories are not', async () => {
  const { home, shop, fix, sessionIn, seenFrom, refresh } = shopHome();
  fs.symlinkSync(`${fix}/src`, `${home}/link`);
  const own = [shop, `${shop}/src`, `${shop}/removed/since`, fix, `${home}/link`].map((cwd) =>
    sessionIn(cwd),
  );
  for (const other of [`${home}/shop-2`, home, makeRepository(`${shop}/vendor/lib`), 'C:\\work\\shop', 'src'])
    sessionIn(other);
  await refresh();
  expect([seenFrom(shop), seenFrom(`${fix}/src`)]).toEqual([own, own]);
});

test('the latest work has one group for a project, whatever its worktrees', async () => {
  const { shop, fix, history, sessionIn, refresh } = shopHome();
  for (const cwd of [shop, fix, `${fix}/src`]) sessionIn(cwd);
  await refresh();
  expect(latestWork(history).map(({ project, sessions }) => [project, sessions.length])).toEqual([
    ['shop', 3],
  ]);
});

test('a bare repository is the project of its worktrees', () => {
  const { home, shop, history } = shopHome();
  git(home, 'clone', '--bare', shop, 'till.git');
  git(`${home}/till.git`, 'worktree', 'add', '../one', 'main');
  expect(history.projects.of(`${home}/one`)).toMatchObject({ root: `${home}/till.git`, name: 'till' });
});

test('an empty .git makes no repository', () => {
  const home = scratchHome({ 'work/taxes/a': '', 'shop/.git/HEAD': '', 'shop/src/.git': '' });
  fs.mkdirSync(`${home}/work/.git`);
  expect([`${home}/work/taxes`, `${home}/shop/src`].map((one) => worktreeOf(one))).toEqual([
    `${home}/work/taxes`,
    `${home}/shop`,
  ]);
});

test('a removed worktree keeps its sessions in the project and the main worktree, through a rebuild', async () => {
  const { shop, fix, history, sessionIn, seenFrom, here, refresh } = shopHome();
  const first = sessionIn(fix);
  await history.refresher.catchUp();
  expect(here(shop)).toEqual([]);
  const unseen = sessionIn(`${fix}/src`);
  git(shop, 'worktree', 'remove', fix);
  await refresh({ rebuild: true });
  expect([seenFrom(shop), here(shop)]).toEqual([
    [first, unseen],
    [first, unseen],
  ]);
});

test('a worktree that is moved and then removed still has its sessions listed in the main one', async () => {
  const { home, shop, fix, history, sessionIn, here, refresh } = shopHome();
  const refs = [fix, `${fix}/src`].map((cwd) => sessionIn(cwd));
  await refresh();
  git(shop, 'worktree', 'move', fix, `${home}/repair`);
  expect(here(`${home}/repair`)).toEqual(refs);
  expect(here(shop)).toEqual([]);
  git(shop, 'worktree', 'remove', `${home}/repair`);
  expect(here(shop)).toEqual(refs);
  expect(history.session(refs[0]).cwd).toBe(`${home}/repair`);
});

test('a worktree that was deleted before it was seen belongs if git lists it, but not to a later claimant', async () => {
  const { home, shop, fix, sessionIn, seenFrom, refresh } = shopHome();
  const own = sessionIn(`${fix}/src`);
  fs.rmSync(fix, { recursive: true });
  sessionIn(`${home}/lost`);
  writeFiles(home, { 'diary/a': '' });
  sessionIn(`${home}/diary`);
  await refresh();
  const claimant = makeRepository(`${home}/claimant`);
  for (const name of ['lost', 'diary', 'fix'])
    writeFiles(claimant, { [`.git/worktrees/${name}/gitdir`]: `${home}/${name}/.git` });
  expect([seenFrom(shop), seenFrom(claimant)]).toEqual([[own], []]);
});

test.each([
  ['renamed', 'storefront', fs.renameSync],
  ['moved', 'far/away/storefront', fs.renameSync],
  [
    'copied to another disk',
    'disk/storefront',
    (from, to) => (fs.cpSync(from, to, { recursive: true }), fs.rmSync(from, { recursive: true })),
  ],
])('a repository that is %s keeps its sessions and notes', async (_, name, move) => {
  const { home, shop, fix, history, sessionIn, seenFrom, here, memory, notesIn, refresh } = shopHome();
  const [top, below, linked] = [shop, `${shop}/src`, fix].map((cwd) => sessionIn(cwd));
  await refresh();
  memory(shop).add('Prices are in cents');
  const { id } = history.projects.of(shop);
  const moved = path.join(home, name);
  fs.mkdirSync(path.dirname(moved), { recursive: true });
  move(shop, moved);
  for (const rebuild of [false, true]) {
    expect(here(moved)).toEqual([top, below]);
    expect(latestIn(history, `${moved}/src`)).toBe(below);
    expect(planFor(history, { action: 'resume', ref: top }).cwd).toBe(moved);
    expect([seenFrom(moved), notesIn(moved)]).toEqual([[top, below, linked], ['Prices are in cents']]);
    expect(history.projects.of(moved)).toMatchObject({ id, name: 'storefront' });
    await refresh({ rebuild });
  }
  move(moved, shop);
  expect([here(shop), notesIn(shop)]).toEqual([[top, below], ['Prices are in cents']]);
});

test('a plain folder and a linked worktree are followed too', async () => {
  const { home, shop, fix, sessionIn, here, refresh } = shopHome();
  writeFiles(home, { 'taxes/a': '' });
  const [plain, linked] = [sessionIn(`${home}/taxes`), sessionIn(fix)];
  await refresh();
  fs.renameSync(`${home}/taxes`, `${home}/taxes-2026`);
  git(shop, 'worktree', 'move', fix, `${home}/mend`);
  expect([here(`${home}/taxes-2026`), here(`${home}/mend`), here(shop)]).toEqual([[plain], [linked], []]);
});

test.each(['renamed', 'deleted'])(
  'a new repository at the path of a %s one gets none of its history',
  async (fate) => {
    const { home, shop, sessionIn, seenFrom, memory, notesIn, refresh } = shopHome();
    const old = sessionIn(shop);
    await refresh();
    memory(shop).add('Old');
    if (fate === 'renamed') fs.renameSync(shop, `${home}/storefront`);
    else fs.rmSync(shop, { recursive: true });
    makeRepository(shop, { other: '' });
    const fresh = sessionIn(shop);
    for (const rebuild of [false, true]) {
      await refresh({ rebuild });
      expect([seenFrom(shop), notesIn(shop)]).toEqual([[fresh], []]);
      if (fate === 'renamed')
        expect([seenFrom(`${home}/storefront`), notesIn(`${home}/storefront`)]).toEqual([[old], ['Old']]);
    }
  },
);

test('clones are one project, with one id on every device, also when one is made again in place', async () => {
  const { home, shop, history, sessionIn, seenFrom, memory, notesIn, refresh } = shopHome();
  const clone = (name, url?) => {
    git(home, 'clone', shop, name);
    if (url) git(`${home}/${name}`, 'remote', 'set-url', 'origin', url);
    return `${home}/${name}`;
  };
  git(shop, 'remote', 'add', 'origin', URL);
  const folders = [shop, clone('local'), clone('second', 'https://me:token@example.com/Acme/shop')];
  const refs = folders.map((cwd) => sessionIn(cwd));
  await history.refresher.catchUp();
  memory(folders[2]).add('Shared');
  fs.rmSync(folders[2], { recursive: true });
  clone('second', URL);
  await refresh();
  for (const folder of folders) expect([seenFrom(folder), notesIn(folder)]).toEqual([refs, ['Shared']]);
  expect(openHistory(scratchHome(), WITH_GIT).projects.of(folders[2]).id).toBe(history.projects.of(shop).id);
  expect(JSON.stringify(storageOf(history).library.projects.read())).not.toContain('token');
  for (const name of ['shop', 'Second'])
    expect(history.search(`project:${name} carts`).sessions).toHaveLength(3);
  expect(['project:sho', '-project:shop'].flatMap((query) => history.search(query).sessions)).toEqual([]);
});

test('two starts from one template part once they have remotes of their own', async () => {
  const { home, shop, sessionIn, seenFrom, refresh } = shopHome();
  const apps = ['blog', 'wiki'].map((name) => (git(home, 'clone', shop, name), `${home}/${name}`));
  const refs = apps.map((cwd) => sessionIn(cwd));
  await refresh();
  for (const app of apps) {
    git(app, 'remote', 'rename', 'origin', 'upstream');
    git(app, 'remote', 'add', 'origin', `git@example.com:me/${path.basename(app)}`);
  }
  expect(apps.map(seenFrom)).toEqual([[refs[0]], [refs[1]]]);
});

test('a folder cannot claim a project by what it says of itself', async () => {
  const { home, shop, sessionIn, seenFrom, refresh } = shopHome();
  git(shop, 'remote', 'add', 'origin', URL);
  sessionIn(shop);
  await refresh();
  const commit = git(shop, 'rev-parse', 'HEAD').trim();
  const claimant = (name, files) => {
    const folder = makeRepository(`${home}/${name}`, { [name]: '' });
    git(folder, 'remote', 'add', 'origin', URL);
    writeFiles(folder, files);
    return folder;
  };
  const head = { '.git/refs/heads/main': commit };
  const body = `tree ${'4b825dc642cb6eb9a060e54bf8d69288fbee4904'}\nauthor a <a> 1 +0000\ncommitter a <a> 1 +0000\n\nx\n`;
  const forged = deflateSync(`commit ${body.length}\0${body}`);
  const linksObjects = claimant('links-objects', head);
  fs.symlinkSync(
    `${shop}/.git/objects/${commit.slice(0, 2)}`,
    `${linksObjects}/.git/objects/${commit.slice(0, 2)}.link`,
  );
  fs.rmSync(`${linksObjects}/.git/objects/${commit.slice(0, 2)}`, { recursive: true, force: true });
  fs.renameSync(
    `${linksObjects}/.git/objects/${commit.slice(0, 2)}.link`,
    `${linksObjects}/.git/objects/${commit.slice(0, 2)}`,
  );
  writeFiles(home, {
    'claims/.git': `gitdir: ${shop}/.git/worktrees/fix`,
    'points/.git': `gitdir: ${shop}/.git`,
    'shares/.git/HEAD': 'ref: refs/heads/main',
    'shares/.git/commondir': `${shop}/.git`,
    'shares/.git/config': `[remote "origin"]\nurl = ${URL}`,
    'shares/.git/gitdir': `${home}/shares/.git`,
    'links/a': '',
  });
  fs.symlinkSync(`${shop}/.git`, `${home}/links/.git`);
  const folders = [
    claimant('remote', {}),
    claimant('borrows', { ...head, '.git/objects/info/alternates': `${shop}/.git/objects` }),
    claimant('forges', { ...head, [`.git/objects/${commit.slice(0, 2)}/${commit.slice(2)}`]: forged }),
    linksObjects,
    ...['claims', 'points', 'shares', 'links'].map((name) => `${home}/${name}`),
  ];
  expect(folders.filter((folder) => seenFrom(folder).length > 0)).toEqual([]);
});

test.each([
  'https://example.com/acme/shop.git/',
  'ssh://git@example.com:22/acme/shop',
  'example.com:Acme/shop',
])('%s is the same remote', (url) => expect(addressOf(url, '/')).toBe(addressOf(URL, '/')));

test('a move that is told joins sessions and notes, takes in later ones, and can be corrected', async () => {
  const { home, shop, history, sessionIn, seenFrom, here, notesIn, refresh } = shopHome();
  const refs = ['/old/code/shop', '/old/code/shop/src', 'C:\\Code\\shop\\src'].map((cwd) => sessionIn(cwd));
  await refresh();
  history.notes({ ...history.projects.of(shop), keys: ['/old/code/shop'] }).add('Kept');
  const move = (from, to, options?) => history.projects.move(from, to, history.catalog.rows, options).sort();
  expect([move('/old/code', home, { dryRun: true }), here(shop)]).toEqual([refs.slice(0, 2), []]);
  expect(() => move('/old/cdoe', home)).toThrow('No session');
  const wrong = makeRepository(`${home}/wrong`, { wrong: '' });
  move('/old/code/shop', wrong);
  expect(notesIn(wrong)).toEqual(['Kept']);
  move('/old/code', home);
  move('c:\\code', home);
  refs.push(sessionIn('/old/code/shop/docs'));
  await refresh({ rebuild: true });
  expect([here(shop), seenFrom(shop), notesIn(shop)]).toEqual([refs, refs, ['Kept']]);
  expect([seenFrom(wrong), notesIn(wrong)]).toEqual([[], []]);
  expect(history.session(refs[2]).cwd).toBe(`${shop}/src`);
});

test('a move from a folder that is still there leaves it its later sessions', async () => {
  const { home, shop, history, sessionIn, here, refresh } = shopHome();
  writeFiles(home, { 'drafts/a': '' });
  const earlier = sessionIn(`${home}/drafts`);
  await refresh();
  history.projects.move(`${home}/drafts`, shop, []);
  const later = sessionIn(`${home}/drafts`);
  await refresh();
  expect([here(shop), here(`${home}/drafts`)]).toEqual([[earlier], [later]]);
});

test.each([
  ['removed', (shop, fix) => git(shop, 'worktree', 'remove', fix)],
  ['deleted', (_, fix) => fs.rmSync(fix, { recursive: true })],
])('a session whose worktree was %s offers the main one, or to make it again', async (_, remove) => {
  const { home, shop, fix, history, sessionIn, refresh } = shopHome();
  writeFiles(home, {
    [SETTINGS]: { agents: { claude: { command: process.execPath } } },
    'fix/untracked/a': '',
  });
  history.reloadSettings();
  const ref = sessionIn(`${fix}/untracked`, 'fix/cart');
  await refresh();
  fs.rmSync(`${fix}/untracked`, { recursive: true });
  remove(shop, fix);
  const [main, again] = planFor(history, { action: 'resume', ref }).obstacle.choices;
  expect([main.label, again.label]).toEqual([
    `Work in ${shop} (the main worktree)`,
    'Make the worktree again, from its branch fix/cart',
  ]);
  expect(await carryOut(history, planFor(history, again.intent))).toMatchObject({ cwd: `${fix}/untracked` });
  expect(git(`${fix}/untracked`, 'branch', '--show-current')).toBe('fix/cart\n');
});

test('what was kept before a repository was excluded stays hidden when its worktree is removed', async () => {
  const { home, shop, fix, sessionIn, refresh } = shopHome();
  sessionIn(fix);
  await refresh();
  git(shop, 'worktree', 'remove', fix);
  writeFiles(home, { [SETTINGS]: { exclude: [shop] } });
  expect(openHistory(home).list()).toEqual([]);
});

test('git is asked once for a repository, and never by a command that only reads', async () => {
  const { home, shop, sessionIn } = shopHome();
  writeFiles(home, {
    'bin/git': `#!/bin/sh\necho >> ${home}/calls\nPATH=${WITH_GIT.PATH} exec git "$@"\n`,
    calls: '',
  });
  fs.chmodSync(`${home}/bin/git`, 0o755);
  const history = openHistory(home);
  const calls = () => fs.statSync(`${home}/calls`).size;
  for (let count = 0; count < 3; count++) sessionIn(shop);
  await history.refresher.catchUp();
  history.search('carts project:shop', { within: shop });
  expect(calls()).toBe(0);
  await history.refresher.refresh();
  sessionIn(shop);
  await history.refresher.refresh({ rebuild: true });
  expect(calls()).toBe(2);
});

test('folders with sessions of their own join the repository that is started above them', async () => {
  const { home, sessionIn, seenFrom, refresh } = shopHome();
  writeFiles(home, { 'site/docs/a': '' });
  const refs = [sessionIn(`${home}/site`), sessionIn(`${home}/site/docs`)];
  await refresh();
  expect(seenFrom(`${home}/site`)).toEqual([refs[0]]);
  makeRepository(`${home}/site`);
  expect(seenFrom(`${home}/site`)).toEqual(refs);
});

test("another machine's worktrees go with the repository that they lie in", async () => {
  const { sessionIn, seenFrom, refresh } = shopHome();
  const refs = ['/far/till', '/far/till/.worktrees/1', '/far/till/.claude/worktrees/a/src'].map((cwd) =>
    sessionIn(cwd),
  );
  sessionIn('/far/till-2/.worktrees/1');
  await refresh();
  expect(seenFrom('/far/till')).toEqual(refs);
});

test('a backup brings moved folders and removed worktrees to a new library', async () => {
  const { home, shop, fix, history, sessionIn, refresh, memory } = shopHome();
  const [draft, drawer, store] = ['draft', 'drawer', 'store'].map((name) => path.join(home, name));
  fs.mkdirSync(drawer);
  const refs = [sessionIn(`${shop}/src`), sessionIn(fix, 'fix/cart'), sessionIn(draft)];
  await refresh();
  memory(draft).add('Prices are in cents');
  history.projects.move(draft, drawer, history.catalog.rows);
  git(shop, 'worktree', 'remove', fix);
  fs.renameSync(shop, store);
  await refresh();
  makeRepository(shop);
  const newcomer = sessionIn(shop);
  await refresh();
  const backup = exported(history, { full: true });

  const stateOf = (one) => {
    const survey = one.projects.survey([store, drawer, shop]);
    const placed = (row) => [row.cwd, survey.ofSession(row).root, survey.formerWorktreeOf(row)];
    const notes = one.notes(survey.ofFolder(drawer)).list();
    return [
      [...refs, newcomer].map((ref) => placed(one.catalog.resolve(ref))),
      notes.map(({ text }) => text),
    ];
  };
  const expected = [
    [
      [`${store}/src`, store, undefined],
      [fix, store, { path: fix, branch: 'fix/cart' }],
      [drawer, drawer, undefined],
      [shop, shop, undefined],
    ],
    ['Prices are in cents'],
  ];
  expect(stateOf(history)).toEqual(expected);
  // In the first, the agent still has the sessions.
  for (const agentsHome of [home, scratchHome()]) {
    const restored = openHistory(agentsHome, { ...WITH_GIT, RETHREAD_HOME: scratchHome() });
    for (let round = 0; round < 2; round++) {
      await importInto(restored, backup);
      expect(stateOf(restored)).toEqual(expected);
    }
    await restored.refresher.refresh({ rebuild: true });
    expect(stateOf(restored)).toEqual(expected);
  }
});
