import { setTimeout as sleep } from 'node:timers/promises';
import type { Page } from 'playwright-core';
import { findProgram } from '../../src/core/base/programs.ts';
import type { Bench } from '../bench.ts';
import { untilQuiet } from '../support/processes.ts';
import { duration, mark, ours, type Row, spread } from '../support/report.ts';
import { withServer } from '../support/server.ts';
import { patiently, percentile } from '../support/timing.ts';
import { KEY_GAP_MS, typedQueries } from '../support/typing.ts';

const PROGRAMS = ['chromium', 'chromium-browser', 'google-chrome'];
const MARK_MS = 30;
const MEASURE = 'Keystroke to results in the browser, p50 / p95';

// Runs in the page, on its clock: from the next input to the frame that shows rows which answer it.
const STOPWATCH = `new Promise((resolve) => {
  const history = document.querySelector('.history');
  addEventListener('beforeinput', ({ timeStamp }) => {
    const observer = new MutationObserver(() => {
      if (history.ariaBusy !== 'false' || !history.querySelector('[role=option]')) return;
      observer.disconnect();
      requestAnimationFrame(() => resolve(performance.now() - timeStamp));
    });
    observer.observe(history, { attributeFilter: ['aria-busy'], childList: true, subtree: true });
  }, { once: true });
})`;

async function typeAll(page: Page, queries: readonly string[]): Promise<number[]> {
  await page.getByRole('banner').getByRole('button', { name: 'Open session history' }).click();
  const dialog = page.getByRole('dialog', { name: 'History' });
  const field = dialog.getByRole('combobox', { name: 'Search sessions' });
  await dialog.getByRole('option').first().waitFor();
  await untilQuiet();
  const times: number[] = [];
  for (const query of queries) {
    await field.fill('');
    await dialog.locator('.history[aria-busy=false]').waitFor();
    for (const key of query) {
      await page.evaluate(`void (window.stopwatch = ${STOPWATCH})`);
      // Asked for before the key, so that the driver does not take a core from what it times.
      const answered = page.evaluate<number>('window.stopwatch');
      const typed = sleep(KEY_GAP_MS).then(() => page.keyboard.type(key));
      const [ms] = await patiently(() => `"${key}" of ${query}`, Promise.all([answered, typed]));
      times.push(ms);
    }
  }
  return times;
}

export async function* browser(bench: Bench): AsyncIterable<Row> {
  const executablePath = PROGRAMS.map((name) => findProgram(name, process.env)).find(Boolean);
  if (!executablePath) return yield ours(MEASURE, `skipped: none of ${PROGRAMS.join(', ')} is on PATH`);
  // Loaded late: the larger this process is, the longer it takes to spawn what it times.
  const { chromium } = await import('playwright-core');
  yield* await withServer(await bench.indexed(), async (client) => {
    const link = await client.call('server.link', {});
    const launched = await chromium.launch({ executablePath });
    try {
      const page = await launched.newPage({ viewport: { width: 1280, height: 800 } });
      await page.goto(link);
      const times = await typeAll(page, typedQueries(bench.corpus));
      return [
        ours(MEASURE, spread(times), mark(`p95 ${duration(MARK_MS)}`, percentile(times, 0.95) < MARK_MS)),
        ours('Chromium', launched.version()),
      ];
    } finally {
      await launched.close();
    }
  });
}
