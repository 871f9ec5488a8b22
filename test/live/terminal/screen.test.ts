import xterm from '@xterm/headless';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Program } from '../../../src/live/terminal/program.ts';
import { Screen } from '../../../src/live/terminal/screen.ts';
import { linesOf } from '../../support/terminal-tabs.ts';

function newScreen() {
  const answers: string[] = [];
  return { answers, screen: new Screen({ answer: (data) => answers.push(data), ring() {} }) };
}

/** A window that takes a frame only when it is told to. */
function join(screen, name = 'window') {
  const display = new xterm.Terminal({ allowProposedApi: true, scrollback: 5000, logLevel: 'off' });
  const frames = screen.frames(name, new AbortController().signal);
  async function take() {
    const { value } = await frames.next();
    if (value.isWhole) display.reset();
    await new Promise<void>((resolve) => display.write(value.data, resolve));
    screen.taken(name);
    return value;
  }
  return { display, take };
}

const stateOf = (display) => {
  const { active } = display.buffer;
  const colours = Array.from({ length: 20 }, (_, at) => active.getLine(active.baseY).getCell(at))
    .filter((cell) => cell.getChars().trim())
    .map((cell) => cell.getFgColor());
  const lines = linesOf(display).map((line) => line.trimEnd());
  return [active.type, lines, colours, active.cursorX, active.cursorY, display.modes];
};

test('a window that joins at any point, even inside a sequence, ends up like one that saw everything', async () => {
  const piece = fc.constantFrom(
    'text ',
    '漢字',
    '\r\n',
    '\x1b[31m',
    '\x1b[0m',
    '\x1b[5;3H',
    '\x1b[2K',
    '\x1b[?2004h',
    '\x1b[?1002h',
    '\x1b]0;a title\x07',
    '\x1b]0;another\x1b\\',
    '\x1b[2;6r',
  );
  await fc.assert(
    fc.asyncProperty(
      fc.boolean(),
      fc.array(piece, { maxLength: 14 }),
      fc.nat(),
      async (isFull, pieces, place) => {
        const output = (isFull ? '\x1b[?1049h' : '') + pieces.join('');
        const cut = place % (output.length + 1);
        const { screen } = newScreen();
        const [early, late] = [join(screen, 'early'), join(screen, 'late')];
        await early.take();
        await screen.write(output.slice(0, cut));
        await late.take();
        await screen.write(output.slice(cut));
        await Promise.all([early.take(), late.take()]);
        expect(stateOf(late.display)).toEqual(stateOf(early.display));
      },
    ),
    { seed: 1, numRuns: 150 },
  );
});

test('a snapshot keeps a hidden cursor and the mouse encoding, until the terminal is reset', async () => {
  const { screen } = newScreen();
  await screen.write('\x1b[?25l\x1b[?1000;1006h');
  for (const mode of ['\x1b[?25l', '\x1b[?1000h', '\x1b[?1006h']) expect(screen.snapshot()).toContain(mode);
  await screen.write('\x1bc');
  expect(screen.snapshot()).toBe('');
});

test('questions are answered with no window open', async () => {
  const { screen, answers } = newScreen();
  screen.colours = { foreground: '#000000', background: '#1b1c20' };
  await screen.write('ab\x1b[6n\x1b]11;?\x07');
  expect(answers).toEqual(['\x1b[1;3R', '\x1b]11;rgb:1b1b/1c1c/2020\x1b\\']);
});

test('a flood waits for the screen, and a window that fell behind gets the screen instead of the backlog', async () => {
  const { screen } = newScreen();
  const window = join(screen);
  await window.take();
  let [unshown, most] = [0, 0];
  const command = { program: '/usr/bin/seq', args: ['600000'], cwd: '/', env: {} };
  const program = new Program(command, screen.size, async (output) => {
    most = Math.max(most, (unshown += output.length));
    await screen.write(output);
    unshown -= output.length;
  });
  expect(await program.exited).toBe(0);
  expect(most).toBeLessThan(1 << 19);
  const frame = await window.take();
  expect([frame.isWhole, frame.data.length < 100_000]).toEqual([true, true]);
  expect(linesOf(window.display).slice(-3)).toEqual(['599999', '600000', '']);
});

test('the last output of a program is shown, however slow the screen is', async () => {
  let shown = '';
  const command = { program: '/usr/bin/seq', args: ['40500'], cwd: '/', env: {} };
  const slow = new Promise((resolve) => setTimeout(resolve, 1500));
  const program = new Program(command, { cols: 80, rows: 24 }, (output) =>
    slow.then(() => void (shown += output)),
  );
  await program.exited;
  expect(shown.slice(-7)).toBe('40500\r\n');
});

test('a paste far longer than the PTY holds arrives whole, while the program echoes it', async () => {
  let shown = '';
  const command = {
    program: '/bin/sh',
    args: ['-c', 'stty raw -echo; printf go; head -c 600001'],
    cwd: '/',
    env: { PATH: '/usr/bin:/bin' },
  };
  const program = new Program(command, { cols: 80, rows: 24 }, async (output) => void (shown += output));
  await expect.poll(() => shown, { timeout: 30_000 }).toBe('go');
  program.write(`${'ab'.repeat(300_000)}!`);
  await program.exited;
  expect([shown.length, shown.replaceAll('ab', '')]).toEqual([600_003, 'go!']);
});
