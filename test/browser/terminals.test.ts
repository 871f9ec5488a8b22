import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { cliIn } from '../support/cli.ts';
import { fakeAgent } from '../support/fake-agent.ts';
import { writeFiles } from '../support/scratch.ts';
import { claudeStore } from '../support/stores/claude.ts';
import { terminalHome } from '../support/terminal-tabs.ts';
import { showHistory } from './support/history.ts';
import { activePane, enter, expectScreen, openFromMenu, screenOf, whenLive } from './support/terminals.ts';
import { checkScreen, expectTexts, newPage, openWorkbench } from './support/workbench.ts';

/** Takes the whole screen and the mouse, asks where the cursor is, and shows its size and all that it is sent. */
const FULL_SCREEN = String.raw`
let got = '';
const draw = () => process.stdout.write('\x1b[H\x1b[2J\x1b[38;2;200;40;40m漢字\x1b[0m| ' + process.stdout.columns + ' wide\r\ngot ' + got);
process.stdin.setRawMode(true).on('data', (data) => {
  if (String(data) === 'q') process.stdout.write('\x1b[?1000l\x1b[?1049l'), process.exit();
  got += String(data).replaceAll('\x1b', '^');
  draw();
});
process.stdout.on('resize', draw).write('\x1b[?1049h\x1b[?1000;1006;2004h\x1b[H\x1b[6n');
`;

test('a full-screen program keeps its screen, mouse and paste mode through a reload, and a flood can be stopped', async () => {
  const place = terminalHome();
  fakeAgent(place.home, 'full', FULL_SCREEN);
  const { page } = await openWorkbench(place);
  const pane = activePane(page);
  await openFromMenu(page, 'Shell');
  await enter(page, 'echo first$((1 + 1)); full');
  await expectScreen(pane, /漢字\| \d{3} wide\s+got \^\[1;1R/);
  const before = await screenOf(pane);
  await page.reload();
  await expect.poll(() => screenOf(pane)).toBe(before);
  expect(await pane.getByText('漢').evaluate((cell) => getComputedStyle(cell).color)).toBe(
    'rgb(200, 40, 40)',
  );

  await pane.locator('.xterm-screen').click({ position: { x: 2, y: 2 } });
  await pane.locator('textarea').evaluate((input) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData('text/plain', 'pasted');
    input.dispatchEvent(new ClipboardEvent('paste', { clipboardData }));
  });
  await expectScreen(pane, 'got ^[1;1R^[<0;1;1M^[<0;1;1m^[200~pasted^[201~');
  await page.setViewportSize({ width: 900, height: 600 });
  await expectScreen(pane, /\| \d\d wide/);
  await page.keyboard.press('q');
  await expectScreen(pane, 'first2');

  await enter(page, 'yes flood$((2 + 2))');
  await expectScreen(pane, /flood4\s+flood4/);
  await page.keyboard.press('Control+c');
  await enter(page, 'seq 100; echo calm$((3 + 3))');
  await expectScreen(pane, 'calm6');
  await page.keyboard.press('Shift+PageUp');
  await expectScreen(pane, /^60\s*$/m);
});

test('a session is restored in a terminal, and after its history is deleted is one click away', async () => {
  const place = terminalHome();
  const { home, cwd } = place;
  writeFiles(home, claudeStore(1, ['Fix the cart', 'It is fixed.'], { cwd }).files);
  const { page, server, visit } = await openWorkbench(place);
  const pane = activePane(page);
  await page.keyboard.press('Control+Shift+H');
  await page.getByRole('button', { name: 'Session actions' }).click();
  await page.getByRole('menuitem', { name: 'Restore in a terminal' }).click();
  await enter(page, 'more');
  await expectScreen(pane, 'remembers: Fix the cart,more.');
  await (await showHistory(page)).search.fill('"it is fixed"');
  await page.keyboard.press('Enter');
  await page.getByRole('dialog', { name: 'Session', exact: true }).getByText('It is fixed.').waitFor();
  await page.keyboard.press('Escape');
  await page.getByRole('dialog').waitFor({ state: 'detached' });

  await server.stop();
  cliIn(home).json('refresh');
  fs.rmSync(path.join(home, '.claude/projects'), { recursive: true });
  await visit(page);
  await pane.getByText('no longer has this session. This is a fresh session.').waitFor();
  await expectScreen(pane, /^ready \S+\s*$/);
  await checkScreen(page, 'fallback');
  for (const [typed, shown] of [
    ['Basket', 'Basket'],
    ['', 'Fix the cart'],
  ]) {
    await page.getByRole('tab').dblclick();
    await page.getByLabel('Tab title').fill(typed);
    await page.keyboard.press('Enter');
    await expectTexts(page.getByRole('tab'), [shown]);
  }
  await pane.getByRole('button', { name: 'View transcript' }).click();
  await page.getByRole('dialog').getByText('It is fixed.').waitFor();
  await page.keyboard.press('Escape');
  await pane.getByRole('button', { name: 'Put it back and resume' }).click();
  await expectScreen(pane, 'ready 00000000');
  await enter(page, 'again');
  await expectScreen(pane, 'remembers: Fix the cart,more,again.');

  await page.getByRole('tab').click({ button: 'right' });
  await page.getByRole('menuitem', { name: 'Carry on in a chat' }).click();
  await pane.getByLabel('Message', { exact: true }).waitFor();
  await expectTexts(page.getByRole('tab'), ['Fix the cart']);
});

test('a terminal has find, and a program may write the clipboard but not read it', async () => {
  const { page } = await openWorkbench(terminalHome());
  await page.context().grantPermissions(['clipboard-read', 'clipboard-write']);
  const pane = activePane(page);
  await openFromMenu(page, 'Shell');
  await enter(page, 'echo pin$((6 * 7)) first; seq 200; echo PIN$((6 * 7)) last');
  await expectScreen(pane, 'PIN42 last');
  await page.keyboard.press('Control+Shift+F');
  await page.getByLabel('Find in terminal').pressSequentially('pin42');
  await pane.getByText('2 of 2').waitFor();
  await page.keyboard.press('Enter');
  await expectScreen(pane, 'pin42 first');
  await checkScreen(page, 'terminal-find');
  await page.keyboard.press('Escape');

  await enter(
    page,
    String.raw`printf '\033c\033]52;c;${Buffer.from('café').toString('base64')}\a\033]52;c;?\a\033[5n'; cat`,
  );
  await expect.poll(() => page.evaluate('navigator.clipboard.readText()')).toBe('café');
  await page.keyboard.type('end');
  await expectScreen(pane, /^\^\[\[0nend\s*$/);
});

test('typing reaches the shell after its tab is clicked or renamed, and Delete does not close it', async () => {
  const { page } = await openWorkbench(terminalHome());
  await openFromMenu(page, 'Shell');
  await whenLive(page);
  const tab = page.getByRole('tab');
  await tab.click();
  await page.keyboard.type('echo one$((1))\n');
  await expectScreen(activePane(page), 'one1');
  await tab.click({ button: 'right' });
  await page.getByRole('menu').press('Escape');
  await whenLive(page);
  await tab.dblclick();
  await page.getByLabel('Tab title').fill('Build');
  await page.keyboard.press('Enter');
  await page.keyboard.type('echo two$((2))\n');
  await page.keyboard.press('Delete');
  await expectScreen(activePane(page), /two2[^]*\^\[\[3~/);
  await expectTexts(tab, ['Build']);
});

test('the window that was used last sets the size, whatever an idle one does', async () => {
  const { page, visit } = await openWorkbench(terminalHome());
  const idle = await newPage();
  await idle.setViewportSize({ width: 800, height: 600 });
  await visit(idle);
  await openFromMenu(page, 'Shell');
  await whenLive(idle);
  const expectWidth = async (window, digits) => {
    await enter(window, 'clear; while sleep 0.2; do stty size; done');
    await expectScreen(activePane(window), new RegExp(String.raw`(?:\d+ \d{${digits}}\s+){5}$`));
  };
  await idle.setViewportSize({ width: 760, height: 600 });
  await expectWidth(page, 3);
  await idle.keyboard.press('Control+c');
  await expectWidth(idle, 2);
  await idle.close();
  await expectScreen(activePane(page), /\d+ \d{3}\s*$/);
});

test('a terminal whose session was deleted says so, until it is started again', async () => {
  const place = terminalHome();
  const { files, ref } = claudeStore(1, ['Fix the cart', 'It is fixed.'], { cwd: place.cwd });
  writeFiles(place.home, files);
  const { page, client } = await openWorkbench(place);
  await page.getByRole('button', { name: /Fix the cart/ }).click({ button: 'right' });
  await page.getByRole('menuitem', { name: 'Restore in a terminal' }).click();
  await expectScreen(activePane(page), 'ready');
  await client.call('session.delete', { refs: [ref], stop: true });
  await page.getByText('This tab’s session was deleted').waitFor();
  await page.getByRole('button', { name: 'Start again' }).click();
  await page.getByText('This tab’s session was deleted').waitFor({ state: 'detached' });
  // Waits for the purge, which runs in a process of its own.
  cliIn(place.home).run('refresh');
});
