import { once } from 'node:events';
import http from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { WebSocket } from 'ws';
import { Client } from '../../src/apps/client/client.ts';
import { claudeStore } from '../support/stores/claude.ts';
import { openStores, showHistory } from './support/history.ts';
import { worktreeRow } from './support/terminals.ts';
import { checkScreen, expectTexts, openWorkbench, placeIsLeft } from './support/workbench.ts';

test('with the server stopped a search says so, and after each restart a new link carries on from there', async () => {
  const { page, server, client, home, visit } = await openStores(
    (cwd) => [
      claudeStore(1, ['Fix the cart', 'Yes.'], { cwd }),
      claudeStore(2, ['Write a post', 'Yes.'], { cwd }),
    ],
    { 'notes/todo.md': '' },
  );
  await page.getByRole('button', { name: 'Add a project' }).click();
  await page.getByRole('textbox', { name: 'Folder' }).fill(`${home}/notes`);
  await page.keyboard.press('Enter');
  await page.getByRole('dialog').waitFor({ state: 'detached' });
  await client.call('tab.open', { worktree: `${home}/notes`, kind: 'chat' });
  const message = page.getByLabel('Message', { exact: true });
  await message.waitFor();
  const { dialog, search, titles } = await showHistory(page);
  await expect.poll(() => titles.count()).toBe(2);

  await server.stop();
  await search.fill('cart');
  await dialog.getByText('The server has stopped').waitFor();
  await expectTexts(titles, []);
  expect(await dialog.getByText('No match').count()).toBe(0);
  await checkScreen(page, 'history-offline');
  await visit(page);
  await expectTexts(titles, ['Fix the cart']);
  expect(await search.inputValue()).toBe('cart');

  await dialog.getByRole('button', { name: 'Close', exact: true }).click();
  await server.kill();
  await page.getByText('The server has stopped').waitFor();
  const draft = 'typed meanwhile';
  await message.fill(draft);
  await expect.poll(() => page.evaluate('document.cookie')).toContain('rethread-draft-');
  await message.fill('too long for a cookie '.repeat(400));
  await page.getByText('too long to keep').waitFor();
  await visit(page);
  await expect.poll(() => message.inputValue()).toBe(draft);
  await worktreeRow(page, 'notes').and(page.locator('[aria-current=true]')).waitFor();
});

test('a new link returns to the selection and to how far the list and the preview were scrolled, once', async () => {
  const turns = Array.from({ length: 80 }, (_, at) => `Passage ${at}`);
  const { page, server, visit } = await openStores((cwd) =>
    Array.from({ length: 50 }, (_, at) => claudeStore(at + 1, [`Fix part ${at}`, ...turns], { cwd })),
  );
  const { dialog, search, preview } = await showHistory(page);
  const selected = dialog.locator('.session-row[aria-selected=true]');
  await selected.waitFor();
  for (let row = 1; row <= 35; row++) {
    await dialog.locator(`#history-row-${row}`).waitFor();
    await search.press('ArrowDown');
  }
  const title = await dialog.locator('#history-row-35 .session-title').innerText();
  await preview.getByRole('heading', { name: title, exact: true }).waitFor();
  const passage = preview.getByText('Passage 0', { exact: true });
  await preview.getByRole('group', { name: 'Transcript' }).press('Home');
  await passage.waitFor();
  const heightOf = async (locator) => (await locator.boundingBox()).y;
  const [rowWas, passageWas] = [await heightOf(selected), await heightOf(passage)];

  await server.stop();
  await placeIsLeft(page);
  await visit(page);
  await expectTexts(selected.locator('.session-title'), [title]);
  const [ROW_PX, LINE_PX] = [90, 20];
  await expect.poll(async () => Math.abs((await heightOf(selected)) - rowWas)).toBeLessThan(ROW_PX);
  await expect.poll(async () => Math.abs((await heightOf(passage)) - passageWas)).toBeLessThan(LINE_PX);

  await page.goto('about:blank');
  await visit(page);
  expect(await dialog.count()).toBe(0);
});

test('of two windows, the one that was used last is carried on', async () => {
  const { page, server, visit } = await openStores((cwd) => [
    claudeStore(1, ['Fix the cart', 'Yes.'], { cwd }),
  ]);
  const idle = await page.context().newPage();
  await visit(idle);
  await (await showHistory(idle)).search.fill('earlier');
  await (await showHistory(page)).search.fill('cart');
  await server.stop();
  await expect.poll(async () => (await page.context().cookies()).length).toBe(2);
  await visit(idle);
  await expect.poll(() => idle.getByRole('combobox', { name: 'Search sessions' }).inputValue()).toBe('cart');
  expect(await page.context().cookies()).toEqual([]);
});

test('stopping ends a window’s access, and a program that takes its port can read nothing', async () => {
  const { page, server, home } = await openWorkbench();
  const { port } = server.address();
  await (await showHistory(page)).search.fill('walrus');
  await server.stop();
  await placeIsLeft(page);
  await server.connect();

  // The new server has left the old port free.
  const heard: string[] = [];
  const stranger = http.createServer(({ headers }, response) => {
    heard.push(headers.cookie ?? '');
    response.end();
  });
  onTestFinished(() => void stranger.close());
  await once(stranger.listen(port, '127.0.0.1'), 'listening');
  await page.reload();
  const cookie = Buffer.from(heard[0].replace(/^[^=]+=/, ''), 'base64').toString();
  const stored = await page.evaluate('JSON.stringify(localStorage)');
  expect(cookie).not.toBe('');
  for (const secret of ['walrus', home]) expect(cookie + stored).not.toContain(secret);

  const socket = new WebSocket(`ws://127.0.0.1:${server.address().port}/api`);
  const credentials = JSON.parse(JSON.parse(stored).rethread);
  await expect(Client.connect(socket, credentials)).rejects.toMatchObject({ code: 'refused' });
});
