import { expect, test } from 'vitest';
import { cliIn } from '../support/cli.ts';
import { writeFiles } from '../support/scratch.ts';
import { claudeNote, endingInError, liveProcess, minutesAgo } from '../support/states.ts';
import { claudeCall, claudeStore } from '../support/stores/claude.ts';
import { openChatPage } from './support/chat.ts';
import { openStores } from './support/history.ts';
import { checkScreen, expectTexts } from './support/workbench.ts';

function sessionsIn(cwd) {
  const priced = claudeStore(3, ['Write the launch post', 'Drafted.'], {
    cwd: '/home/dev/blog',
    start: minutesAgo(1500),
  });
  Object.assign(priced.rows[1].message, {
    model: 'claude-sonnet-4-5',
    usage: { input_tokens: 0, output_tokens: 100_000 },
  });
  return [
    claudeStore(1, ['Migrate the orders table', claudeCall('t', 'Bash', {})], { cwd, start: minutesAgo(30) }),
    endingInError(
      claudeStore(2, ['Speed up the search', 'Usage limit reached'], { cwd, start: minutesAgo(9) }),
    ),
    priced,
  ];
}

test('the start screen shows what is waiting, the latest work and the cost, and searches', async () => {
  const { page, home, stores } = await openStores(sessionsIn);
  const region = (name) => page.getByRole('region', { name });
  writeFiles(
    home,
    claudeNote(stores[0], (await liveProcess()).pid, 'waiting', { waitingFor: 'approve Bash' }),
  );
  await expectTexts(region('Waiting for you').locator('.badge'), ['waiting for you', 'failed']);
  expect(await region('Waiting for you').innerText()).toMatch(/approve Bash[^]*Usage limit reached/);
  await expectTexts(region('Latest work').getByRole('heading', { level: 3 }), ['shop', 'blog']);
  await region('Last 7 days').getByText('$1.50', { exact: true }).waitFor();
  expect(await region('Last 7 days').getByRole('listitem').count()).toBe(7);
  expect(await page.title()).toBe('(1) Rethread');
  await checkScreen(page, 'start');

  await page.keyboard.type('drafted');
  await expectTexts(region('Matches').locator('.start-title'), ['Write the launch post']);
  await checkScreen(page, 'start-search');
  await page.keyboard.press('ArrowDown');
  await page.keyboard.press('Enter');
  await expectTexts(page.getByRole('tab'), ['Write the launch post']);

  await page.keyboard.press('Alt+H');
  await page.getByRole('dialog').getByText('$1.50', { exact: true }).waitFor();
  await checkScreen(page, 'start-over-tabs');
  await region('Waiting for you').getByText('Speed up the search').click();
  await expectTexts(page.getByRole('tab'), ['Write the launch post', 'Speed up the search']);
});

test('it notifies only once that is allowed, and only of changes', async () => {
  const { page, home, stores } = await openStores(sessionsIn);
  const { pid } = await liveProcess();
  const badge = page.getByRole('region', { name: 'Waiting for you' }).locator('.badge');
  const become = async (status, badges) => {
    writeFiles(home, claudeNote(stores[0], pid, status));
    await expectTexts(badge, badges);
  };
  // A headless browser shows no notification, so the page gets a stand-in that records them.
  await page.evaluate(`window.shown = [];
    window.Notification = class extends EventTarget {
      static requestPermission = async () => window.answer;
      constructor(title, { body }) { super(); shown.push(title + ': ' + body); }
    }; window.answer = 'denied'`);
  await page.getByRole('button', { name: 'Notify me' }).click();
  await page.getByText('does not allow notifications').waitFor();
  await become('waiting', ['waiting for you', 'failed']);

  await page.evaluate(`window.answer = 'granted'`);
  await page.getByRole('button', { name: 'Notify me' }).click();
  await page.getByRole('button', { name: 'Notify me', pressed: true }).waitFor();
  await become('busy', ['failed', 'running']);
  await become('waiting', ['waiting for you', 'failed']);
  await expect
    .poll(() => page.evaluate('shown'))
    .toEqual(['Migrate the orders table: shop · waiting for you']);
});

test('the command line knows that a chat is waiting for a permission', async () => {
  const { send, home } = await openChatPage();
  await send('write');
  await expect
    .poll(() =>
      cliIn(home)
        .json('status')
        .sessions.map(({ state }) => state),
    )
    .toEqual(['waiting']);
});
