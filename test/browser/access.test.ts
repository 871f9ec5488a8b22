import { once } from 'node:events';
import http from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { checkScreen, expectTexts, newPage, openWorkbench } from './support/workbench.ts';

test('a page with no link, or a used one, shows nothing and says how to get in', async () => {
  const { home, client } = await openWorkbench();
  await client.call('tab.open', { worktree: home, kind: 'chat', title: 'Billing' });
  const link = await client.call('server.link', {});
  const [first, second] = [await newPage(), await newPage()];
  await first.goto(link);
  await expectTexts(first.getByRole('tab'), ['Billing']);
  expect([first.url(), await first.context().cookies()]).toEqual([link.split('#')[0], []]);

  await second.goto(first.url());
  await second.getByText('needs a link of its own').waitFor();
  await second.goto(link);
  await second.getByText('has been used or has expired').waitFor();
  await checkScreen(second, 'locked-out');
  expect(await second.content()).not.toContain('Billing');
  await second.goto(await client.call('server.link', {}));
  await expectTexts(second.getByRole('tab'), ['Billing']);
});

test('a page on another port of the same browser gets no secret, file or socket', async () => {
  const { page } = await openWorkbench();
  const { host } = new URL(page.url());
  const probe = `Promise.all([
    localStorage.length > 0,
    new Promise((resolve) => {
      const socket = new WebSocket('ws://${host}/api');
      socket.onopen = () => resolve(true);
      socket.onerror = () => resolve(false);
    }),
    new Promise((resolve) => {
      const image = Object.assign(new Image(), { src: 'http://${host}/icon.svg' });
      image.onload = () => resolve(true);
      image.onerror = () => resolve(false);
    }),
  ])`;
  expect(await page.evaluate(probe)).toEqual([true, true, true]);

  const neighbour = http.createServer((_, response) => response.end('Another app')).listen(0, '127.0.0.1');
  onTestFinished(() => void neighbour.close());
  await once(neighbour, 'listening');
  await page.goto(`http://127.0.0.1:${neighbour.address().port}/`);
  expect(await page.evaluate(probe)).toEqual([false, false, false]);
});
