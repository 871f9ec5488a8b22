import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { scripted } from '../support/chat.ts';
import { cliIn } from '../support/cli.ts';
import { SETTINGS } from '../support/history.ts';
import { makeRepository, WITH_GIT } from '../support/repository.ts';
import { jsonLines, writeFiles } from '../support/scratch.ts';
import { claudeStore } from '../support/stores/claude.ts';
import { codexStore } from '../support/stores/codex.ts';
import { openDemo, openStores, showHistory } from './support/history.ts';
import { checkScreen, expectTexts } from './support/workbench.ts';

const day = (n) => `2026-03-0${n}T10:00:00Z`;
const twoSessions = (cwd) => [
  claudeStore(1, ['Fix the cart', 'The basket total ignored vouchers.'], { cwd, start: day(2) }),
  claudeStore(2, ['Speed up search', 'An index was missing.'], { cwd, start: day(1) }),
];

test('the history lists every agent, searches as you type and previews the match', async () => {
  const { page } = await openDemo();
  await page.getByRole('heading', { name: 'shop', exact: true }).first().waitFor();
  const { search, row, preview, dialog, titles } = await showHistory(page);
  await preview.getByRole('article').first().waitFor();
  expect(await row('Flaky cart test').innerText()).toMatch(/Codex\s+shop · \S/);
  await checkScreen(page, 'history');

  await search.pressSequentially('idempot');
  await expect
    .poll(() => dialog.getByRole('option').first().locator('mark').first().innerText())
    .toMatch(/^idempot/i);
  await expect.poll(() => preview.locator('[aria-current]').innerText()).toMatch(/idempot/i);
  await checkScreen(page, 'history-search');

  await search.fill('');
  await dialog.getByLabel('Only this folder ~/code/shop').check();
  await expect.poll(() => titles.allInnerTexts()).not.toContain('Deploy times out on staging');
  expect(await titles.allInnerTexts()).toContain('Flaky cart test on CI');
  await search.fill('is:fav');
  await dialog.getByRole('status').filter({ hasText: 'is:' }).waitFor();
  await search.fill('qqqqzzzz');
  await dialog.getByText('No match in this folder').waitFor();
  await checkScreen(page, 'history-no-match');
});

test('one agent and one folder need no badge and no filter, until another agent writes', async () => {
  const { page, home, stores, cwd } = await openStores(twoSessions);
  const { titles, dialog, preview, row } = await showHistory(page);
  await expectTexts(titles, ['Fix the cart', 'Speed up search']);
  expect(await row('Fix the cart').innerText()).not.toContain('Claude');
  expect(await dialog.getByLabel('Only this folder').count()).toBe(0);

  const longer = claudeStore(1, ['', '', 'And the tax?', 'It is rounded twice.'], { cwd, start: day(2) });
  fs.appendFileSync(path.join(home, stores[0].file), jsonLines(longer.rows.slice(2)));
  await preview.getByText('It is rounded twice.').waitFor();

  writeFiles(home, codexStore(3, ['Write the changelog', 'Done.'], { cwd: '/elsewhere' }).files);
  await expect.poll(() => row('Write the changelog').innerText()).toContain('Codex');
  expect(await dialog.getByLabel('Only this folder').isChecked()).toBe(false);
  expect(await preview.getByRole('heading').innerText()).toBe('Fix the cart');
});

test('restore opens a new tab, and a session that is open is switched to', async () => {
  const { page } = await openStores(twoSessions);
  const restore = async (words) => {
    await page.keyboard.press('Control+Shift+H');
    await page.getByRole('combobox', { name: 'Search sessions' }).fill(words);
    await page.keyboard.press('Enter');
    await page.getByRole('dialog').waitFor({ state: 'detached' });
  };
  await page.getByRole('button', { name: /Speed up search/ }).waitFor();
  await restore('vouchers');
  await restore('missing');
  await expectTexts(page.getByRole('tab'), ['Fix the cart', 'Speed up search']);
  await restore('cart');
  await expectTexts(page.getByRole('tab', { selected: true }), ['Fix the cart']);
  expect(await page.getByRole('tab').count()).toBe(2);

  await page.keyboard.press('Control+K');
  await page.getByRole('option', { name: 'Open session history' }).click();
  await expect.poll(() => page.getByRole('option', { name: /Fix the cart/ }).innerText()).toContain('active');
});

test('rename, favorite and archive are the marks that the command line has', async () => {
  const { page, home, stores } = await openStores(twoSessions);
  const { titles, act, button, row } = await showHistory(page);
  await row('Fix the cart').click({ button: 'right' });
  await page.getByRole('menuitem', { name: 'Rename' }).waitFor();
  await checkScreen(page, 'history-menu');
  await page.getByRole('menuitem', { name: 'Rename' }).click();
  await page.getByLabel('Title', { exact: true }).fill('<b>Vouchers</b>');
  await page.keyboard.press('Enter');
  await act('Vouchers', 'Add to favorites');
  await act('Speed up search', 'Archive');
  await expectTexts(titles, ['<b>Vouchers</b>']);
  await button('Archived').click();
  await expect.poll(() => row('Speed up search').innerText()).toContain('archived');
  await button('Favorites').click();
  await expectTexts(titles, ['<b>Vouchers</b>']);

  const cli = cliIn(home);
  expect(cli.json('list').sessions).toMatchObject([{ title: '<b>Vouchers</b>', favorite: true }]);
  cli.run('rename', stores[0].ref, 'From a terminal');
  await expectTexts(titles, ['From a terminal']);
});

test('deleting the open session asks, leaves an empty tab and spares the agent’s file', async () => {
  const { page, home, stores } = await openStores(twoSessions);
  await page.getByRole('button', { name: /Fix the cart/ }).click();
  const remove = async () => {
    await page.getByRole('tab').click({ button: 'right' });
    await page.getByRole('menuitem', { name: 'Delete' }).click();
    await page.getByText("The agent's own copy stays").waitFor();
  };
  await remove();
  await checkScreen(page, 'delete');
  await page.getByRole('button', { name: 'Cancel' }).click();
  await expectTexts(page.getByRole('tab'), ['Fix the cart']);
  await remove();
  await page.getByRole('button', { name: 'Delete', exact: true }).click();
  await expectTexts(page.getByRole('tab'), ['New chat']);
  await expectTexts((await showHistory(page)).titles, ['Speed up search']);
  expect(fs.existsSync(path.join(home, stores[0].file))).toBe(true);
  // Waits for the purge, which runs in a process of its own.
  cliIn(home).run('refresh');
});

test('a session is exported with its secrets masked, and imported elsewhere', async () => {
  const secret = `ghp_${'a1B2c3D4e5F6'.repeat(3)}`;
  const { page } = await openStores((cwd) => [
    claudeStore(1, ['Rotate the token', `It was ${secret}`], { cwd }),
  ]);
  await (await showHistory(page)).act('Rotate the token', 'Export');
  await page.getByRole('radio', { name: /^JSON/ }).check();
  await checkScreen(page, 'export');
  const [download] = await Promise.all([
    page.waitForEvent('download'),
    page.getByRole('button', { name: 'Export', exact: true }).click(),
  ]);
  const buffer = fs.readFileSync(await download.path());
  expect(download.suggestedFilename()).toMatch(/^claude-rotate-the-token.*\.json$/);
  expect(buffer.toString()).not.toContain(secret);
  await page.getByText('1 value was masked. Masking goes by shape').first().waitFor();

  const other = (await openStores(() => [])).page;
  const { titles, button } = await showHistory(other);
  const upload = async (file) => {
    await button('History actions').click();
    const [chooser] = await Promise.all([
      other.waitForEvent('filechooser'),
      other.getByRole('menuitem', { name: 'Import' }).click(),
    ]);
    await chooser.setFiles({ mimeType: 'application/json', ...file });
  };
  await upload({ name: 'notes.json', buffer: Buffer.from('{"a": 1}') });
  await other.getByText(/^notes\.json: .*Nothing was imported/).waitFor();
  await upload({ name: 'session.json', buffer });
  await expectTexts(titles, ['Rotate the token']);
});

test('fork and hand off show the plan, and open the new session in a tab of its own', async () => {
  const { page, home, stores } = await openStores((cwd) => [
    claudeStore(1, ['Fix the cart', 'First answer.', 'Now the tax', 'Second answer.'], { cwd }),
  ]);
  const cli = cliIn(home);
  await page.getByRole('button', { name: /Fix the cart/ }).click();
  const first = (await showHistory(page)).preview.getByRole('article').filter({ hasText: 'First answer.' });
  await first.hover();
  await first.getByRole('button', { name: 'Fork from here' }).click();
  const plan = page.getByRole('dialog', { name: 'Fork from here' });
  await plan.getByText('a copy of the turns').waitFor();
  await checkScreen(page, 'plan');
  await plan.getByRole('button', { name: 'Fork from here' }).click();
  await expect.poll(() => page.getByRole('tab').count()).toBe(2);
  const fork = cli.json('list').sessions.find(({ parent }) => parent === stores[0].ref);
  expect(cli.json('show', fork.ref).messages.map(({ parts }) => parts[0].text)).toEqual([
    'Fix the cart',
    'First answer.',
  ]);

  await page.getByRole('tab').first().click({ button: 'right' });
  await page.getByRole('menuitem', { name: 'Hand off' }).click();
  await page.getByRole('dialog', { name: 'Hand off' }).getByRole('option', { name: 'Codex' }).click();
  await page.getByRole('button', { name: 'Hand off', exact: true }).click();
  await expect.poll(() => page.getByRole('tab').count()).toBe(3);
  expect(cli.json('list').sessions).toContainEqual(
    expect.objectContaining({ agent: 'codex', parent: stores[0].ref }),
  );
});

test('a session is carried on where it stopped, in a new worktree, and an unused fork leaves no row', async () => {
  const { page, home, cwd, stores } = await openStores(
    (folder) => [
      claudeStore(1, ['Fix the cart', 'First answer.', 'Now the tax, and round it to whole cents'], {
        cwd: folder,
      }),
    ],
    { [SETTINGS]: { agents: { scripted: scripted() } } },
    WITH_GIT,
  );
  makeRepository(cwd, { 'cart.ts': '' });
  const cli = cliIn(home);
  const forks = () => cli.json('list').sessions.filter(({ parent }) => parent === stores[0].ref);
  await (await showHistory(page)).act('Fix the cart', /^Fork/);
  await page.getByRole('button', { name: 'Fork', exact: true }).click();
  await expect.poll(forks).toHaveLength(1);
  await page.getByRole('tab').click({ button: 'middle' });
  await expect.poll(forks).toEqual([]);

  await (await showHistory(page)).act('Fix the cart', 'Carry on where it stopped');
  await page.getByRole('option', { name: 'scripted' }).click();
  const plan = page.getByRole('dialog', { name: 'Hand off' });
  await plan.getByText('cut off before the last request was answered').waitFor();
  await plan.getByRole('checkbox').check();
  await plan.getByText('on branch fork-1').waitFor();
  await checkScreen(page, 'carry-on');
  await plan.getByRole('textbox', { name: 'First prompt' }).fill('Go on with the tax');
  await plan.getByRole('button', { name: 'Hand off' }).click();
  await page.getByText('I am scripted').first().waitFor();
  await expect.poll(forks).toMatchObject([{ agent: 'scripted', cwd: `${cwd}-fork-1` }]);
});

test('a missing folder is a choice in the plan', async () => {
  const { page, cwd } = await openStores(() => [
    claudeStore(1, ['Old project', 'Yes.'], { cwd: '/gone/away' }),
  ]);
  await (await showHistory(page)).act('Old project', 'Fork');
  await expectTexts(page.locator(':focus'), [`Work in ${cwd} (this folder)`]);
  await checkScreen(page, 'plan-obstacle');
  await page.getByRole('button', { name: 'Work in another folder' }).click();
  await page.getByLabel('Folder', { exact: true }).fill('~/shop');
  await page.keyboard.press('Enter');
  await page.getByRole('button', { name: 'Fork', exact: true }).click();
  await page.getByRole('tab').waitFor();
  expect(
    cliIn(path.dirname(cwd))
      .json('list')
      .sessions.find(({ parent }) => parent).cwd,
  ).toBe(cwd);
});

test('a session that the agent deleted is flagged, and can be put back', async () => {
  const { page, home, stores } = await openStores(twoSessions);
  const file = path.join(home, stores[0].file);
  const before = fs.readFileSync(file, 'utf8');
  const { row, act } = await showHistory(page);
  cliIn(home).run('refresh');
  fs.rmSync(file);
  await expect.poll(() => row('Fix the cart').innerText()).toContain('gone from agent');
  await act('Fix the cart', 'Put back');
  await page.getByRole('button', { name: 'Put back', exact: true }).click();
  await expect.poll(() => row('Fix the cart').innerText()).not.toContain('gone from agent');
  expect(fs.readFileSync(file, 'utf8')).toBe(before);
});

test('the list goes on as it is scrolled, and a narrow window shows one side at a time', async () => {
  const { page } = await openStores((cwd) =>
    Array.from({ length: 150 }, (_, n) =>
      claudeStore(n + 1, [`Task ${n}.`, `Answer ${n}.`], {
        cwd,
        start: new Date(Date.parse(day(1)) - n * 60_000).toISOString(),
      }),
    ),
  );
  const { dialog, titles, row, preview, button, search } = await showHistory(page);
  await dialog.getByText('150 sessions').waitFor();
  await expect
    .poll(async () => (await search.press('PageDown'), titles.allInnerTexts()), { interval: 20 })
    .toContain('Task 149.');

  await page.setViewportSize({ width: 360, height: 720 });
  expect(await preview.isVisible()).toBe(false);
  await row('Task 149.').click();
  await preview.getByText('Answer 149.').waitFor();
  await button('Back to the list').click();
  await search.waitFor();
});

test('a search fills a tall window, and goes on as it is scrolled', async () => {
  const { page } = await openStores((cwd) =>
    Array.from({ length: 50 }, (_, n) => claudeStore(n + 1, [`Task ${n}.`, 'Done.'], { cwd })),
  );
  await page.setViewportSize({ width: 1280, height: 1200 });
  const { dialog, search } = await showHistory(page);
  await search.fill('task');
  await dialog.getByText('Best 20 results').waitFor();
  await expect
    .poll(async () => (await search.press('PageDown'), dialog.getByText('50 results').count()), {
      interval: 20,
    })
    .toBe(1);
});

test('a folder with no session of its own starts with those of others', async () => {
  const { page } = await openStores(() => twoSessions('/elsewhere'));
  await page.getByRole('button', { name: /Speed up search/ }).click();
  await expectTexts(page.getByRole('tab'), ['Speed up search']);
});

test('in the demo, a reply to a made-up session points to the scripted agent, which a new chat has', async () => {
  const { page } = await openDemo();
  await page.getByRole('button', { name: /^Flaky cart test/ }).click();
  await page.getByRole('textbox', { name: 'Message' }).fill('And now?');
  await page.keyboard.press('Enter');
  await page.getByText('choose the agent "scripted"').first().waitFor();
  await page.keyboard.press('Alt+N');
  await page.getByText('New session with scripted').waitFor();
});

test('a hit in an earlier revision is labelled, and its preview shows that text', async () => {
  const { page, home, stores } = await openStores(twoSessions);
  cliIn(home).json('refresh');
  writeFiles(home, { [stores[0].file]: stores[0].rows.slice(0, 1) });
  cliIn(home).json('refresh');
  const { search, row, preview } = await showHistory(page);
  await search.fill('vouchers');
  await expect.poll(() => row('Fix the cart').innerText()).toContain('earlier revision');
  await expect
    .poll(() => preview.locator('[aria-current]').innerText())
    .toMatch(/earlier revision[^]*vouchers/);
  await checkScreen(page, 'history-earlier-revision');
});
