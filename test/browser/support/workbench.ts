import path from 'node:path';
import axe from 'axe-core';
import { type Browser, chromium } from 'playwright-core';
import { afterAll, expect, onTestFinished } from 'vitest';
import { findProgram } from '../../../src/core/base/programs.ts';
import { scratchHome } from '../../support/scratch.ts';
import { serverIn } from '../../support/server.ts';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome'];
const WIDE = { width: 1280, height: 800 };
const NARROW = { width: 360, height: 720 };

let launched: Promise<Browser> | undefined;
afterAll(async () => (await launched)?.close());

function launch() {
  const executablePath = NAMES.map((name) => findProgram(name, process.env)).find(Boolean);
  if (!executablePath) throw new Error(`These tests need one of ${NAMES.join(', ')} on PATH.`);
  return chromium.launch({ executablePath });
}

/** A page in a browser profile of its own. The test fails on any script error, policy violation or outside request. */
export async function newPage() {
  const context = await (
    await (launched ??= launch())
  ).newContext({ viewport: WIDE, reducedMotion: 'reduce', timezoneId: 'UTC' });
  context.setDefaultTimeout(30_000);
  const faults: string[] = [];
  context.on('weberror', (error) => {
    faults.push(error.error().stack ?? error.error().message);
    // Rather than let the test wait for a page that has crashed.
    void context.close();
  });
  context.on('console', (line) => /Content Security Policy/.test(line.text()) && faults.push(line.text()));
  context.on(
    'request',
    (request) => /^https?:\/\/(?!127\.0\.0\.1:)/.test(request.url()) && faults.push(request.url()),
  );
  onTestFinished(async () => {
    await context.close();
    expect(faults).toEqual([]);
  });
  return context.newPage();
}

/** Starts a server in a scratch home, made of `files` unless one is given, and opens its page. */
export async function openWorkbench({ files = {}, home = scratchHome(files), env = {}, cwd = home } = {}) {
  const server = serverIn(home, { env, cwd });
  const visit = async (page) => {
    const client = await server.connect();
    await page.goto(await client.call('server.link', {}));
    await page.getByRole('banner', { includeHidden: true }).first().waitFor();
    return client;
  };
  const page = await newPage();
  /** `visit` opens a new link in a page: another window, or the same one after a restart. */
  return { home, server, page, visit, client: await visit(page) };
}

/** Waits until a window whose server has gone has left its place for the next link. */
export const placeIsLeft = (page) =>
  expect.poll(() => page.evaluate('document.cookie')).toContain('rethread-place-');

async function violations(page) {
  await page.evaluate(`window.axe || (() => { ${axe.source} })()`);
  const found = await page.evaluate(
    `axe.run({ exclude: '[data-base-ui-focus-guard]' }, { resultTypes: ['violations'] })`,
  );
  return found.violations.flatMap(({ id, nodes }) =>
    nodes.map(({ html, failureSummary }) => `${id}: ${html}\n${failureSummary}`),
  );
}

/**
 * Checks what is on screen in both themes, wide and narrow: axe finds nothing, and nothing widens the page.
 * With RETHREAD_SCREENSHOTS set to a folder, it saves a picture of each.
 */
export async function checkScreen(page, name) {
  const folder = process.env.RETHREAD_SCREENSHOTS;
  for (const [size, viewport] of Object.entries({ narrow: NARROW, wide: WIDE })) {
    await page.setViewportSize(viewport);
    for (const colorScheme of ['dark', 'light']) {
      await page.emulateMedia({ colorScheme });
      const label = `${name}-${size}-${colorScheme}`;
      // Axe is slow, and these two take in both layouts and both palettes.
      const found = (size === 'narrow') === (colorScheme === 'dark') ? await violations(page) : [];
      if (folder) await page.screenshot({ path: path.join(folder, `${label}.png`) });
      expect.soft(found, label).toEqual([]);
      expect
        .soft(await page.evaluate('document.body.scrollWidth'), label)
        .toBeLessThanOrEqual(viewport.width);
    }
  }
}

/** Waits until the elements have exactly these texts. */
export const expectTexts = (locator, texts) => expect.poll(() => locator.allInnerTexts()).toEqual(texts);
