import fs from 'node:fs';
import { expect, test } from 'vitest';
import { drawMap } from '../../../src/core/project/repository/map.ts';
import { indexedFiles, refreshRepository } from '../../../src/core/project/repository/repository-index.ts';
import { cleanEnv } from '../../support/cli.ts';
import { git, makeRepository, WITH_GIT } from '../../support/repository.ts';
import { scratchHome, writeFiles } from '../../support/scratch.ts';

function repositoryOf(files, make = makeRepository) {
  const home = scratchHome();
  const [folder, env] = [make(`${home}/shop`, files), cleanEnv(home, WITH_GIT)];
  return {
    home,
    folder,
    env,
    refresh: () => refreshRepository(folder, env),
    files: () => indexedFiles(folder, env),
  };
}

const SAMPLES = {
  'a.ts': [
    'export interface Cart {}\nexport const total = (cart: Cart) => {\n  const inner = () => 1;\n};',
    'interface Cart',
    'total = (cart: Cart)',
  ],
  'a.tsx': ['function View(\n  props: Props,\n) {\n  return <b />;\n}', 'function View( props: Props, )'],
  'a.js': ['// é😀\nclass Cart {\n  add(item) {}\n}\nconst local = 1;', 'class Cart', 'add(item)'],
  'a.py': ['class Cart:\n    def add(self):\n        def inner(): pass', 'class Cart', 'def add(self)'],
  'a.go': [
    'package a\ntype Cart struct {\n}\nfunc (c *Cart) Add() {\n}',
    'type Cart struct',
    'func (c *Cart) Add()',
  ],
  'a.rs': ['struct Cart;\nimpl Cart {\n  pub fn add(&self) {}\n}', 'struct Cart', 'pub fn add(&self)'],
  'a.java': ['class Cart {\n  @Override\n  void add() {}\n}', 'class Cart', 'void add()'],
  'a.cs': ['class Cart {\n  public void Add() {}\n}', 'class Cart', 'public void Add()'],
  'a.c': [
    'struct cart {\n  int n;\n};\nconst char *label(struct cart *c) {\n}',
    'struct cart',
    'const char *label(struct cart *c)',
  ],
  'a.rb': ['class Cart\n  def add(item)\n  end\nend', 'class Cart', 'def add(item)'],
  'a.php': ['<?php\nclass Cart {\n  function add() {}\n}', 'class Cart', 'function add()'],
  'a.sh': ['build() {\n  make\n}', 'build()'],
};

test('each language gives its definitions, without what is local to a function', async () => {
  const samples = Object.entries(SAMPLES);
  const { refresh, files } = repositoryOf(Object.fromEntries(samples.map(([name, [code]]) => [name, code])));
  await refresh();
  expect(
    Object.fromEntries(files().map(({ path, definitions }) => [path, definitions.map((found) => found[2])])),
  ).toEqual(Object.fromEntries(samples.map(([name, [, ...signatures]]) => [name, signatures])));
});

test("files follow git's rules, links are not followed, and only what changed is read", async () => {
  const { home, folder, refresh, files } = repositoryOf({
    '.gitignore': 'out/',
    'a.py': 'def one(): pass',
    'b.py': '',
  });
  writeFiles(home, { 'shop/out/x.py': '', 'shop/new ü.py': '', 'outside.py': 'def hidden(): pass' });
  fs.symlinkSync(`${home}/outside.py`, `${folder}/link.py`);
  expect(await refresh()).toMatchObject({ files: 4, changed: 4, symbols: 1 });
  expect(await refresh()).toMatchObject({ changed: 0, removed: 0 });

  writeFiles(folder, { 'a.py': 'def two(): pass' });
  fs.rmSync(`${folder}/b.py`);
  expect(await refresh()).toMatchObject({ changed: 1, removed: 1 });
  expect(files().map(({ path }) => path)).toEqual(['.gitignore', 'a.py', 'new ü.py']);
  expect(files()[1].definitions).toEqual([['two', 1, 'def two()', false]]);
});

test('a plain folder is indexed by the same rules and left as it was, but not a home folder', async () => {
  const { home, folder, env, refresh, files } = repositoryOf(
    { '.gitignore': '*.log', 'a.py': '', 'x.log': '' },
    writeFiles,
  );
  await refresh();
  expect(files().map(({ path }) => path)).toEqual(['.gitignore', 'a.py']);
  expect(fs.readdirSync(folder)).toHaveLength(3);
  await expect(refreshRepository(home, env)).rejects.toThrow('home folder');
  await expect(refreshRepository(folder, cleanEnv(home))).rejects.toThrow('needs git');
});

test("a program named in the repository's settings is not run", async () => {
  const { folder, refresh } = repositoryOf({ 'a.py': '' });
  git(folder, 'config', 'core.fsmonitor', 'touch ran; false');
  await refresh();
  expect(fs.existsSync(`${folder}/ran`)).toBe(false);
});

test('the map ranks by use in code of the same language, and keeps to any budget', async () => {
  const { refresh, files } = repositoryOf({
    'mentioned.py': 'def only_named(): pass',
    'used.py': 'def price_of(): pass',
    'one.py': 'price_of() # only_named',
    'two.py': 'price_of("only_named")',
    ...Object.fromEntries(['x', 'y', 'z'].map((name) => [`${name}.js`, 'only_named()'])),
  });
  await refresh();
  expect(drawMap(files(), new Map(), 500).text).toMatch(/^used.py\n {2}1: def price_of\(\)\nmentioned.py/);
  for (let budget = 1; budget < 60; budget += 1)
    expect(drawMap(files(), new Map(), budget).tokens).toBeLessThanOrEqual(budget);
});

test('a home folder that is a repository gives only the files that it tracks', async () => {
  const home = makeRepository(scratchHome(), { '.profile': '' });
  writeFiles(home, { 'client/plans.py': 'def merger(): pass', 'scratch/a.txt': '' });
  const env = cleanEnv(home, WITH_GIT);
  await refreshRepository(`${home}/scratch`, env);
  expect(indexedFiles(home, env).map(({ path }) => path)).toEqual(['.profile']);
});
