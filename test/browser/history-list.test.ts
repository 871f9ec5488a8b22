import { expect, test } from 'vitest';
import { cliIn } from '../support/cli.ts';
import { eventsOf } from '../support/server.ts';
import { claudeStore } from '../support/stores/claude.ts';
import { codexStore } from '../support/stores/codex.ts';
import { openStores, showHistory } from './support/history.ts';
import { checkScreen, expectTexts } from './support/workbench.ts';

const sessions = (cwd) => [
  claudeStore(1, ['Fix the cart', 'It was the vouchers.'], { cwd, start: new Date().toISOString() }),
  claudeStore(2, ['Speed up search', 'An index.'], { cwd: '/a/my site', start: '2025-03-04T11:00:00Z' }),
  codexStore(3, ['Empty the cart', 'Done.'], { cwd: '/b/my site', start: '2025-03-04T10:00:00Z' }),
];
const ALL = ['Fix the cart', 'Speed up search', 'Empty the cart'];

async function openList() {
  const workbench = await openStores(sessions);
  const history = await showHistory(workbench.page);
  await expectTexts(history.titles, ALL);
  const pick = async (menu, item) => {
    await history.dialog.getByRole('button', { name: menu }).click();
    await workbench.page.getByRole('menuitem', { name: item }).click();
    await workbench.page.getByRole('menu').waitFor({ state: 'detached' });
  };
  return { ...workbench, ...history, pick };
}

test('rows stand under their days, and menus write the filters into the query', async () => {
  const { page, dialog, titles, search, pick } = await openList();
  const days = dialog.locator('.session-day');
  await expectTexts(days, [expect.stringMatching(/^(?:Today|Yesterday)$/), 'Tuesday, March 4, 2025']);
  await pick('Project:', 'a/my site');
  await expectTexts(titles, ['Speed up search']);
  await expectTexts(days, ['Tuesday, March 4, 2025']);
  expect(await search.inputValue()).toBe('project:"a/my site" ');
  await pick('Project: a/my site', 'Any project');

  await page.keyboard.type('cart');
  await expectTexts(days, []);
  await pick('Agent:', 'Codex');
  await expectTexts(titles, ['Empty the cart']);
  await pick('Agent: Codex', 'Claude Code');
  await pick('Period:', 'Past week');
  await expectTexts(titles, ['Fix the cart']);
  expect(await search.inputValue()).toBe('after:7d agent:claude cart');
  await checkScreen(page, 'history-filters');
  await search.fill('before:2026');
  await dialog.getByRole('button', { name: 'Period: before:2026' }).waitFor();
});

test('the list is widened by pointer and by keyboard, and stays so', async () => {
  const { page, dialog, client } = await openList();
  const width = async () => (await dialog.getByRole('listbox').boundingBox()).width;
  const [before, divider] = [await width(), dialog.getByRole('separator', { name: 'Resize the list' })];
  await divider.hover();
  await page.mouse.down();
  await page.mouse.move(700, 400);
  await page.mouse.up();
  await expect.poll(width).toBeGreaterThan(before + 150);
  const dragged = await width();
  await divider.press('ArrowRight');
  await expect.poll(width).toBeGreaterThan(dragged);
  const widened = await width();
  const saved = eventsOf(client, 'preferences.watch');
  await expect.poll(() => saved.at(-1)?.historyListShare).toBeGreaterThan(0.58);
  await page.reload();
  await showHistory(page);
  await expect.poll(width).toBe(widened);
});

test('clearing takes only what the search lists, and a deleted session can be re-added', async () => {
  const { page, home, titles, search, button, pick } = await openList();
  await button('Favorites').click();
  await button('History actions').click();
  await expectTexts(page.getByRole('menuitem'), ['Import a session…', 'Re-add a deleted session…']);
  await page.keyboard.press('Escape');
  await button('Recent').click();
  await search.fill('vouchers');
  await pick('History actions', 'Delete the matches');
  await expectTexts(page.getByRole('list', { name: 'Sessions to delete' }).locator('strong'), [
    'Fix the cart',
  ]);
  await page.getByRole('button', { name: 'Delete', exact: true }).click();
  await search.fill('');
  await expectTexts(titles, ALL.slice(1));

  await pick('History actions', 'Re-add');
  await page.getByLabel('Filter', { exact: true }).fill('the CART');
  await page.getByRole('list', { name: 'Deleted sessions' }).getByText('Fix the cart').waitFor();
  await checkScreen(page, 'deleted-sessions');
  await page.getByRole('button', { name: 'Re-add' }).click();
  await page.getByText('No deleted sessions').waitFor();
  await page.keyboard.press('Escape');
  await expectTexts(titles, ALL);
  // Waits for the purge, which runs in a process of its own.
  cliIn(home).run('refresh');
});

test('the tab of a deleted session says so, and brings it back', async () => {
  const { page, home, row, client, stores } = await openList();
  await row('Fix the cart').dblclick();
  await expectTexts(page.getByRole('tab'), ['Fix the cart']);
  await client.call('session.delete', { refs: [stores[0].ref] });
  await page.getByText('This tab’s session was deleted').waitFor();
  await checkScreen(page, 'deleted-tab');
  await page.getByRole('button', { name: 'Re-add' }).click();
  await page.getByText('It was the vouchers.').waitFor();
  await expectTexts(page.getByRole('tab'), ['Fix the cart']);
  cliIn(home).run('refresh');
});

test('a blank title undoes a rename', async () => {
  const { page, titles, act } = await openList();
  for (const [from, typed, to] of [
    ['Fix the cart', 'Basket', 'Basket'],
    ['Basket', '', 'Fix the cart'],
  ]) {
    await act(from, 'Rename');
    await page.getByLabel('Title', { exact: true }).fill(typed);
    await page.keyboard.press('Enter');
    await expectTexts(titles, [to, ...ALL.slice(1)]);
  }
});
