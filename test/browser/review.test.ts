import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { jsonLines } from '../support/scratch.ts';
import { claudeStore } from '../support/stores/claude.ts';
import { cartFix } from '../support/work.ts';
import { openStores, showHistory } from './support/history.ts';
import { checkScreen } from './support/workbench.ts';

const later = Array.from({ length: 60 }, (_, at) => `Later ${at + 1}.`);

test('the outline leads to a message, and follows the session as it grows', async () => {
  const { page, stores, cwd } = await openStores((folder) => [
    claudeStore(1, [...cartFix(folder), ...later], { cwd: folder }),
  ]);
  const { preview, button } = await showHistory(page);
  await button('Outline').click();
  const outline = preview.getByRole('navigation', { name: 'Outline' });
  await outline.getByRole('button', { name: 'commit 1a2b3c4 Round totals' }).click();
  await preview.locator('[aria-current]').getByText('git commit').waitFor();
  await checkScreen(page, 'outline');

  const { rows, file } = claudeStore(1, [...cartFix(cwd), ...later, 'One more thing'], { cwd });
  fs.appendFileSync(path.join(cwd, '..', file), jsonLines(rows.slice(stores[0].rows.length)));
  await expect
    .poll(
      async () => {
        await outline.locator('> div').evaluate((list) => list.scrollTo(0, list.scrollHeight));
        return outline.getByRole('button', { name: /Later 59|One more thing/ }).count();
      },
      { timeout: 20_000 },
    )
    .toBe(2);
});

test('the work log and the scan for secrets open from the palette, and lead into sessions', async () => {
  const token = `ghp_${'Zq7xK2mW9v'.repeat(4).slice(0, 36)}`;
  const start = new Date(Date.now() - 60_000).toISOString();
  const { page, client } = await openStores((cwd) => [
    claudeStore(1, [...cartFix(cwd), 'Log in', `Using ${token}`], { cwd, start }),
  ]);
  await expect.poll(() => client.call('history.list', { limit: 1 })).toHaveLength(1);
  const open = async (name) => {
    await page.keyboard.press('Control+K');
    await page.getByRole('option', { name }).click();
  };
  const shownMessage = page.getByRole('dialog', { name: 'Session' }).locator('[aria-current]');

  await open('Show work log');
  await page.getByRole('button', { name: '7 days' }).click();
  await page.getByText('1a2b3c4 Round totals').waitFor();
  await checkScreen(page, 'work-log');
  await page.getByRole('button', { name: 'Ship it' }).click();
  await shownMessage.getByText('Ship it').waitFor();
  await page.reload();
  await page.getByRole('banner').waitFor();

  await open('Find leaked secrets');
  await page.getByText('1 secret in 1 of 1 session').waitFor();
  await checkScreen(page, 'secrets');
  await page.getByRole('dialog', { name: 'Secrets' }).getByRole('button', { name: /cart/ }).click();
  await shownMessage.getByText('Using ghp_').waitFor();
});

test('the work log goes back to the last day of work', async () => {
  const { page, client } = await openStores((cwd) => [claudeStore(1, cartFix(cwd), { cwd })]);
  await expect.poll(() => client.call('history.list', { limit: 1 })).toHaveLength(1);
  await page.keyboard.press('Control+K');
  await page.getByRole('option', { name: 'Show work log' }).click();
  await page.getByRole('button', { name: 'Earlier: Monday 2026-03-02' }).click();
  await page.getByText('1a2b3c4 Round totals').waitFor();
});
