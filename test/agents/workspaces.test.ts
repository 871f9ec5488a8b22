import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import {
  activePane,
  expectLayout,
  layoutOn,
  openFromMenu,
  opening,
  pick,
  screenOf,
  whenLive,
  worktreeRow,
} from '../browser/support/terminals.ts';
import { openWorkbench } from '../browser/support/workbench.ts';
import { git } from '../support/repository.ts';
import { openSandbox } from './support/sandbox.ts';
import { promptIn } from './support/tabs.ts';

/** By marker: the worktree's branch, and the agent, or none for the chat. */
const TABS = {
  avocet: ['main', 'pi'],
  bittern: ['main', 'pi'],
  curlew: ['main', 'pi'],
  dunlin: ['feature', 'claude'],
  egret: ['feature', 'codex'],
  fulmar: ['feature', undefined],
};

test(
  'after SIGKILL every tab is back in its place, and in its own session',
  { timeout: 900_000 },
  async () => {
    const { home, env, project, model, killAll } = await openSandbox('pi', 'claude', 'codex');
    const feature = path.join(project, '.worktrees', 'feature');
    git(project, 'commit', '--allow-empty', '--message=Start');
    git(project, 'worktree', 'add', '-b', 'feature', feature);
    const { page, visit, client } = await openWorkbench({ home, env, cwd: project });
    await page.setViewportSize({ width: 1900, height: 1000 });
    const pane = activePane(page);
    const keyboard = {
      screen: () => screenOf(pane),
      paste: (text) => page.keyboard.insertText(text),
      enter: () => page.keyboard.press('Enter'),
      clearLine: () => page.keyboard.press('Control+u'),
    };
    async function say(marker, prompt) {
      const [, agent] = TABS[marker];
      if (agent) return whenLive(page).then(() => promptIn(model, agent, keyboard, prompt));
      const reply = `Answer ${model.requests.length}.`;
      model.script(prompt, reply);
      await pane.getByLabel('Message', { exact: true }).fill(prompt);
      await page.keyboard.press('Enter');
      await pane.getByText(reply).waitFor({ timeout: 120_000 });
      await pane.getByRole('button', { name: 'Send', exact: true }).waitFor();
      return JSON.stringify(model.conversationAt(prompt));
    }
    async function begin(marker) {
      await say(marker, `Remember the ${marker}`);
      await page.keyboard.press(TABS[marker][1] ? 'Shift+F2' : 'F2');
      await page.getByLabel('Tab title').fill(`Tab ${marker[0]}`);
      await page.keyboard.press('Enter');
      await expectLayout(page, { active: `Tab ${marker[0]}` });
    }
    const split = (hotkey, label) => opening(page, () => pick(page, hotkey, label));

    await openFromMenu(page, 'Pi in a terminal');
    await begin('avocet');
    await split('Alt+\\', 'Pi in a terminal');
    await begin('bittern');
    await openFromMenu(page, 'Pi in a terminal');
    await begin('curlew');
    const main = await layoutOn(page);
    await worktreeRow(page, 'feature').click();
    await expectLayout(page, { tabs: [] });
    await openFromMenu(page, 'Claude Code in a terminal');
    await begin('dunlin');
    await split('Alt+\\', 'Codex in a terminal');
    await begin('egret');
    await opening(page, () =>
      client.call('tab.open', { worktree: feature, kind: 'chat', profile: 'pi', side: 'down' }),
    );
    await begin('fulmar');
    const layouts = { feature: await layoutOn(page), main };
    expect(Object.values(layouts).map(({ panes }) => Object.keys(panes).length)).toEqual([3, 2]);

    await killAll();
    await visit(page);
    for (const [branch, layout] of Object.entries(layouts)) {
      if (branch === 'main') await worktreeRow(page, branch).click();
      await expectLayout(page, layout);
      for (const marker of Object.keys(TABS).filter((key) => TABS[key][0] === branch)) {
        await page.getByRole('tab', { name: `Tab ${marker[0]}` }).click();
        await expectLayout(page, { active: `Tab ${marker[0]}` });
        const sent = await say(marker, `Which bird, ${marker[0]}?`);
        expect(Object.keys(TABS).filter((known) => sent.includes(`the ${known}`))).toEqual([marker]);
      }
      const folder = process.env.RETHREAD_SCREENSHOTS;
      if (folder) fs.writeFileSync(path.join(folder, `agents-${branch}.png`), await page.screenshot());
    }
  },
);
