import path from 'node:path';
import { expect, test } from 'vitest';
import { git, makeRepository } from '../support/repository.ts';
import { writeFiles } from '../support/scratch.ts';
import { claudeStore } from '../support/stores/claude.ts';
import { startTerminals, terminalHome } from '../support/terminal-tabs.ts';
import {
  activePane,
  enter,
  expectLayout,
  expectScreen,
  layoutOn,
  openFromMenu,
  opening,
  pick,
  worktreeRow,
} from './support/terminals.ts';
import { checkScreen, newPage, openWorkbench } from './support/workbench.ts';

const named = (page, name) => page.getByRole('tabpanel', { name });

test('splits are made by keyboard and mouse, in two windows, and come back after a crash', async () => {
  const { page, server, visit, client } = await openWorkbench(terminalHome());
  await openFromMenu(page, 'Claude Code in a terminal');
  await enter(page, 'Fix the cart');
  await opening(page, () => pick(page, 'Alt+\\', 'Shell'));
  await enter(page, 'ls --color -l /usr | head -5');
  await openFromMenu(page, 'Chat');
  const other = await newPage();
  await visit(other);
  await other.getByRole('tab', { name: 'Shell' }).hover();
  await other.mouse.down();
  await other.mouse.move(1000, 400, { steps: 3 });
  await other.mouse.move(1000, 780, { steps: 3 });
  await other.mouse.up();
  await page.getByRole('separator').first().press('ArrowLeft');
  const panes = { 'Fix the cart': [0, 0, 45, 100], 'New chat': [45, 0, 55, 50], Shell: [45, 50, 55, 50] };
  for (const window of [page, other]) await expectLayout(window, { panes, active: 'Shell' });
  await other.close();
  await page.keyboard.press('Alt+O');
  await expectLayout(page, { active: 'Fix the cart' });
  await checkScreen(page, 'splits');

  const before = await layoutOn(page);
  await server.kill();
  await client.closed;
  await visit(page);
  await expectLayout(page, before);
  await enter(page, 'again');
  await expectScreen(activePane(page), 'remembers: Fix the cart,again.');
  await page.keyboard.press('Alt+W');
  await page.getByRole('tab', { name: 'Fix the cart' }).waitFor({ state: 'detached' });
  await page.keyboard.press('Alt+Shift+R');
  await expectLayout(page, { tabs: before.tabs, active: 'Fix the cart' });
});

test('each worktree has its own tabs and counts, a floating tab stays behind, and the selection is restored', async () => {
  const place = terminalHome({ 'notes/todo.md': '' });
  const { home, cwd } = place;
  makeRepository(cwd);
  git(cwd, 'worktree', 'add', '-b', 'checkout', path.join(home, 'checkout'));
  writeFiles(
    home,
    claudeStore(1, ['Write a post', 'Done.'], { cwd: makeRepository(path.join(home, 'blog')) }).files,
  );
  const { page, server, visit } = await openWorkbench(place);
  await page.getByRole('button', { name: 'Add a project' }).click();
  await page.getByRole('textbox', { name: 'Folder' }).fill('~/notes');
  await page.keyboard.press('Enter');
  await worktreeRow(page, 'notes').waitFor();
  await worktreeRow(page, 'blog').click({ button: 'right' });
  await page.getByRole('menuitem', { name: 'Move to a new group' }).click();
  await page.getByRole('textbox', { name: 'Group name' }).fill('Writing');
  await page.keyboard.press('Enter');
  await page.locator('details', { hasText: 'Writing' }).getByRole('button', { name: 'blog' }).waitFor();

  await worktreeRow(page, 'main').click();
  await openFromMenu(page, 'Claude Code in a terminal');
  await enter(page, '/status waiting');
  await openFromMenu(page, 'Shell');
  await enter(page, 'n=0; while sleep 0.3; do echo tick$((n += 1)); done');
  await page.keyboard.press('Alt+Shift+P');
  await expectLayout(page, { active: 'Claude Code' });
  await expectScreen(named(page, 'Shell'), 'tick9');
  await worktreeRow(page, 'main').getByTitle('1 waiting').waitFor();
  await worktreeRow(page, 'main').getByTitle('1 running').waitFor();
  await checkScreen(page, 'sidebar');

  await worktreeRow(page, 'checkout').click();
  await expectLayout(page, { tabs: [] });
  await openFromMenu(page, 'Shell');
  await enter(page, 'pwd');
  await expectScreen(activePane(page), path.join(home, 'checkout'));
  await worktreeRow(page, 'main').click();
  await expectLayout(page, { tabs: ['Claude Code', 'Shell'] });
  expect(Object.keys((await layoutOn(page)).panes)).toEqual(['Claude Code']);
  await worktreeRow(page, 'main').getByTitle('1 running').waitFor();

  await pick(page, 'Alt+G', 'checkout');
  await expectLayout(page, { tabs: ['Shell'] });
  await server.stop();
  await visit(page);
  await expectLayout(page, { tabs: ['Shell'] });
  await worktreeRow(page, 'blog').click();
  await expectLayout(page, { tabs: [] });
  await page.getByRole('button', { name: 'Worktree actions' }).click();
  await page.getByRole('menuitem', { name: 'History of this worktree' }).click();
  expect(await page.getByLabel('Only this folder ~/blog').isChecked()).toBe(true);
});

test('floating and the worktree are each window’s own, through a reload too', async () => {
  const { page } = await openWorkbench(terminalHome({ 'notes/todo.md': '' }));
  await openFromMenu(page, 'Chat');
  await opening(page, () => pick(page, 'Alt+\\', 'Shell'));
  const other = await page.context().newPage();
  await other.goto(page.url());
  const split = { 'New chat': [0, 0, 50, 100], Shell: [50, 0, 50, 100] };
  await page.keyboard.press('Alt+Shift+P');
  await expectLayout(other, { panes: split, active: 'New chat' });
  await other.getByRole('button', { name: 'Add a project' }).click();
  await other.getByRole('textbox', { name: 'Folder' }).fill('~/notes');
  await other.keyboard.press('Enter');
  await expectLayout(other, { tabs: [] });

  await page.reload();
  const floating = page.locator('.pane[data-floating=true]');
  await expectLayout(page, { panes: { 'New chat': [0, 0, 100, 100] } });
  await floating.getByRole('button', { name: 'Back to its tab' }).click();
  await expectLayout(page, { panes: split, active: 'Shell' });

  await page.keyboard.press('Alt+Shift+P');
  await expectLayout(page, { active: 'New chat' });
  await floating.locator('.xterm-screen').click();
  await page.keyboard.press('Alt+W');
  await expectLayout(page, { tabs: ['New chat'] });
});

test('in a narrow window, a waiting tab that is out of sight flags the button that leads to it', async () => {
  const place = terminalHome({ 'notes/todo.md': '' });
  const { page } = await openWorkbench(place);
  await page.setViewportSize({ width: 360, height: 720 });
  const flagged = page.locator('.flagged[aria-description="1 waiting for you"]');
  await openFromMenu(page, 'Claude Code in a terminal');
  await enter(page, '/status waiting');
  await page.getByRole('img', { name: 'waiting for you' }).first().waitFor();
  expect(await flagged.count()).toBe(0);
  await openFromMenu(page, 'Shell');
  await flagged.click();
  await page.getByRole('option', { name: 'waiting for you' }).click();
  await expectLayout(page, { active: 'Claude Code' });

  await page.locator('.sidebar-toggle button').click();
  await page.getByRole('button', { name: 'Add a project' }).click();
  await page.getByRole('textbox', { name: 'Folder' }).fill('~/notes');
  await page.keyboard.press('Enter');
  await flagged.waitFor();
  await checkScreen(page, 'waiting-elsewhere');
  await page.setViewportSize({ width: 360, height: 720 });
  await flagged.click();
  await worktreeRow(page, 'project').getByTitle('1 waiting').waitFor();
});

test('fifty tabs come back with only the shown one started', async () => {
  const bench = await startTerminals();
  const { home, cwd, server, client, runs } = bench;
  for (let n = 1; n < 50; n++) {
    const { ref, files } = claudeStore(n, [`Task ${n}`, 'Done.'], { cwd });
    writeFiles(home, files);
    await client.call('tab.open', { worktree: cwd, kind: 'terminal', ref });
  }
  await bench.openAgent('Task 50');
  // The first link ever also bundles the page.
  await client.call('server.link', {});
  const page = await newPage();
  for (let round = 1; round <= 3; round++) {
    await server.stop();
    await page.goto('about:blank');
    const restarted = await server.connect();
    const upAt = Date.now();
    await page.goto(await restarted.call('server.link', {}), { waitUntil: 'commit' });
    const shownAt = (selector) =>
      page
        .waitForFunction((wanted) => document.querySelector(wanted) && Date.now(), selector)
        .then((at) => at.jsonValue());
    const [layoutAt, screenAt] = await Promise.all([
      shownAt('[role=tab]:nth-child(50)'),
      shownAt('.xterm-fg-13, .xterm-fg-5'),
    ]);
    console.log(`50 tabs: layout after ${layoutAt - upAt} ms, last screen after ${screenAt - upAt} ms`);
    await expect.poll(() => runs().length).toBe(round + 1);
  }
  await expectLayout(page, {
    active: 'Task 50',
    tabs: Array.from({ length: 50 }, (_, at) => `Task ${at + 1}`),
  });
  await checkScreen(page, 'fifty-tabs');
});
