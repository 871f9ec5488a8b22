import fs from 'node:fs';
import { expect, test } from 'vitest';
import { belongsTo, projectOf, worktreesOf } from '../../../src/core/project/project.ts';
import { git, makeRepository } from '../../support/repository.ts';
import { scratchFolder, writeFiles } from '../../support/scratch.ts';

function shopWithWorktree() {
  const top = scratchFolder();
  const shop = makeRepository(`${top}/shop`, { 'src/cart.ts': '' });
  git(shop, 'worktree', 'add', '../fix', '-b', 'fix/cart');
  return { top, shop, fix: `${top}/fix` };
}

test('the worktrees of a repository, their folders and links to them are one project', () => {
  const { top, shop, fix } = shopWithWorktree();
  fs.symlinkSync(`${fix}/src`, `${top}/link`);
  for (const folder of [shop, `${shop}/src`, `${shop}/removed/since`, fix, `${fix}/src`, `${top}/link`])
    expect(projectOf(folder)).toEqual({ root: shop, name: 'shop' });
  expect(worktreesOf(projectOf(fix))).toEqual([
    { path: shop, branch: 'main', isMain: true, isGone: false },
    { path: fix, branch: 'fix/cart', isMain: false, isGone: false },
  ]);
});

test('neighbours, nested repositories and folders that only claim to be worktrees are other projects', () => {
  const { top, shop } = shopWithWorktree();
  writeFiles(top, {
    'claims/.git': `gitdir: ${shop}/.git/worktrees/fix`,
    'points/.git': `gitdir: ${shop}/.git`,
    'forged/.git/commondir': `${shop}/.git`,
    'forged/.git/gitdir': `${top}/forged/.git`,
  });
  const others = ['shop-2', 'claims', 'points', 'forged', ''].map((name) => `${top}/${name}`);
  expect([...others, makeRepository(`${shop}/vendor/lib`), null].filter(belongsTo(projectOf(shop)))).toEqual(
    [],
  );
});

test('a path from another system is not resolved against the current folder', () => {
  expect(['C:\\work\\shop', 'src', ''].filter(belongsTo(projectOf(process.cwd())))).toEqual([]);
});

test('a worktree whose folder was deleted belongs for as long as git lists it', () => {
  const { shop, fix } = shopWithWorktree();
  fs.rmSync(fix, { recursive: true });
  expect(belongsTo(projectOf(shop))(`${fix}/src`)).toBe(true);
  expect(worktreesOf(projectOf(shop))[1]).toMatchObject({ path: fix, isGone: true });
});

test('a bare repository is the project of its worktrees, and a plain folder is its own', () => {
  const { top, shop } = shopWithWorktree();
  git(top, 'clone', '--bare', shop, 'till.git');
  git(`${top}/till.git`, 'worktree', 'add', '../one', 'main');
  expect(projectOf(`${top}/one`)).toEqual({ root: `${top}/till.git`, name: 'till' });
  expect(worktreesOf(projectOf(`${top}/one`)).map(({ path }) => path)).toEqual([`${top}/one`]);
  expect(worktreesOf(projectOf(top))).toEqual([{ path: top, branch: null, isMain: true, isGone: false }]);
});
