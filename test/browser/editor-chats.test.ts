import { expect, test } from 'vitest';
import { scripted } from '../support/chat.ts';
import { fakeAgent } from '../support/fake-agent.ts';
import { SETTINGS } from '../support/history.ts';
import { vscodeStore } from '../support/stores/vscode.ts';
import { openStores, showHistory } from './support/history.ts';
import { checkScreen } from './support/workbench.ts';

test("Enter on an editor's chat offers its editor, or a handoff", async () => {
  const { page, home, cwd } = await openStores(
    (folder) => [vscodeStore(1, ['Feed the marmot', 'Fed.'], { cwd: folder })],
    { [SETTINGS]: { agents: { scripted: scripted() } } },
  );
  const runs = fakeAgent(home, 'code');
  const { row, search } = await showHistory(page);
  await row('Feed the marmot').waitFor();
  await search.press('Enter');
  const inEditor = page.getByRole('button', { name: 'Open the folder in VS Code' });
  await inEditor.waitFor();
  await page.getByRole('dialog', { name: 'Resume' }).getByText('VS Code Chat', { exact: true }).waitFor();
  await checkScreen(page, 'editor-chat');
  await inEditor.click();
  await expect.poll(runs).toMatchObject([{ args: [cwd] }]);
  expect(await page.getByRole('tab').count()).toBe(0);

  await search.press('Enter');
  await page.getByRole('button', { name: 'Hand off to scripted' }).click();
  await page.getByRole('button', { name: 'Hand off', exact: true }).click();
  await page.getByRole('tab', { name: /Feed the marmot/ }).waitFor();
});
