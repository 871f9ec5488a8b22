import { expect, test } from 'vitest';
import { chatHome, openChat, scripted } from '../support/chat.ts';
import { writeFiles } from '../support/scratch.ts';
import { showHistory } from './support/history.ts';
import { checkScreen, expectTexts, placeIsLeft, openWorkbench } from './support/workbench.ts';

const TITLES = ['Elsewhere 3', 'Elsewhere 2', 'Elsewhere 1'];

/** The scripted agent has three sessions, on two pages, of which Rethread has no transcript. */
function openWithAgent(...flags) {
  const { home, cwd } = chatHome({ agents: { scripted: scripted(...flags) } });
  for (const n of [1, 2, 3]) {
    const session = {
      sessionId: `s${n}`,
      cwd: n === 1 ? home : cwd,
      title: `Elsewhere ${n}`,
      updatedAt: `2026-03-0${n}T10:00:00Z`,
    };
    writeFiles(home, {
      [`.scripted-agent/s${n}.json`]: { ...session, turns: [{ prompt: 'About walruses', reply: 'Yes.' }] },
    });
  }
  return openWorkbench({ home, cwd }).then((opened) => ({ ...opened, cwd }));
}

test('an empty Local view points to the agent’s own list, which is remembered with its age', async () => {
  const { page, server, visit } = await openWithAgent();
  const { button, titles, dialog, search, preview } = await showHistory(page);
  await dialog.getByText('No local sessions yet').waitFor();
  await checkScreen(page, 'history-empty');
  await dialog.getByRole('button', { name: /^See what scripted lists/i }).click();
  await button('Fetch list').click();
  await expectTexts(titles, TITLES);
  await dialog.getByText('Fetched just now').waitFor();
  await checkScreen(page, 'history-agent');

  await server.stop();
  await placeIsLeft(page);
  await page.clock.setSystemTime(Date.now() + 3.5 * 3_600_000);
  await visit(page);
  await dialog.getByText('Fetched 3 hours ago').waitFor();
  await dialog.getByLabel('Only this folder').check();
  await expectTexts(titles, TITLES.slice(0, 2));
  await dialog.getByText('2 of 3 sessions').waitFor();
  await search.fill('walruses');
  await expectTexts(titles, []);
  await search.fill('where 2');
  await preview.getByRole('heading', { name: 'Elsewhere 2' }).waitFor();
  await button('Restore').click();
  await expectTexts(page.getByRole('tab'), ['Elsewhere 2']);
});

test('a row that the agent cannot restore says so', async () => {
  const { page } = await openWithAgent('--without=resume', '--without=load');
  const { button, dialog, preview, row } = await showHistory(page);
  await dialog.getByRole('button', { name: /^scripted$/i }).click();
  await button('Fetch list').click();
  await row('cannot be restored').dblclick();
  await preview.getByText('cannot restore it').waitFor();
  expect(await page.locator('[role=tab]').count()).toBe(0);
});

test('the view is disabled, with the reason, once an agent has connected without a list', async () => {
  const { page, client, cwd } = await openWithAgent('--without=list');
  await (await openChat(client, cwd, { profile: 'scripted' })).say('Hello');
  const { dialog, button } = await showHistory(page);
  await dialog.getByRole('button', { name: /^scripted$/i, disabled: true }).click({ force: true });
  await page.getByText('keeps no list of its sessions').waitFor();
  expect(await button('Local').getAttribute('aria-pressed')).toBe('true');
});

test('rows and tabs show what is running, waiting and failed, and closing a running tab asks', async () => {
  const { page, client, cwd } = await openWithAgent();
  const states = { '/ask': 'waiting for you', '/fail': 'failed', '/slow': 'running' };
  for (const [command, state] of Object.entries(states)) {
    const chat = await openChat(client, cwd, { profile: 'scripted' });
    await chat.say(`Before ${command.slice(1)}`);
    await client.call('tab.rename', { id: chat.id, title: command });
    await chat.call('send', { text: command });
    await page.getByRole('tab', { name: command }).getByRole('img', { name: state }).waitFor();
  }
  const { row, button } = await showHistory(page);
  for (const [title, state] of Object.entries(states))
    await expect.poll(() => row(title).locator('.badge').allInnerTexts()).toContain(state);
  await checkScreen(page, 'history-states');
  await button('Close').click();

  await page.getByRole('tab', { name: '/slow' }).press('Delete');
  await page.getByRole('button', { name: 'Stay' }).click();
  await page.getByRole('tab', { name: '/slow' }).press('Delete');
  await page.getByRole('button', { name: 'Stop and close' }).click();
  await expectTexts(page.getByRole('tab'), ['/ask', '/fail']);
});
