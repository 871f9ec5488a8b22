import { claudeCall, claudeResult } from './stores/claude.ts';

/** For `claudeStore`: a shell command and its output. */
export const ran = (id, command, output) => [claudeCall(id, 'Bash', { command }), claudeResult(id, output)];

const edited = (id, file) => [
  claudeCall(id, 'Edit', { file_path: file, old_string: 'a', new_string: 'b' }),
  claudeResult(id, 'ok'),
];

/** Two prompts, in 9 messages: a fix with a failing test on the way, and then its commit and pull request. */
export const cartFix = (cwd = '/home/dev/shop') => [
  'Round the cart total',
  ...ran('t1', 'npm test', 'FAIL cart.test.ts'),
  ...edited('t2', `${cwd}/src/cart.ts`),
  ...ran('t3', 'npm test', '3 passed'),
  'Totals now round **half to even**.',
  'Ship it',
  ...ran('t4', 'git commit -m "Round totals"', '[main 1a2b3c4] Round totals\n 1 file changed'),
  ...ran('t5', 'gh pr create --fill', 'https://example.com/shop/pull/7'),
  'It is up for review.',
];
