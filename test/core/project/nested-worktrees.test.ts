import path from 'node:path';
import { expect, test } from 'vitest';
import { recentRefs } from '../../../src/core/history/organise/delete.ts';
import { openHistory } from '../../support/history.ts';
import { git, makeRepository } from '../../support/repository.ts';
import { scratchHome, writeFiles } from '../../support/scratch.ts';
import { claudeStore } from '../../support/stores/claude.ts';

test('a worktree inside another has its own history, which the outer one neither lists nor clears', async () => {
  const home = scratchHome();
  const main = makeRepository(path.join(home, 'shop'));
  const inner = path.join(main, '.worktrees', 'cart');
  git(main, 'worktree', 'add', '-b', 'cart', inner);
  const [top, below, nested] = [main, path.join(main, 'src'), path.join(inner, 'src')].map((cwd, at) => {
    const { ref, files } = claudeStore(at + 1, ['Fix the checkout', 'Done.'], { cwd });
    writeFiles(home, files);
    return ref;
  });
  const history = openHistory(home);
  await history.refresher.refresh();
  const found = (cwd) => history.search('checkout --here', { cwd }).sessions.map(({ ref }) => ref);
  for (const refs of [recentRefs(history, main), found(main)])
    expect(refs.sort()).toEqual([top, below].sort());
  expect([recentRefs(history, inner), found(inner)]).toEqual([[nested], [nested]]);
  expect(recentRefs(history, home)).toHaveLength(3);
});
