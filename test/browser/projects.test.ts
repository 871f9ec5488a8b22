import fs from 'node:fs';
import { expect, test } from 'vitest';
import { cliIn } from '../support/cli.ts';
import { SETTINGS } from '../support/history.ts';
import { git, makeRepository, WITH_GIT } from '../support/repository.ts';
import { scratchHome, writeFiles } from '../support/scratch.ts';
import { claudeStore } from '../support/stores/claude.ts';
import { showHistory } from './support/history.ts';
import { checkScreen, expectTexts, openWorkbench } from './support/workbench.ts';

test('a window follows its repository when that is renamed, with its tabs and sessions', async () => {
  const home = scratchHome();
  const shop = makeRepository(`${home}/shop`, { a: '' });
  git(home, 'clone', 'shop', 'review');
  writeFiles(home, {
    ...claudeStore(1, ['Fix the cart', 'Done.'], { cwd: shop }).files,
    ...claudeStore(2, ['Read the diff', 'Done.'], { cwd: `${home}/review` }).files,
  });
  const { page } = await openWorkbench({ home, cwd: shop, env: WITH_GIT });
  await page.getByRole('button', { name: /Fix the cart/ }).click();
  await page.getByRole('group', { name: 'shop' }).getByText('review · main').waitFor();
  fs.renameSync(shop, `${home}/storefront`);
  await expect
    .poll(
      async () => {
        await page.evaluate("dispatchEvent(new Event('focus'))");
        return page.locator('.worktree [aria-current=true]').getAttribute('title');
      },
      { timeout: 20_000 },
    )
    .toBe(`${home}/storefront`);
  await expectTexts(page.getByRole('tab'), ['Fix the cart']);
  await checkScreen(page, 'projects-clones');
  expect(cliIn(home, {}, `${home}/storefront`).json('list', '--here').sessions).toHaveLength(1);
});

test('a session whose worktree was removed offers the main one, or to make it again', async () => {
  const home = scratchHome({ [SETTINGS]: { agents: { claude: { command: '/bin/cat' } } } });
  const shop = makeRepository(`${home}/shop`, { a: '' });
  git(shop, 'worktree', 'add', '../fix', '-b', 'fix/cart');
  writeFiles(
    home,
    claudeStore(1, ['Fix the cart', 'Done.'], { cwd: `${home}/fix`, extra: { gitBranch: 'fix/cart' } }).files,
  );
  cliIn(home).json('refresh');
  git(shop, 'worktree', 'remove', '../fix');
  const { page } = await openWorkbench({ home, cwd: shop, env: WITH_GIT });
  await (await showHistory(page)).act('Fix the cart', /^Fork/);
  await page.getByRole('button', { name: `Work in ${shop} (the main worktree)` }).waitFor();
  await checkScreen(page, 'projects-worktree-gone');
  await page.getByRole('button', { name: 'Make the worktree again, from its branch fix/cart' }).click();
  await page.getByRole('button', { name: 'Fork', exact: true }).click();
  await expect.poll(() => fs.existsSync(`${home}/fix/a`)).toBe(true);
});
