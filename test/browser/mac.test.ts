// Chromium told that it runs on a Mac, with the key events that a Mac's browsers send.
import { expect, test } from 'vitest';
import { terminalHome } from '../support/terminal-tabs.ts';
import { activePane, enter, expectScreen, openFromMenu } from './support/terminals.ts';
import { expectTexts, openWorkbench } from './support/workbench.ts';

async function openOnMac() {
  const { page } = await openWorkbench(terminalHome());
  await page.addInitScript(`Object.defineProperty(navigator, 'platform', { value: 'MacIntel' })`);
  await page.reload();
  await page.getByRole('banner').waitFor();
  return page;
}

/** Whether the key was left to type its character. */
const isTyped = (page, init) =>
  page.evaluate(
    (fields) =>
      document.activeElement.dispatchEvent(
        new KeyboardEvent('keydown', { bubbles: true, cancelable: true, ...fields }),
      ),
    { altKey: true, ...init },
  );

test('Option types its character in a field, and with Control it is a hotkey, also as Firefox reports it', async () => {
  const page = await openOnMac();
  await page.getByTitle('New chat ⌃⌥N').click();
  await openFromMenu(page, 'Chat');
  await activePane(page).locator('textarea:focus').waitFor();
  const typing = {
    BracketLeft: '[',
    BracketRight: ']',
    KeyG: '@',
    KeyN: 'Dead',
    KeyS: 'ś',
    KeyO: 'ø',
    KeyW: '∑',
  };
  for (const modifierAltGraph of [false, true])
    for (const [code, key] of Object.entries(typing))
      expect(await isTyped(page, { code, key, modifierAltGraph }), key).toBe(true);

  await isTyped(page, { code: 'KeyW', key: '∑', ctrlKey: true, modifierAltGraph: true });
  await expectTexts(page.getByRole('tab'), ['New chat']);
  await activePane(page).locator('textarea:focus').blur();
  await isTyped(page, { code: 'KeyW', key: '∑' });
  await expectTexts(page.getByRole('tab'), []);
});

test('in a terminal Option types too, and selects text while a program tracks the mouse', async () => {
  const page = await openOnMac();
  await openFromMenu(page, 'Shell');
  await enter(page, String.raw`printf '\033c\033[?1002;1006hpick%s\n' me; cat`);
  const pane = activePane(page);
  await expectScreen(pane, 'pickme');
  expect(await isTyped(page, { code: 'KeyG', key: '@', keyCode: 71 })).toBe(true);
  const { x, y } = await pane.locator('.xterm-screen').boundingBox();
  await page.keyboard.down('Alt');
  await page.mouse.move(x + 1, y + 5);
  await page.mouse.down();
  await page.mouse.move(x + 200, y + 5, { steps: 2 });
  await page.mouse.up();
  const copied = await pane.locator('textarea').evaluate((input) => {
    const clipboardData = new DataTransfer();
    input.dispatchEvent(new ClipboardEvent('copy', { clipboardData, bubbles: true }));
    return clipboardData.getData('text/plain');
  });
  expect(copied).toBe('pickme');
});
