import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { addCommand } from '../agents/support/programs.ts';
import { replaced } from '../support/blame.ts';
import { chatHome } from '../support/chat.ts';
import { cliIn } from '../support/cli.ts';
import { writeFiles } from '../support/scratch.ts';
import { serverIn } from '../support/server.ts';
import { claudeCall, claudeResult, claudeStore } from '../support/stores/claude.ts';
import { openEditor } from './editor.ts';

// One story, since an editor is slow to start.
test('the packaged extension works in code-server', { timeout: 900_000 }, async () => {
  const { home, cwd } = chatHome({}, { 'project/cart.txt': 'let total\nlet count\n', 'bin/.keep': '' });
  const read = claudeCall('t1', 'Read', { file_path: path.join(cwd, 'cart.txt') });
  const edit = replaced('t2', path.join(cwd, 'cart.txt'), 'let total', 'let total\nlet count');
  const cart = claudeStore(1, ['Fix the rounding', read, claudeResult('t1', 'let total'), ...edit, 'Done.'], {
    cwd,
  });
  const deploy = claudeStore(2, ['Ship it', 'The zeppelin is deployed.'], { cwd });
  writeFiles(home, { ...cart.files, ...deploy.files });
  addCommand(path.join(home, 'bin'), 'claude', [
    '/bin/sh',
    '-c',
    'echo "agent got $*"; read -r line',
    'claude',
  ]);
  const cli = cliIn(home, {}, cwd);
  cli.json('refresh');
  const server = serverIn(home, { cwd });
  const { page, panel, shell, quickPick, choose, run } = await openEditor(home, cwd);
  const pane = panel.locator('.pane:not([inert])');
  const sees = (text) => pane.getByText(text).first().waitFor();
  const openFile = async (name) => {
    await run('Go to File...');
    await quickPick.getByRole('textbox').fill(name);
    await choose(name);
    await page.locator(`.monaco-editor.focused[data-uri$="${name}"]`).waitFor();
  };

  // It starts the server itself.
  expect(cli.json('status').running).toBe(false);
  await run('Rethread: New Chat');
  await sees('New session with scripted');
  expect(cli.json('status').tabs).toMatchObject([{ worktree: cwd, ref: null }]);

  await openFile('readme.md');
  await openFile('cart.txt');
  await page.keyboard.press('Shift+ArrowDown');
  await run('Rethread: Attach Selection');
  await sees('cart.txt:1');
  await run('Rethread: Attach Open Files');
  await expect
    .poll(() => pane.getByRole('list', { name: 'Attached files' }).getByRole('listitem').allInnerTexts())
    .toEqual(['cart.txt:1', 'readme.md', 'cart.txt']);
  await pane.getByLabel('Message', { exact: true }).fill('look');
  await pane.getByRole('button', { name: 'Send' }).click();
  await sees('and sent cart.txt:1, readme.md, cart.txt.');
  await panel.getByRole('tab', { name: 'About look' }).waitFor();
  const { messages } = cli.json('show', cli.json('status').tabs[0].ref);
  expect(messages[0].parts.map(({ text }) => text.trim())).toEqual([
    'look',
    'let total',
    'first version',
    'let total\nlet count',
  ]);

  await openFile('cart.txt');
  await page.keyboard.press('Control+A');
  await run('Rethread: Which Session Wrote This?');
  await quickPick.getByRole('option', { name: /Fix the rounding.*wrote 1 of the 2 lines/ }).waitFor();
  await page.keyboard.press('Enter');
  await panel.getByRole('dialog', { name: 'Session' }).locator('[aria-current]').getByText('Edit').waitFor();

  await run('Rethread: Sessions That Touched This File');
  await expect
    .poll(() => quickPick.getByRole('option').allInnerTexts())
    .toEqual([expect.stringContaining('Fix the rounding')]);
  await choose('Fix the rounding');
  await choose('Open as a chat');
  await panel.getByRole('tab', { name: 'Fix the rounding', selected: true }).waitFor();

  await run('Rethread: Open Session Menu');
  await panel.getByRole('option', { name: /About look/ }).click();
  await panel.getByRole('tab', { name: 'About look', selected: true }).waitFor();

  await run('Rethread: Search History');
  await quickPick.getByRole('option', { name: 'Ship it' }).waitFor();
  await quickPick.getByRole('textbox').fill('zeppelin');
  await expect
    .poll(() => quickPick.getByRole('option').allInnerTexts())
    .toEqual([expect.stringContaining('zeppelin is deployed')]);
  await page.keyboard.press('Enter');
  await choose('Resume in the terminal');
  await page.locator('.xterm-rows').getByText(`--resume ${deploy.id}`).waitFor();
  await page.keyboard.press('Enter');

  await server.stop();
  await shell.getByRole('button', { name: 'Start Rethread' }).click();
  await sees('You said “look”');
  await server.stop();
  await shell.getByText('The server has stopped.').waitFor();
  fs.writeFileSync(path.join(cwd, 'readme.md'), 'second version');
  await page.reload();
  await expect.poll(() => panel.getByRole('tab').allInnerTexts()).toEqual(['About look', 'Fix the rounding']);
  await sees('Changed since it was attached: readme.md');
  await pane.getByRole('article', { name: 'You' }).getByText('readme.md').click();
  await sees('first version');

  const look = () =>
    panel.locator('html').evaluate((root) => [root.dataset.theme, root.style.getPropertyValue('--surface')]);
  await expect.poll(look).toEqual(['light', '#ffffff']);
  await run('Preferences: Color Theme');
  await quickPick.getByPlaceholder(/Select Color Theme/).fill('Monokai');
  await choose('Monokai');
  await expect.poll(look).toEqual(['dark', '#272822']);
});
