import { expect, test } from 'vitest';
import { machines } from '../support/machines.ts';
import { claudeStore } from '../support/stores/claude.ts';
import { showHistory } from './support/history.ts';
import { checkScreen, openWorkbench } from './support/workbench.ts';

test('sync is set up, watched, and turned off under Settings', async () => {
  const all = await machines('laptop');
  const [laptop] = all;
  laptop.write(claudeStore(1, ['Count the marmots', 'Nine']));
  await laptop.sync();
  const { page } = await openWorkbench();
  const press = (name) => page.getByRole('button', { name, exact: true }).last().click();
  const showSync = () => page.keyboard.press('Control+,').then(() => press('Sync'));
  await showSync();
  await page.getByLabel('Place').fill(all.store);
  await press('Turn on sync');
  await page.getByText('is in use. Paste the key').waitFor();
  await checkScreen(page, 'settings-sync-off');
  await page.getByLabel('Key', { exact: true }).fill(laptop.key);
  await press('Turn on sync');

  await press('Rename laptop');
  await page.getByLabel('Name', { exact: true }).fill('desk');
  await press('Rename');
  await page.getByRole('button', { name: 'Retire desk' }).waitFor();
  await press('Sync now');
  await page.getByText('synced just now; nothing waiting').waitFor();
  await checkScreen(page, 'settings-sync');
  await press('Show the key');
  await page.getByText(laptop.key).waitFor();
  await press('Done');
  await press('Turn off');
  await page
    .getByRole('dialog', { name: 'Turn off sync?' })
    .getByRole('button', { name: 'Turn off' })
    .click();
  await page.getByLabel('Place').waitFor();
  await press('Close');

  await showHistory(page);
  await expect.poll(() => page.getByRole('dialog').innerText()).toMatch(/Count the marmots[^]*on desk/);
});
