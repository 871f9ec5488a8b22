import { expect, test } from 'vitest';
import { blameHome, TAX, TOTAL, wrote } from '../support/blame.ts';
import { WITH_GIT } from '../support/repository.ts';
import { checkScreen, expectTexts, openWorkbench } from './support/workbench.ts';

test('the palette says which session wrote a line, and shows the edit', async () => {
  const { home, shop, cart, session, commit } = blameHome();
  const chatter = Array.from({ length: 60 }, (_, at) => `Remark ${at}`);
  session(1, 1, ['Add up the cart, rounding to even', ...wrote('a', cart, TOTAL), 'Rounded.', ...chatter]);
  session(2, 2, ['Work out the sales tax', ...wrote('b', cart, TAX)]);
  commit(3, 'Prices', { 'src/cart.ts': TOTAL + TAX });
  const { page } = await openWorkbench({ home, cwd: shop, env: WITH_GIT });

  await page.keyboard.press('ControlOrMeta+K');
  await page.getByRole('option', { name: 'Which session wrote this line?' }).click();
  await page.getByLabel('File and line').fill('src/cart.ts:2');
  await page.keyboard.press('Enter');
  const dialog = page.getByRole('dialog', { name: 'History' });
  await expectTexts(dialog.locator('.snippet'), [
    'wrote this line and 3 others beside it: Add up the cart, rounding to even',
  ]);
  await expect
    .poll(() => dialog.getByRole('region', { name: 'Preview' }).locator('[aria-current]').innerText())
    .toContain('cart.ts');
  expect(await dialog.locator('[aria-current] .fold-line').getAttribute('aria-expanded')).toBe('true');
  await checkScreen(page, 'history-blame');

  const search = dialog.getByRole('combobox', { name: 'Search sessions' });
  await search.fill('commit:HEAD');
  await expect.poll(() => dialog.getByRole('option').count()).toBe(2);
  await search.fill('blame:src/none.ts');
  await dialog.getByText('There is no file').waitFor();
});
