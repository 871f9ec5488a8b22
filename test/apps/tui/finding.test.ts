import { expect, test } from 'vitest';
import { BIN, cleanEnv, cliIn } from '../../support/cli.ts';
import { cellAt, lacks, pickerHome, selects } from '../../support/picker.ts';
import { scratchHome, writeFiles } from '../../support/scratch.ts';
import { claudeCall, claudeResult, claudeStore } from '../../support/stores/claude.ts';
import { KEYS, openTerminal } from '../../support/terminal.ts';

const three = (session, { blog }) => [
  session(1, ['Mend the cart', 'The walrus total was wrong.']),
  session(2, ['Draft a post', 'It is about herons.'], { cwd: blog }),
  session(3, ['Tidy the tests', 'Tidied.']),
];

const numbered = (count, name) => Array.from({ length: count }, (_, at) => `${name} ${at + 1}.`);

test('a word and Enter resume the session in its folder, with the terminal handed over', async () => {
  const { opened, stores } = pickerHome(three);
  const picker = await opened();
  expect(picker.screen()).toMatch(/claude +Draft a post +blog · main +\d+(?:mo|y|d)/);
  // In one write, so that Enter comes before any result.
  picker.type(`heron${KEYS.enter}`);
  await picker.waitFor(`agent claude in blog with --resume ${stores[1].id}`);
  picker.type('hello\r');
  await picker.waitFor('agent read hello');
  expect(await picker.exitCode()).toBe(7);
  expect(picker.screen()).toContain('native:');
});

test('a hit is highlighted, and its preview opens at the match and scrolls both ways', async () => {
  const texts = numbered(60, 'Turn').with(31, 'The walrus is here.');
  const picker = await pickerHome((session) => [session(1, texts)]).opened();
  await picker.waitFor('Turn 60.');
  picker.type('walrus');
  await picker.waitFor(/messages\n[^]*The walrus is here\.[^]*Turn 33\./);
  expect(cellAt(picker, 'walrus').isBold()).toBeTruthy();
  expect(cellAt(picker, 'is here').isBold()).toBeFalsy();
  picker.type('\x1b[5~');
  await picker.waitFor('Turn 30.');
  picker.type('\x1b[6~'.repeat(30));
  await picker.waitFor('Turn 60.');
});

test('a match deep in tool output is unfolded in the preview', async () => {
  const output = numbered(300, 'Line').with(200, 'ECONNRESET from upstream').join('\n');
  const turns = [
    'Run it',
    claudeCall('c1', 'Bash', { command: 'make' }),
    claudeResult('c1', output),
    'Done.',
  ];
  const picker = await pickerHome((session) => [session(1, turns)]).opened();
  picker.type('econnreset');
  await picker.waitFor(/tool: [^]*Line 200\.\n +ECONNRESET from upstream\n +Line 202\./);
});

test('it says when matches are approximate, and takes a half-typed filter as a hint', async () => {
  const picker = await pickerHome(three).opened();
  picker.type('walrsu');
  await picker.waitFor('close spellings: walrus');
  picker.type('\x15is:fav');
  await picker.waitFor('is:fav is not known. Use is:favorite');
  picker.type('orite');
  await picker.waitFor('No match.');
});

test('forks with one title are told apart by their first own prompt', async () => {
  const { opened } = pickerHome((session) => {
    const parent = session(1, ['Mend the cart', 'Mended.']);
    const extra = { forkedFrom: { sessionId: parent.id } };
    const forks = ['Use cents', 'Use floats'].map((own, at) =>
      session(2 + at, ['Mend the cart', 'Mended.', own, 'Yes.'], { extra }),
    );
    return [parent, ...forks];
  });
  await (await opened()).waitFor(/cart › Use floats \[fork\][^]*cart › Use cents \[fork\]/);
});

test('only this folder is off at first, and Ctrl+T turns it on and off', async () => {
  const picker = await pickerHome(three).opened();
  expect(picker.screen()).toContain('Draft a post');
  picker.type('\x14');
  expect(await picker.waitFor('in shop  2 sessions')).not.toContain('Draft a post');
  picker.type('\x14');
  await picker.waitFor('Draft a post');
});

test('j and k type in the search line, and move after Tab, past the rows first loaded', async () => {
  const { opened } = pickerHome((session) =>
    numbered(70, 'Task').map((text, at) => session(at + 1, [text, 'Ok.'])),
  );
  const picker = await opened();
  picker.type('jk');
  await picker.waitFor('› jk');
  picker.type(`\x15${KEYS.tab}${'j'.repeat(40)}k`);
  await picker.waitFor(selects('Task 31.'));
  picker.type('G');
  await picker.waitFor(selects('Task 1.'));
  picker.type(`/task${KEYS.down.repeat(90)}`);
  await picker.waitFor(' 70 found');
});

test('it fills in from an empty index', async () => {
  const home = scratchHome(claudeStore(1, ['Never indexed', 'Yes.']).files);
  const picker = openTerminal([process.execPath, BIN], { env: cleanEnv(home) });
  await picker.waitFor(selects('Never indexed'));
  await picker.waitFor(lacks('indexing'));
  expect(picker.output()).toContain('indexing');
  expect(picker.output()).not.toContain('No sessions found');
});

test('the selection stays on its session while newer ones arrive', async () => {
  const { opened, add, session } = pickerHome(three);
  const picker = await opened();
  picker.press('down');
  await picker.waitFor(selects('Draft a post'));
  add(numbered(60, 'Newer').map((text, at) => session(10 + at, [text, 'Ok.'])));
  expect(await picker.waitFor('63 sessions')).toSatisfy(selects('Draft a post'));
});

test('a session that is rewritten under the picker costs only its preview', async () => {
  const { opened, home, stores } = pickerHome(three);
  const picker = await opened();
  writeFiles(home, { [stores[1].file]: '' });
  picker.type(KEYS.down);
  await picker.waitFor('─ Draft a post');
  picker.type(KEYS.down);
  await picker.waitFor('The walrus total was wrong.');
});

test('with no history it says where it looked and points to the demo, at 80x24', async () => {
  const picker = openTerminal([process.execPath, BIN], { env: cleanEnv(scratchHome()) });
  const screen = await picker.waitFor('rethread demo');
  expect(screen).toContain('~/.claude');
  expect(screen).toContain('~/.codex');
});

test('off a terminal it prints the list', () => {
  const { stdout, status } = cliIn(pickerHome(three).home).run();
  expect(status).toBe(0);
  expect(stdout).toMatch(/Tidy the tests\n.*Draft a post\n.*Mend the cart\n$/);
  expect(stdout).not.toContain('\x1b');
});

test('a hit in an earlier revision is labelled, and its preview shows that text', async () => {
  const { opened, stores, home } = pickerHome(three);
  cliIn(home).json('refresh');
  writeFiles(home, { [stores[0].file]: stores[0].rows.slice(0, 1) });
  cliIn(home).json('refresh');
  const picker = await opened();
  picker.type('walrus');
  await picker.waitFor(/earlier revision:[^]*\[earlier revision\][^]*The walrus total was wrong\./);
});
