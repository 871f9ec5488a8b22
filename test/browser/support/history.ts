import path from 'node:path';
import { onTestFinished } from 'vitest';
import { createDemoHome } from '../../../src/apps/demo/demo-home.ts';
import { scratchHome, writeFiles } from '../../support/scratch.ts';
import { openWorkbench } from './workbench.ts';

/** The workbench on the demo's sessions, in its `shop` project. */
export async function openDemo() {
  const { env, cwd, remove } = await createDemoHome({});
  onTestFinished(remove);
  return openWorkbench({ home: env.HOME, cwd });
}

/** The workbench on stores that `build` makes for a project folder that exists. */
export async function openStores(build, files = {}, env = {}) {
  const home = scratchHome({ 'shop/README.md': '', ...files });
  const cwd = path.join(home, 'shop');
  const stores = build(cwd);
  for (const store of stores) writeFiles(home, store.files);
  return { ...(await openWorkbench({ home, cwd, env })), stores, cwd };
}

/** Opens the history with its clock button, and gives its parts. */
export async function showHistory(page) {
  await page.getByRole('banner').getByRole('button', { name: 'Open session history' }).click();
  const dialog = page.getByRole('dialog', { name: 'History' });
  const preview = dialog.getByRole('region', { name: 'Preview' });
  const row = (text) => dialog.getByRole('option').filter({ hasText: text }).first();
  return {
    dialog,
    preview,
    row,
    search: dialog.getByRole('combobox', { name: 'Search sessions' }),
    titles: dialog.locator('.session-title'),
    button: (name) => dialog.getByRole('button', { name, exact: true }),
    /** Picks from a row's context menu. */
    act: async (text, action) => {
      await row(text).click({ button: 'right' });
      await page.getByRole('menuitem', { name: action }).click();
    },
  };
}
