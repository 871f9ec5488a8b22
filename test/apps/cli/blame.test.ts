import { expect, test } from 'vitest';
import { blameHome, TAX, TOTAL, wrote } from '../../support/blame.ts';
import { BIN, cleanEnv, cliIn } from '../../support/cli.ts';
import { WITH_GIT } from '../../support/repository.ts';
import { writeFiles } from '../../support/scratch.ts';
import { openTerminal } from '../../support/terminal.ts';

function shopWithSessions() {
  const { home, shop, cart, session, commit } = blameHome();
  const chatter = Array.from({ length: 60 }, (_, at) => `Remark ${at}`);
  const total = session(1, 1, [
    'Add up the cart, rounding to even',
    ...wrote('a', cart, TOTAL),
    'Rounded.',
    ...chatter,
  ]);
  const tax = session(2, 2, [
    'Work out the \x1b[31msales tax',
    ...wrote('b', cart, TAX),
    'Taxed.',
    ...chatter,
  ]);
  commit(3, 'Prices', { 'src/cart.ts': `${TOTAL}${TAX}// By hand\n` });
  const open = (...args) =>
    openTerminal([process.execPath, BIN, ...args], { env: cleanEnv(home, WITH_GIT), cwd: shop });
  return { shop, total, tax, open, cli: cliIn(home, WITH_GIT, shop) };
}

test('blame gives the session, message, prompt and evidence', () => {
  const { cli, total, tax } = shopWithSessions();
  expect(cli.json('blame', 'src/cart.ts:2').sessions).toMatchObject([
    { ref: total.ref, id: total.id, messageId: total.rows[1].uuid, evidence: [{ kind: 'lines' }] },
  ]);
  expect(cli.json('blame', '--commit', 'HEAD').sessions).toHaveLength(2);
  expect(cli.json('blame', 'src/cart.ts:10').sessions).toEqual([]);
  expect(cli.run('blame', 'src/cart.ts:10')).toMatchObject({
    status: 0,
    stdout: '',
    stderr: expect.stringMatching(/^Unknown/),
  });

  const { stdout } = cli.run('blame', 'src/cart.ts:5-10');
  expect(stdout).toMatch(/^\[2\] \w{7} {2}5 {2}\}\n\[1\] \w{7} {2}6 {2}export function taxOn/);
  expect(stdout).toMatch(/ \? {2}\w{7} 10 {2}\/\/ By hand/);
  expect(stdout).toContain('wrote 4 of the 6 lines: 6-9');
  expect(stdout).toContain(`rethread show ${tax.ref} --at ${tax.rows[1].uuid}`);
  expect(stdout).not.toContain('\x1b');
});

test('wrong input names its cause', () => {
  const { cli, shop } = shopWithSessions();
  writeFiles(shop, { 'logo.png': 'a\0b' });
  for (const [args, status, message] of [
    [[], 2, 'Give either'],
    [['src/cart.ts', '--commit', 'HEAD'], 2, 'Give either'],
    [['src/cart.ts:11'], 2, 'has only 10 lines'],
    [['src/cart.ts:5-2'], 2, 'counted from 1'],
    [['src'], 2, 'is not a file'],
    [['none.ts:1'], 1, 'There is no file'],
    [['logo.png'], 1, 'is not UTF-8 text'],
    [['--commit=--all'], 1, 'has no commit "--all"'],
  ] as const)
    expect(cli.run('blame', ...args)).toMatchObject({ status, stderr: expect.stringContaining(message) });
});

test('Enter opens the session at the edit, from the command and in the picker', async () => {
  const { open } = shopWithSessions();
  const command = open('blame', 'src/cart.ts');
  await command.waitFor('Enter opens the first');
  command.type('2\r');
  await command.waitFor('Taxed.');
  command.type('\x1b');
  await command.waitFor('wrote 5 of the 10 lines: Add up the cart');

  const picker = open();
  await picker.waitFor('▌');
  picker.type('blame:src/cart.ts:2');
  await picker.waitFor('read it there');
  picker.type('\r');
  await picker.waitFor((screen) => screen.includes('Rounded.') && screen.includes('Enter resume'));
});
