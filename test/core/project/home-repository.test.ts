import path from 'node:path';
import { expect, test } from 'vitest';
import { worktreeOf } from '../../../src/core/project/worktree.ts';
import { cliIn } from '../../support/cli.ts';
import { scratchHome, writeFiles } from '../../support/scratch.ts';
import { claudeStore } from '../../support/stores/claude.ts';

test('a repository at the home folder does not join the folders below it', () => {
  const home = scratchHome({
    '.git/HEAD': '',
    'taxes/a': '',
    'diary/a': '',
    'shop/.git/HEAD': '',
    'shop/src/a': '',
  });
  for (const [at, folder] of ['taxes', 'diary', 'shop/src', ''].entries())
    writeFiles(home, claudeStore(at + 1, ['hello'], { cwd: path.join(home, folder) }).files);
  const inTaxes = cliIn(home, {}, path.join(home, 'taxes'));
  const roots = inTaxes.json('stats').projects.map(({ root }) => path.relative(home, root));
  expect(roots.sort()).toEqual(['', 'diary', 'shop', 'taxes']);
  expect(inTaxes.json('list', '--here').sessions).toHaveLength(1);
  inTaxes.run('memory', 'add', 'due in April');
  expect(cliIn(home, {}, path.join(home, 'diary')).json('memory').notes).toEqual([]);
});

test('a folder of another system is its own worktree, whatever the current folder', () =>
  expect(worktreeOf('C:\\shop')).toBe('C:\\shop'));
