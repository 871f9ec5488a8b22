import { createHash } from 'node:crypto';
import { expect, test } from 'vitest';
import { failuresIn } from '../../../src/core/session/progress/failures.ts';
import {
  commitsIn,
  filesEditedIn,
  pullRequestsIn,
  taskListIn,
} from '../../../src/core/session/progress/results.ts';
import { stopOf } from '../../../src/core/session/progress/stop.ts';
import { estimateTokens } from '../../../src/core/session/tokens.ts';
import { editCall, message, notice, shellCall } from '../../support/messages.ts';

const reply = (...parts) => [message('a', 'assistant', ...parts)];
const aside = (...parts) => message('s', 'system', ...parts);

test.each([
  ['finished', [...reply('Done.'), aside(notice('command', '/exit'), shellCall('ls', ''))]],
  ['finished', [aside(notice('error', '429')), ...reply('Done after a retry.')]],
  ['cut-off', reply('Let me look.', shellCall('ls', 'a'))],
  ['unanswered', [...reply('Done.'), message('u', 'user', 'More')]],
  ['interrupted', [...reply('So'), aside(notice('interrupt'))]],
  ['limit', [aside(notice('error', "You've hit your limit · resets 3pm"), notice('info', 'Bye!'))]],
  ['limit', [aside(notice('error', 'You have exhausted your daily quota on this model.'))]],
  ['error', [aside(notice('error', 'Context limit reached'))]],
])('a session is seen to be %s', (kind, messages) => {
  expect(stopOf(messages).kind).toBe(kind);
});

test('a failure is a command that ran and failed, and says what became of it', () => {
  const calls = [
    shellCall('cd shop && npm test 2>&1 | tail', 'Tests: 2 failed'),
    shellCall('npm run lint', 'bad name', true),
    shellCall('grep -r total src', '', true),
    shellCall('cat old.log', 'FAIL cart'),
    shellCall('git push -f', "The user doesn't want to proceed with this tool use.", true),
    editCall('cart.ts'),
    shellCall('npm test', 'Tests: 0 failed'),
    {
      type: 'tool',
      name: 'exec_command',
      input: { cmd: 'make' },
      output: 'Process running with session ID 7\n',
    },
    { type: 'tool', name: 'write_stdin', input: { session_id: 7 }, output: 'no rule', isError: true },
  ];
  expect(failuresIn(reply(...calls)).map(({ output, since }) => `${output}: ${since}`)).toEqual([
    'Tests: 2 failed: passed',
    'bad name: edited',
    'no rule: nothing',
  ]);
});

test.each([
  '# shop/cart\ncart/total.go:16:3: undefined: cents',
  "total.c:4:9: error: unknown type name 'cents'",
  'total.py:4: error: Name "cents" is not defined',
  'error[E0425]: cannot find value `cents`',
  'make: *** [all] Error 1',
  'BUILD FAILED in 2s',
  '✖ 3 problems (1 error, 2 warnings)',
])('a build that prints %j behind a pipe has not passed', (output) => {
  const calls = [shellCall('build', 'broken', true), shellCall('build 2>&1 | head', output)];
  expect(failuresIn(reply(...calls)).map(({ since }) => since)).toEqual(['nothing', 'nothing']);
});

test('a command that the user stopped has not failed', () => {
  const stopped = shellCall('npm test', 'Exit code 137\n[Request interrupted by user for tool use]', true);
  expect(failuresIn(reply(stopped))).toEqual([]);
});

test('commits, pull requests, edits and tasks are those that came about', () => {
  const list = (status) => ({ type: 'plan', text: '', steps: [{ text: 'Round', status }] });
  const messages = reply(
    list('pending'),
    editCall('a.ts'),
    editCall('missed.ts', true),
    editCall('b.ts'),
    shellCall('git commit -am "Round" && git push', '[main (root-commit) 1a2b3c4] Round\nrejected', true),
    shellCall('git commit -qm "Quietly"', ''),
    shellCall('git commit -m "Hook fails"', 'lint', true),
    shellCall('cat notes', '[main 9999999] Quoted'),
    shellCall('gh pr view 3', 'https://example.com/shop/pull/3'),
    shellCall('gh pr create --fill', 'https://example.com/shop/pull/4\n'),
    list('completed'),
  );
  expect(commitsIn(messages).map(({ hash, subject }) => [hash, subject])).toEqual([
    ['1a2b3c4', 'Round'],
    [undefined, 'Quietly'],
  ]);
  expect(pullRequestsIn(messages)).toEqual([{ messageId: 'a', url: 'https://example.com/shop/pull/4' }]);
  expect(filesEditedIn(messages)).toEqual(['b.ts', 'a.ts']);
  expect(taskListIn(messages)).toEqual(list('completed').steps);
});

const hashes = Array.from({ length: 100 }, (_, at) => createHash('sha512').update(`${at}`).digest());
const records = hashes.map((hash, at) => ({
  name: `part-${at}`,
  isOn: true,
  sum: hash.toString('hex', 0, 20),
}));

// The counts are those of the o200k tokenizer.
test.each([
  ['base64', Buffer.concat(hashes).toString('base64'), 5819],
  ['JSON', JSON.stringify(records), 3703],
  [
    'names',
    'Call calculateCheckoutTotalWithDiscounts in src/checkout/order-summary/totals.ts. '.repeat(50),
    901,
  ],
])('the estimate of tokens allows for %s', (_name, text, count) => {
  expect(Math.abs(Math.log(estimateTokens(text) / count))).toBeLessThan(0.2);
});
