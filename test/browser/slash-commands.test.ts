import { expect, test } from 'vitest';
import { cliIn } from '../support/cli.ts';
import { openChatPage } from './support/chat.ts';
import { checkScreen, expectTexts } from './support/workbench.ts';

test('the composer completes and runs the shared commands, which make no session', async () => {
  const { page, home, message, send, say } = await openChatPage();
  const dialog = page.getByRole('dialog');
  async function shows(command, text) {
    await send(command);
    await dialog.getByText(text).first().waitFor();
    await page.keyboard.press('Escape');
    await dialog.waitFor({ state: 'detached' });
  }
  await message.fill('/');
  await expectTexts(
    page.getByRole('listbox', { name: 'Commands' }).locator('code'),
    '/new /sessions /resume /threads /index /repo /memory /context /fork /read-only /promote /retry'.split(
      ' ',
    ),
  );
  await message.fill('/memory a');
  await message.press('Tab');
  await page.keyboard.type('Prices are in cents\n');
  await page.getByText('Added note 1.').waitFor();
  await shows('/memory', 'Prices are in cents');
  await send('/memory edit 7 nothing');
  await page.getByText('has no note 7').waitFor();
  await expect.poll(() => message.inputValue()).toBe('/memory edit 7 nothing');
  await shows('/sessions', 'Recent');
  expect(cliIn(home).json('list').sessions).toEqual([]);

  await say('apples', 'Try write');
  await send('/new');
  await expectTexts(page.getByRole('tab'), ['About apples', 'New chat']);
  await shows('/threads apples', 'About apples');
  await send('/resume');
  await dialog.getByRole('option', { name: /About apples/ }).click();
  await page.getByRole('tab', { name: 'About apples', selected: true }).waitFor();
});

test('any message becomes a note, and /context shows and switches all that is sent', async () => {
  const { page, home, cwd, pane, client, send, say } = await openChatPage();
  await say('Prices are in cents', 'Try write');
  const prompt = pane.getByRole('article', { name: 'You' });
  await prompt.hover();
  await prompt.getByRole('button', { name: 'Save as note' }).click();
  await page.getByText('Saved note 1.').waitFor();
  const cli = cliIn(home, {}, cwd);
  const [note] = cli.json('memory').notes;
  expect(note.text).toBe('Prices are in cents');
  expect(cli.json('show', note.ref).messages[0].id).toBe(note.messageId);

  const [{ id }] = (await client.call('server.status')).tabs;
  await client.call('chat.attach', { id, path: 'readme.md' });
  await client.call('chat.upload', { id, name: 'extra.txt', data: btoa('more') });
  await send('/context');
  await page.getByRole('checkbox', { name: /readme\.md about \d+ tokens/ }).waitFor();
  await checkScreen(page, 'chat-context');
  await page.getByRole('checkbox', { name: /extra\.txt/ }).click();
  await page.getByRole('checkbox', { name: /Project memory about \d+ tokens/ }).uncheck();
  await page.keyboard.press('Escape');
  await say('two', 'You said “two”, and sent readme.md.');
  await send('/context on memory');
  await page.getByText('Switched on: memory').waitFor();
  await say('three', 'You said “three”, and sent Project memory.');
});
