import { expect, test } from 'vitest';
import { BIN, cleanEnv, cliIn } from '../../support/cli.ts';
import { scratchHome } from '../../support/scratch.ts';
import { claudeStore } from '../../support/stores/claude.ts';
import { openTerminal } from '../../support/terminal.ts';
import { cartFix } from '../../support/work.ts';

const store = claudeStore(1, cartFix());
const textsOf = ({ messages }) => messages.map(({ parts }) => parts[0].text ?? parts[0].name);

test('--outline gives each prompt with what came of it, and --at goes to any of its numbers', () => {
  const { json, run } = cliIn(scratchHome(store.files));
  expect(json('show', store.ref, '--outline').outline).toMatchObject([
    {
      number: 1,
      prompt: 'Round the cart total',
      outcome: { number: 5, kind: 'finished', text: 'Totals now round half to even.' },
      failures: [{ number: 2, command: 'npm test', since: 'passed' }],
      files: [{ number: 3, path: '/home/dev/shop/src/cart.ts' }],
    },
    {
      number: 6,
      messageId: store.rows[8].uuid,
      commits: [{ number: 7, hash: '1a2b3c4', subject: 'Round totals' }],
      pullRequests: [{ number: 8, url: 'https://example.com/shop/pull/7' }],
    },
  ]);
  expect(run('show', store.ref, '--outline').stdout).toMatch(
    /^1 .*Round the cart total\n2 +failed +passed later: npm test\n3 +edited +src\/cart.ts\n5 +reply/m,
  );
  expect(json('show', store.ref, '--outline', '--tail', '1').outline).toMatchObject([{ prompt: 'Ship it' }]);
  expect(textsOf(json('show', store.ref, '--at', '5', '--to', '6'))).toEqual([
    store.rows[7].message.content[0].text,
    'Ship it',
  ]);
  expect(run('show', store.ref, '--at', '10')).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('1 to 9'),
  });
  expect(run('show', store.ref, '--at', '6', '--to', '2').status).toBe(2);
});

test('--tail counts the messages that --prompts and --no-tools leave', () => {
  const { json } = cliIn(scratchHome(store.files));
  const shown = (...flags) => textsOf(json('show', store.ref, ...flags));
  expect(shown('--prompts')).toEqual(['Round the cart total', 'Ship it']);
  expect(shown('--prompts', '--tail', '1')).toEqual(['Ship it']);
  expect(shown('--no-tools', '--tail', '2')).toEqual(['Ship it', 'It is up for review.']);
  expect(shown('--tail', '2')).toEqual(['Bash', 'It is up for review.']);
  expect(shown('--tail', '99')).toHaveLength(9);
});

test('on a terminal replies are rendered and wrapped at words, and in a pipe they stay as written', async () => {
  const reply = `## Plan\n\n- use **bold** ${'unbreakable '.repeat(8)}end`;
  const { ref, files } = claudeStore(1, ['Go', reply]);
  const home = scratchHome(files);
  expect(cliIn(home).run('show', ref).stdout).toContain(reply);
  const terminal = openTerminal([process.execPath, BIN, 'show', ref], {
    env: cleanEnv(home),
    cwd: home,
    columns: 40,
  });
  await terminal.waitFor('end');
  expect(await terminal.exitCode()).toBe(0);
  expect(terminal.screen()).toMatch(/^Plan\n\n• use bold unbreakable/m);
  expect(terminal.screen().match(/unbreakable/g)).toHaveLength(8);
});
