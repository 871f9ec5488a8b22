import { expect, test } from 'vitest';
import { BIN, cleanEnv } from '../../support/cli.ts';
import { cellAt, pickerHome, selects } from '../../support/picker.ts';
import { writeFiles } from '../../support/scratch.ts';
import { KEYS, openTerminal } from '../../support/terminal.ts';

const two = (session) => [
  session(1, ['商品検索で半角カナがヒットしない🙂'.repeat(4), '正規化しました。']),
  session(2, ['Mend the cart', 'The walrus total was wrong.']),
];

test.each([
  ['Esc', (picker) => picker.press('escape'), 0],
  ['Ctrl+C', (picker) => picker.press('ctrlC'), 0],
  ['Ctrl+C in a question', (picker) => picker.type(`${KEYS.tab}d${KEYS.ctrlC}`), 0],
  ['SIGTERM', (picker) => process.kill(Number(/pid (\d+)/.exec(picker.output())[1]), 'SIGTERM'), 143],
])('%s leaves the terminal as it was', async (_name, end, code) => {
  const { home } = pickerHome(two);
  // A first run ends with a note of its own.
  writeFiles(home, { '.config/rethread/service-offered': '' });
  const script = `before=$(stty -g); sh -c 'echo pid $$; exec "$@"' - "$@"; echo "exit $?"; [ "$before" = "$(stty -g)" ] && echo same`;
  const picker = openTerminal(['/bin/sh', '-c', script, '-', process.execPath, BIN], {
    env: cleanEnv(home, { PATH: '/usr/bin:/bin' }),
  });
  await picker.waitFor((screen) => screen.includes('▌') && !screen.includes('indexing'));
  end(picker);
  await picker.exitCode();
  expect(picker.screen().trim()).toMatch(new RegExp(`^pid \\d+\\nexit ${code}\\nsame$`));
  expect(picker.display.modes).toMatchObject({ bracketedPasteMode: false, wraparoundMode: true });
  expect(picker.output().lastIndexOf('\x1b[?25h')).toBeGreaterThan(picker.output().lastIndexOf('\x1b[?25l'));
});

test('a paste is text, even with line ends and in the list', async () => {
  const { opened, cli } = pickerHome(two);
  const picker = await opened();
  picker.press('tab');
  picker.paste('dy\rwalrus\ttotal\r');
  await picker.waitFor('› dy walrus total');
  picker.type('\x01\x1bd');
  await picker.waitFor(/^› +walrus total +1 found/);
  expect(cli.json('list').sessions).toHaveLength(2);
});

test('wide characters keep the columns in line, and are found and edited whole', async () => {
  const picker = await pickerHome(two).opened({ env: { NO_COLOR: '1' } });
  const columnOfFolder = (row) => {
    const line = picker.display.buffer.active.getLine(row);
    return Array.from({ length: 80 }, (_, at) => line.getCell(at).getChars() || '_').lastIndexOf('p');
  };
  picker.type('正規🙂');
  picker.press('backspace');
  await picker.waitFor(/^› 正規 +1 found/);
  expect(picker.display.buffer.active.cursorX).toBe(6);
  picker.type('\x15');
  await picker.waitFor('2 sessions');
  // The emulator's tables predate emoji and give each one cell.
  const emoji = picker.screen().split('\n')[3].split('🙂').length - 1;
  expect(columnOfFolder(3) + emoji).toBe(columnOfFolder(2));
});

test('with NO_COLOR, the selection and the match still show', async () => {
  const picker = await pickerHome(two).opened({ env: { NO_COLOR: '1' } });
  picker.type('walrus');
  await picker.waitFor(selects('walrus'));
  expect(cellAt(picker, 'walrus').isUnderline()).toBeTruthy();
  expect(picker.output()).not.toMatch(/\x1b\[(?:\d+;)*[349]\dm/);
});

test('it follows the size of the terminal', async () => {
  const picker = await pickerHome(two).opened();
  picker.resize(160, 40);
  await picker.waitFor(/▌ claude +Mend the cart.*│ Mend the cart/);
  picker.resize(30, 6);
  await picker.waitFor(/^›.*\n─{30}\n▌ claude +Mend.*\n.*\n\n +Enter resume +Esc close$/);
});

test("a session's escape sequences never reach the terminal", async () => {
  const hostile = 'Look \x1b]0;owned\x07\x1b]52;c;b3duZWQ=\x07\x1b[2J\x9b2J here';
  const picker = await pickerHome((session) => [
    session(1, [hostile, hostile], { extra: { gitBranch: hostile } }),
  ]).opened();
  picker.type(`look${KEYS.tab}d`);
  await picker.waitFor('Delete from Rethread?');
  expect(picker.output()).not.toMatch(/\x1b\]|\x07|\x1b\[2J|\x9b/);
});
