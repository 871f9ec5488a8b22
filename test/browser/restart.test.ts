import { once } from 'node:events';
import { expect, onTestFinished, test } from 'vitest';
import { WebSocket, WebSocketServer } from 'ws';
import { claudeStore } from '../support/stores/claude.ts';
import { openStores, showHistory } from './support/history.ts';
import { worktreeRow } from './support/terminals.ts';
import { checkScreen, expectTexts, openWorkbench } from './support/workbench.ts';

test('with the server stopped a search says so, and after each restart the window is back where it was', async () => {
  const { page, server, client, home } = await openStores(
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
  await server.connect();
  await page.waitForURL(`http://127.0.0.1:${server.address().port}/`);
  await expectTexts(titles, ['Fix the cart']);
  expect(await search.inputValue()).toBe('cart');

  await dialog.getByRole('button', { name: 'Close', exact: true }).click();
  await server.kill();
  await page.getByText('The server has stopped').waitFor();
  const draft = 'too long for a cookie '.repeat(400);
  await message.fill(draft);
  await page.getByText('too long to keep').waitFor();
  await server.connect();
  await page.waitForURL(`http://127.0.0.1:${server.address().port}/`);
  await expect.poll(() => message.inputValue()).toBe(draft);
  await worktreeRow(page, 'notes').and(page.locator('[aria-current=true]')).waitFor();
});

test('a program that takes the port is told nothing, and one without the secret gets no link', async () => {
  const { page, server, client } = await openWorkbench();
  const { port } = server.address();
  const secret = await client.call('server.rejoinSecret');
  expect(
    await page.evaluate('JSON.stringify([localStorage, sessionStorage, document.cookie])'),
  ).not.toContain(secret);
  await server.stop();
  const stranger = new WebSocketServer({ host: '127.0.0.1', port });
  onTestFinished(() => stranger.close());
  const [window] = await once(stranger, 'connection');
  const heard: object[] = [];
  window.on('message', (data) => {
    heard.push(JSON.parse(String(data)));
    window.send(JSON.stringify({ answer: 'AAAA', link: 'http://127.0.0.1:1/' }));
  });
  await once(window, 'close');
  expect(heard).toEqual([{ challenge: expect.any(String) }]);
  await page.close();
  await new Promise((resolve) => stranger.close(resolve));

  await server.connect();
  async function rejoin(shown, origin = `http://127.0.0.1:${port}`) {
    const socket = new WebSocket(`ws://127.0.0.1:${port}/api`, { origin });
    await once(socket, 'open');
    socket.send(JSON.stringify({ challenge: 'any' }));
    await once(socket, 'message');
    socket.send(JSON.stringify({ secret: shown, cwd: '/', place: {} }));
    return String((await Promise.race([once(socket, 'message'), once(socket, 'close')]))[0]);
  }
  expect(await rejoin('a guess')).toBe('4403');
  await expect(rejoin(secret, 'http://127.0.0.1:1')).rejects.toThrow('hang up');
  expect(await rejoin(secret)).toContain(`:${server.address().port}/#`);
  expect((await fetch(`http://127.0.0.1:${port}/`)).status).toBe(410);
});
