import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { chromium } from 'playwright-core';
import { expect, onTestFinished } from 'vitest';
import { findProgram } from '../../src/core/base/programs.ts';
import { addCommand } from '../agents/support/programs.ts';
import { BIN, cleanEnv } from '../support/cli.ts';
import { writeFiles } from '../support/scratch.ts';

const PATIENCE = 120_000;
const SETTINGS = {
  'workbench.startupEditor': 'none',
  'workbench.colorTheme': 'Default Light Modern',
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'chat.disableAIFeatures': true,
  'git.enabled': false,
  'files.autoSave': 'off',
  // So that a terminal's text is in the page.
  'terminal.integrated.gpuAcceleration': 'off',
};

/** Packages the extension, installs it in a code-server of this home, and opens the folder in a browser. */
export async function openEditor(home, folder) {
  const installed = process.env.RETHREAD_TEST_CODE_SERVER;
  if (!installed) throw new Error('Run this with `npm run test:vscode`.');
  const command = [
    path.join(installed, 'bin/node'),
    path.join(installed, 'share/code-server/out/node/entry.js'),
  ];
  const [bin, data, vsix] = ['bin', 'editor', 'rethread.vsix'].map((name) => path.join(home, name));
  const env = cleanEnv(home, { PATH: `${bin}:/usr/bin:/bin` });
  const argsFor = (...args) => [command[1], '--user-data-dir', data, ...args];

  // The editor takes its PATH from a login shell.
  writeFiles(home, { '.profile': `export PATH=${env.PATH}\n`, 'editor/User/settings.json': SETTINGS });
  fs.mkdirSync(bin, { recursive: true });
  addCommand(bin, 'rethread', [process.execPath, BIN]);
  execFileSync(process.execPath, ['scripts/package-vscode.cjs', vsix]);
  execFileSync(command[0], argsFor('--install-extension', vsix), { env });

  const flags = [
    '--auth',
    'none',
    '--bind-addr',
    '127.0.0.1:0',
    '--disable-workspace-trust',
    '--disable-telemetry',
  ];
  const child = spawn(command[0], argsFor(...flags, '--disable-update-check'), { env, detached: true });
  const exited = once(child, 'exit');
  onTestFinished(async () => {
    process.kill(-Number(child.pid), 'SIGKILL');
    await exited;
  });
  let log = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (bytes) => (log += bytes));
  await expect.poll(() => log, { timeout: PATIENCE }).toMatch(/listening on http:/);

  const browser = await chromium.launch({ executablePath: findProgram('chromium', process.env) });
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 }, reducedMotion: 'reduce' });
  page.setDefaultTimeout(PATIENCE);
  onTestFinished(() => browser.close());
  await page.goto(`${/listening on (\S+)/.exec(log)[1]}?folder=${encodeURIComponent(folder)}`);
  await page.getByRole('tab', { name: 'Rethread' }).waitFor();

  // An error of the extension's fails the test in its own words, rather than by a timeout.
  const complaint = page.locator('.notification-list-item:has(.codicon-error)');
  const complained = complaint
    .first()
    .innerText({ timeout: 0 })
    .then(
      async (text) => {
        await page.close();
        return text;
      },
      () => undefined,
    );
  onTestFinished(async () => {
    const screenshots = process.env.RETHREAD_SCREENSHOTS;
    if (screenshots && !page.isClosed())
      await page.screenshot({ path: path.join(screenshots, 'vscode.png') });
    await page.close();
    expect(await complained).toBeUndefined();
  });

  const quickPick = page.locator('.quick-input-widget');
  const choose = (label) => quickPick.getByRole('option', { name: label }).first().click();
  const shell = page.frameLocator('iframe.webview').frameLocator('#active-frame');
  return {
    page,
    quickPick,
    choose,
    shell,
    panel: shell.frameLocator('iframe'),
    /** Runs a command from the palette, wherever the focus is. */
    run: async (title) => {
      await page.keyboard.press('F1');
      await quickPick.getByRole('textbox').fill(`>${title}`);
      await choose(title);
    },
  };
}
