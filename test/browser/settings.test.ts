import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { SETTINGS } from '../support/history.ts';
import { writeFiles } from '../support/scratch.ts';
import { claudeStore } from '../support/stores/claude.ts';
import { openStores, showHistory } from './support/history.ts';
import { checkScreen, expectTexts, openWorkbench } from './support/workbench.ts';

const saved = (home) => () => JSON.parse(fs.readFileSync(path.join(home, SETTINGS), 'utf8'));

async function showSettings(page, part = 'General') {
  await page.keyboard.press('Control+,');
  await page.getByRole('button', { name: part, exact: true }).click();
}

async function close(page) {
  await page.getByRole('button', { name: 'Close', exact: true }).click();
  await page.getByRole('dialog').waitFor({ state: 'detached' });
}

test('a hotkey is rebound, and one that is taken is refused', async () => {
  const { page, home } = await openWorkbench();
  await showSettings(page, 'Hotkeys');
  await page.getByRole('button', { name: /^Open session history:/ }).click();
  await page.keyboard.press('Control+K');
  await page.getByText('Ctrl+K is taken by “Show all commands”').waitFor();
  await checkScreen(page, 'settings-hotkeys');
  await page.keyboard.press('Control+V');
  await page.getByText('Ctrl+V is needed for editing text').waitFor();
  await page.keyboard.press('Alt+Y');
  await expect.poll(saved(home)).toEqual({ keys: { history: 'Alt+Y' } });
  await close(page);

  await page.keyboard.press('Control+Shift+H');
  expect(await page.getByRole('dialog').count()).toBe(0);
  await page.keyboard.press('Alt+Y');
  await page.getByRole('dialog', { name: 'History' }).waitFor();
  await close(page);

  await showSettings(page, 'Hotkeys');
  await page.getByRole('button', { name: /^Reset the hotkey/ }).click();
  await expect.poll(saved(home)).toEqual({ keys: {} });
});

test('bad hotkeys in the file are named, and leave the defaults working', async () => {
  const keys = {
    newChat: 'banana',
    history: 'ctrl+v',
    stats: 'Alt+Y',
    log: 'alt+y',
    nope: 'Alt+J',
    secrets: 'Alt+H',
    find: 'F',
  };
  const { page } = await openWorkbench({ files: { [SETTINGS]: { keys } } });
  for (const problem of [
    '“New chat” is ignored. “Banana” is not a key',
    'Ctrl+V is needed for editing text',
    'Alt+Y is taken by “Show statistics”',
    '“nope”, but no command has that name',
    '“Show start screen” has no hotkey',
    'Hold Ctrl, Alt or Command too',
  ])
    await page.getByText(problem).waitFor();
  await page.keyboard.press('Alt+N');
  await expectTexts(page.getByRole('tab'), ['New chat']);
});

test('an error is in plain words, keeps its dialog open, and does not cover Send', async () => {
  const { page, server, client, home } = await openWorkbench({ files: { 'notes/todo.md': '' } });
  await expect(client.call('projects.add', { folder: '' })).rejects.toThrow(/^The folder is missing\.$/);
  await client.call('projects.add', { folder: `${home}/notes` });
  await page
    .getByRole('navigation')
    .getByRole('button', { name: /^notes/ })
    .click({ button: 'right' });
  await page.getByRole('menuitem', { name: 'Move to a new group' }).click();
  await page.getByRole('textbox', { name: 'Group name' }).fill('x'.repeat(101));
  await page.keyboard.press('Enter');
  await page.getByRole('dialog').getByText('The name can be at most 100 characters.').waitFor();

  await page.getByRole('button', { name: 'Cancel' }).click();
  await page.getByRole('button', { name: 'New', exact: true }).click();
  await page.getByLabel('Message', { exact: true }).waitFor();
  await server.stop();
  await page.keyboard.press('Alt+N');
  const toast = await page.getByRole('region', { name: 'Notifications' }).getByRole('alert').boundingBox();
  expect(toast.y + toast.height).toBeLessThan(
    (await page.getByRole('button', { name: 'Send' }).boundingBox()).y,
  );
});

test('settings take effect at once, and a bad value changes nothing', async () => {
  const { page, home } = await openStores((cwd) => [
    claudeStore(1, ['Public work', 'Yes.'], { cwd }),
    claudeStore(2, ['Private work', 'Yes.'], { cwd: path.join(cwd, '../diary') }),
  ]);
  await showSettings(page);
  await checkScreen(page, 'settings');
  await page.getByLabel('Excluded folders').fill('~/diary');
  await page.getByLabel('Sessions per worktree').fill('many');
  await page.keyboard.press('Enter');
  await page.getByText('“Sessions per worktree” must be a whole number').waitFor();
  await page.getByLabel('Memory picker').selectOption('Always');
  await page.getByLabel('Keep a copy of every session').click();
  await page.getByRole('button', { name: 'Stop keeping' }).click();
  await expect
    .poll(saved(home))
    .toEqual({ exclude: ['~/diary'], contextAttachVisibility: 'always', session: { autoSave: false } });
  await page.getByLabel('Theme').selectOption('Dark');
  await page.reload();
  await expect.poll(() => page.evaluate('getComputedStyle(document.body).colorScheme')).toBe('dark');
  await expectTexts((await showHistory(page)).titles, ['Public work']);
});

test('Esc saves nothing, a limit that evicts asks first, and a rule that protects nothing says so', async () => {
  const { page, home } = await openStores((cwd) =>
    [1, 2, 3].map((n) => claudeStore(n, [`Task ${n}`, 'Yes.'], { cwd })),
  );
  const limit = page.getByLabel('Sessions per worktree');
  await showSettings(page);
  await limit.fill('2');
  await page.keyboard.press('Escape');
  await page.getByRole('dialog').waitFor({ state: 'detached' });

  await showSettings(page);
  await limit.fill('1');
  await page.keyboard.press('Enter');
  await page.getByText('2 sessions will leave the history').waitFor();
  await checkScreen(page, 'settings-evict');
  await page.getByRole('button', { name: 'Cancel' }).click();
  await expect.poll(() => limit.inputValue()).toBe('0');

  await page.getByLabel('Excluded folders').fill('~/dairy');
  await page.keyboard.press('Tab');
  await page.getByText('"~/dairy" names no existing folder').waitFor();
  await checkScreen(page, 'settings-exclude');
  expect(saved(home)()).toEqual({ exclude: ['~/dairy'] });

  await limit.fill('1');
  await page.keyboard.press('Enter');
  await page.getByRole('button', { name: 'Evict' }).click();
  await expect.poll(saved(home)).toMatchObject({ session: { maxSessions: 1 } });
  await close(page);
  const { titles } = await showHistory(page);
  await expect.poll(() => titles.count()).toBe(1);
});

test('the library folder refuses a file, and says that a folder gets everything', async () => {
  const { page, home } = await openWorkbench();
  writeFiles(home, { 'notes.txt': '' });
  await showSettings(page);
  await page.getByLabel('Library folder').fill('~/notes.txt');
  await page.keyboard.press('Enter');
  await page.getByText('is a file, not a folder').waitFor();
  await page.getByLabel('Library folder').fill('~/vault');
  await page.keyboard.press('Enter');
  await page.getByText('Everything that is kept moves').waitFor();
  await checkScreen(page, 'settings-move-library');
  await page.getByRole('button', { name: 'Move it' }).click();
  await expect.poll(saved(home)).toEqual({ session: { storePath: '~/vault' } });
});

test('an agent is added, and a settings file that is edited by hand is followed', async () => {
  const { page, home } = await openWorkbench();
  await showSettings(page, 'Agents');
  await checkScreen(page, 'settings-agents');
  const absent = page.getByRole('button', { name: 'Edit Kimi Code' });
  expect(await absent.isVisible()).toBe(false);
  await page.getByText(/^\d+ other agents$/).click();
  await absent.waitFor();
  await page.getByRole('button', { name: 'Add an agent or profile' }).click();
  await page.getByLabel('Name', { exact: true }).fill('work');
  await page.getByRole('button', { name: 'Save' }).click();
  await page.getByText('Fill in “Profile of” or “ACP command”').waitFor();
  await page.getByLabel('Profile of').fill('clawed');
  await page.getByRole('button', { name: 'Save' }).click();
  await page.getByText('“Profile of” must be one of').waitFor();
  await checkScreen(page, 'settings-agent');
  await page.getByLabel('Profile of').fill('claude');
  await page.getByLabel('Environment').fill('REGION=eu=1');
  await page.getByRole('button', { name: 'Save' }).click();
  await expect.poll(saved(home)).toEqual({ agents: { work: { base: 'claude', env: { REGION: 'eu=1' } } } });
  await page.getByRole('button', { name: /^Edit .*work/ }).waitFor();
  await close(page);

  writeFiles(home, { [SETTINGS]: '{ "keys": ' });
  await page.getByText('not valid JSON').waitFor();
  writeFiles(home, { [SETTINGS]: { keys: { newChat: 'alt+mod+j' } } });
  await page.getByText('Ctrl+Alt+J').waitFor();
  await page.keyboard.press('Control+Alt+J');
  await expectTexts(page.getByRole('tab'), ['New chat']);
});
