import { expect } from 'vitest';

export const activePane = (page) => page.locator('.pane[data-active=true]');

export const screenOf = async (pane) =>
  (await pane.locator('.xterm-rows').innerText()).replaceAll('\u00a0', ' ');

export const expectScreen = (pane, text, timeout = 60_000) =>
  expect.poll(() => screenOf(pane), { timeout }).toMatch(text);

/** Waits until the active pane's program runs and has the keyboard. */
export const whenLive = (page) =>
  activePane(page).locator('[data-phase=live] .xterm.focus').waitFor({ timeout: 90_000 });

/** Runs an action that opens a tab, and waits until that tab is the active one. */
export async function opening(page, action) {
  const count = await page.getByRole('tab').count();
  await action();
  await page
    .getByRole('tab')
    .nth(count)
    .and(page.getByRole('tab', { selected: true }))
    .waitFor();
}

export async function openFromMenu(page, name) {
  await page.getByRole('button', { name: 'Other kinds of tab' }).click();
  await opening(page, () => page.getByRole('menuitem', { name }).click());
}

export async function pick(page, hotkey, label) {
  await page.keyboard.press(hotkey);
  await page.getByRole('dialog').getByRole('option', { name: label }).first().click();
}

export async function enter(page, line) {
  await whenLive(page);
  await page.keyboard.insertText(line);
  await page.keyboard.press('Enter');
}

/** The tabs, and each pane on screen with its place in percent. */
export const layoutOn = (page) =>
  page.evaluate(`({
    tabs: [...document.querySelectorAll('[role=tab]')].map((tab) => tab.innerText),
    active: document.querySelector('[role=tab][aria-selected=true]')?.innerText,
    panes: Object.fromEntries([...document.querySelectorAll('.pane:not([inert])')].map(({ ariaLabel, style }) =>
      [ariaLabel, [style.left, style.top, style.width, style.height].map((share) => Math.round(parseFloat(share)))])),
  })`);

export const expectLayout = (page, wanted) =>
  expect.poll(() => layoutOn(page), { timeout: 30_000 }).toMatchObject(wanted);

export const worktreeRow = (page, name) =>
  page.getByRole('navigation').getByRole('button', { name: new RegExp(`^${name}`) });
