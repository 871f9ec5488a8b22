import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { cliIn } from '../support/cli.ts';
import { writeFiles } from '../support/scratch.ts';
import { claudeStore } from '../support/stores/claude.ts';
import { openStores, showHistory } from './support/history.ts';
import { checkScreen, expectTexts } from './support/workbench.ts';

test('a large store shows its progress while it is read, and then its sessions', async () => {
  const { page, home, cwd } = await openStores(() => []);
  const { dialog, titles } = await showHistory(page);
  await dialog.getByText('No local sessions yet').waitFor();
  // The bar may be gone before a poll would see it.
  await page.evaluate(`new MutationObserver(() => {
    const bar = document.querySelector('progress');
    if (bar) window.seen = { label: bar.labels[0].textContent, total: bar.max };
  }).observe(document.body, { childList: true, subtree: true })`);

  const staging = path.join(home, 'staging');
  const replies = Array.from({ length: 6000 }, (_, n) => `Step ${n} of the plan. `.repeat(200));
  writeFiles(staging, claudeStore(1, ['A long one', ...replies], { cwd }).files);
  fs.renameSync(path.join(staging, '.claude'), path.join(home, '.claude'));

  await expectTexts(titles, ['A long one']);
  await expect.poll(() => dialog.locator('.status-line').innerText()).toBe('1 session');
  const { label, total } = await page.evaluate('window.seen');
  expect(label).toBe('Reading conversations');
  expect(total).toBeGreaterThan(10_000_000);
});

test('Clear Recent asks, and spares the favorites', async () => {
  const { page } = await openStores((cwd) => [
    claudeStore(1, ['Passing', 'Yes'], { cwd }),
    claudeStore(2, ['Lasting', 'Yes'], { cwd }),
  ]);
  const { dialog, titles, act, button } = await showHistory(page);
  await act('Lasting', /favorites/i);
  await button('Favorites').click();
  await expectTexts(titles, ['Lasting']);
  await button('Recent').click();
  await dialog.getByRole('button', { name: 'History actions' }).click();
  await page.getByRole('menuitem', { name: 'Clear Recent…' }).click();
  await page.getByRole('list', { name: 'Sessions to delete' }).getByText('Passing').waitFor();
  await page.getByRole('button', { name: 'Delete', exact: true }).click();
  await expectTexts(titles, ['Lasting']);
});

test('Clear Recent asks a second time for what exists nowhere else', async () => {
  const { page, home, stores } = await openStores((cwd) => [
    claudeStore(1, ['Passing', 'Yes'], { cwd }),
    claudeStore(2, ['Last copy', 'Yes'], { cwd }),
  ]);
  cliIn(home).json('refresh');
  fs.rmSync(path.join(home, stores[1].file));
  const { dialog, titles } = await showHistory(page);
  await dialog.getByRole('button', { name: 'History actions' }).click();
  await page.getByRole('menuitem', { name: 'Clear Recent…' }).click();
  await page.getByText('Exists nowhere else: the session.').waitFor();
  await checkScreen(page, 'delete-many');
  await page.getByRole('button', { name: 'Delete', exact: true }).click();
  await checkScreen(page, 'delete-last-copies');
  await page.getByRole('button', { name: 'Delete only the others' }).click();
  await expectTexts(titles, ['Last copy']);
  // Waits for the purge, which runs in a process of its own.
  cliIn(home).run('refresh');
});
