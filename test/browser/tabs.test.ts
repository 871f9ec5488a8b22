import { expect, test } from 'vitest';
import { checkScreen, expectTexts, newPage, openWorkbench } from './support/workbench.ts';

const tabs = (page) => page.getByRole('tab');
const activeTab = (page) => page.getByRole('tab', { selected: true });

async function addTab(page, title) {
  await page.getByRole('button', { name: 'New', exact: true }).click();
  await page.getByRole('tab', { name: 'New chat' }).dblclick();
  await page.getByLabel('Tab title').fill(title);
  await page.keyboard.press('Enter');
  await page.getByRole('tab', { name: title }).waitFor();
}

test('tabs and unsent drafts survive a reload and a crash', async () => {
  const { page, server, visit } = await openWorkbench();
  await checkScreen(page, 'start-empty');
  await addTab(page, 'Billing');
  await addTab(page, 'Search');
  const message = page.getByRole('tabpanel', { name: 'Search' }).getByLabel('Message', { exact: true });
  await message.fill('half a thought');

  await page.reload();
  await expectTexts(tabs(page), ['Billing', 'Search']);
  await expect.poll(() => message.inputValue()).toBe('half a thought');

  await server.kill();
  await page.getByText('The server has stopped').waitFor();
  await visit(page);
  await expectTexts(activeTab(page), ['Search']);
  expect(await message.inputValue()).toBe('half a thought');
});

test('two windows see and keep each other’s changes', async () => {
  const { page, visit } = await openWorkbench();
  const other = await newPage();
  await visit(other);
  await addTab(page, 'One');
  await addTab(other, 'Two');
  await tabs(page)
    .nth(1)
    .dragTo(tabs(page).first(), { targetPosition: { x: 4, y: 10 } });
  await expectTexts(tabs(other), ['Two', 'One']);
  await other.keyboard.press('Alt+W');
  await expectTexts(tabs(page), ['One']);
});

test('the palette, the session menu and hotkeys work without a mouse', async () => {
  const { page } = await openWorkbench();
  await addTab(page, 'One');
  await page.keyboard.press('Control+K');
  await page.getByRole('dialog', { name: 'Commands' }).waitFor();
  await checkScreen(page, 'palette');
  await page.keyboard.type('chat new');
  await page.keyboard.press('Enter');
  await expectTexts(activeTab(page), ['New chat']);

  await page.keyboard.press('Alt+S');
  await page.getByRole('combobox', { name: 'Go to a session' }).fill('one');
  await page.keyboard.press('Enter');
  await expectTexts(activeTab(page), ['One']);
  await page.keyboard.press('Alt+]');
  await expectTexts(activeTab(page), ['New chat']);
});
