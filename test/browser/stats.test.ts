import { expect, test } from 'vitest';
import { claudeSpending } from '../support/stores/claude.ts';
import { openDemo, openStores } from './support/history.ts';
import { checkScreen } from './support/workbench.ts';

const daysAgo = (days) => new Date(Date.now() - days * 86_400_000).toISOString().replace(/T.*/, 'T00:00:00Z');

test('the chart is read by keyboard, and its table gives the same figures', async () => {
  const { page, client } = await openStores((cwd) => [
    claudeSpending(1, [[daysAgo(200), 4990]], { cwd }),
    claudeSpending(
      2,
      [
        [daysAgo(29), 990],
        [daysAgo(28), 1990],
      ],
      { cwd },
    ),
  ]);
  await expect.poll(async () => (await client.call('history.stats', {})).total.sessions).toBe(2);
  await page.keyboard.press('Control+K');
  await page.getByRole('option', { name: 'Show statistics' }).click();
  const chart = page.getByRole('slider', { name: 'Tokens over time' });
  const spoken = () => chart.getAttribute('aria-valuetext');
  await expect.poll(spoken).toMatch(/: Claude Code 3k$/);
  await chart.press('Home');
  await expect.poll(spoken).toMatch(/: Claude Code 1k$/);
  await chart.press('ArrowRight');
  await expect.poll(spoken).toMatch(/: Claude Code 2k$/);
  await chart.press('End');
  await expect.poll(spoken).toMatch(/: none$/);

  await page.getByRole('button', { name: 'All', exact: true }).click();
  await page.getByRole('button', { name: 'Project', exact: true }).click();
  const cells = () => page.getByRole('row', { name: /^shop/ }).getByRole('cell').allInnerTexts();
  await expect.poll(cells).toEqual(['2', '30', '7.97k', '–', '8k', expect.any(String), expect.any(String)]);
  // 201 days are 29 weeks.
  expect(await chart.getAttribute('aria-valuemax')).toBe('28');

  await chart.press('Home');
  await chart.press('Enter');
  await expect.poll(async () => (await cells())[2]).toBe('4.99k');
  await checkScreen(page, 'stats-filtered');
  await page.getByRole('button', { name: /^Only / }).click();
  await expect.poll(async () => (await cells())[2]).toBe('7.97k');

  await page.getByRole('button', { name: 'Custom' }).click();
  await page.getByLabel('To', { exact: true }).fill(daysAgo(29).slice(0, 10));
  await expect.poll(async () => (await cells())[2]).toBe('5.98k');
  await page.getByRole('button', { name: '7 days' }).click();
  await page.getByText('No sessions in this period').waitFor();
});

test('the toolbar opens it, in both themes and widths', async () => {
  const { page, client } = await openDemo();
  await expect.poll(async () => (await client.call('history.stats', {})).total.bytes).toBeGreaterThan(0);
  await page.getByRole('banner').getByRole('button', { name: 'Show statistics' }).click();
  await page.getByRole('button', { name: 'Cost', exact: true }).click();
  await page.getByRole('button', { name: 'Model', exact: true }).click();
  await page.getByRole('slider', { name: 'Cost over time' }).waitFor();
  await checkScreen(page, 'stats');
});

test('at phone width every figure of the table is whole', async () => {
  const { page } = await openStores((cwd) => [claudeSpending(1, [[daysAgo(1), 701_000]], { cwd })]);
  await page.getByText('1 session', { exact: true }).waitFor();
  await page.getByRole('button', { name: 'Details', exact: true }).click();
  await page.setViewportSize({ width: 360, height: 720 });
  const table = page.getByRole('group', { name: 'By agent' });
  await table.getByText('701k').first().waitFor();
  expect(await table.evaluate((box) => box.scrollWidth - box.clientWidth)).toBe(0);
});

test('an empty period leads to all time, and a session’s row to its transcript', async () => {
  const { page, client } = await openStores((cwd) => [claudeSpending(1, [[daysAgo(200), 10]], { cwd })]);
  await expect.poll(async () => (await client.call('history.stats', {})).total.sessions).toBe(1);
  for (const name of ['Details', 'Show all time', 'Session'])
    await page.getByRole('button', { name, exact: true }).click();
  await page.getByRole('rowheader').getByRole('button').click();
  await page.getByRole('dialog', { name: 'Session', exact: true }).getByText('answer').waitFor();
});
