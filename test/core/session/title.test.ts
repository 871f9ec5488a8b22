import { expect, test } from 'vitest';
import { chooseTitle } from '../../../src/core/session/title/choose.ts';
import { cluesIn } from '../../../src/core/session/title/clues.ts';

const prompt = (text) => ({ role: 'user', parts: [{ type: 'text', text }] });
const plan = (text) => ({ role: 'assistant', parts: [{ type: 'plan', text, steps: [] }] });
const run = (command) => ({
  role: 'assistant',
  parts: [{ type: 'tool', name: 'shell', input: { command } }],
});

function titleOf(messages, facts = {}, isBranchInLog = false) {
  const entries = messages.map((one, at) => ({
    kind: 'message',
    id: `${at}`,
    ...(typeof one === 'string' ? prompt(one) : one),
  }));
  const branch = isBranchInLog ? { name: facts.branch, at: 0 } : undefined;
  return chooseTitle({ clues: cluesIn(entries, [], branch), ...facts });
}

const TRACE = 'TypeError: total is undefined\n    at sum (cart.js:3:9)\n    at main (app.js:1:1)';

test.each([
  ['Why is checkout slow?', 'Why is checkout slow?'],
  ['ok, so can you please round vouchers to cents', 'Round vouchers to cents'],
  ['Hi! Thanks. Vouchers lose a cent in euros', 'Vouchers lose a cent in euros'],
  ['Hallo, kannst du bitte die Gutscheine runden', 'Die Gutscheine runden'],
  ['你好，请帮我修复购物车的舍入问题', '修复购物车的舍入问题'],
  [
    'Implement the following plan:\n\n# Plan: Round vouchers\n\n## Context\nThey lose a cent.',
    'Round vouchers',
  ],
  ['# Task\nRound vouchers to cents\n# Rules\nBe brief.', 'Round vouchers to cents'],
  ['I got this feedback on the branch: vouchers lose a cent', 'Vouchers lose a cent'],
  ['debug: vouchers lose a cent', 'debug: vouchers lose a cent'],
  ['You are a careful engineer. Round vouchers to cents', 'Round vouchers to cents'],
  ['https://example.com/a/b?c=1 vouchers lose a cent', 'vouchers lose a cent'],
  ['https://example.com/acme/shop/pull/12 breaks voucher rounding', 'PR 12 breaks voucher rounding'],
  ['Round vouchers in /home/dev/shop/src/cart/total.ts', 'Round vouchers in total.ts'],
  [`${TRACE}\nvouchers crash the cart`, 'vouchers crash the cart'],
  ['```\nsome output here\n```\nvouchers crash the cart', 'vouchers crash the cart'],
  ['2026-03-02 10:00:01 worker stalled\n[WARN] queue full\nDrain the queue faster', 'Drain the queue faster'],
  [TRACE, 'TypeError: total is undefined'],
  ['<house_rules>\nNever touch billing tables.\n</house_rules>\nRound vouchers', 'Round vouchers'],
  ['<div> in the cart is not centred', '<div> in the cart is not centred'],
  [
    'what was the name of the column that we keep the rounded voucher totals in again, do you know',
    'what was name of column that we keep rounded voucher totals in again, do you know',
  ],
  ['<task>Round vouchers</task>', 'Round vouchers'],
  ['/fix-issue voucher rounding', '/fix-issue voucher rounding'],
  ['/flows:plan round vouchers to cents before tax is added', 'round vouchers to cents before tax is added'],
  ['hi', 'hi'],
])('%j is called %j', (text, title) => expect(titleOf([text])).toBe(title));

test.each([
  'hi',
  '181',
  'fortsätt',
  'テストを直して',
  '/review',
  'fix tests',
  'carry on',
  'continúa por favor',
  'продолжай',
  '继续',
  '続けてください',
  'https://example.com/x',
])('%j gives way to a prompt that says something', (first) =>
  expect(titleOf([first, 'yes', 'Round vouchers to cents'])).toBe('Round vouchers to cents'),
);

test('each source outranks those after it', () => {
  const facts = { name: 'Mine', suggestedTitle: 'Voucher work', branch: 'dev/cart-cents' };
  const commit = run(`git add . && git commit -m "$(cat <<'EOF'\nStore totals as cents\n\nWhy.\nEOF\n)"`);
  const request = run(['bash', '-lc', "gh pr create --title 'Exact cart totals' --body x"]);
  expect([
    titleOf(['Round vouchers'], facts),
    titleOf(['Round vouchers'], { ...facts, name: undefined }),
    titleOf(['fix tests', plan('# Plan: Integer money\nText'), 'Round vouchers', commit]),
    titleOf(['fix tests', 'Round vouchers', commit, request]),
    titleOf(['fix tests', commit, request]),
    titleOf(['fix tests', run('git commit -m init'), commit], { branch: facts.branch }),
    titleOf(['fix tests'], { branch: facts.branch }),
    titleOf(['hi'], { branch: facts.branch }),
    titleOf([]),
  ]).toEqual([
    'Mine',
    'Voucher work',
    'Integer money',
    'Round vouchers',
    'Exact cart totals',
    'Store totals as cents',
    'cart-cents: fix tests',
    'dev/cart-cents',
    'Untitled',
  ]);
});

test.each([
  'New chat',
  'Initial greeting',
  'Hello',
  '<system_instruction>You',
  'Can you please round vou...',
])("an agent's %j is no title", (suggestedTitle) =>
  expect(titleOf(['Can you please round vouchers'], { suggestedTitle })).toBe('Round vouchers'),
);

test('a title that says something outlasts whatever is added', () => {
  const later = [
    'hi',
    'Cache the price list in memory',
    plan('# Integer money'),
    run('git commit -m "Store totals as cents"'),
    run('gh pr create -t "Exact cart totals"'),
  ];
  for (const start of [['Round vouchers'], ['hi', plan('# Faster exports')], ['go', later[3], 'ok']])
    for (const a of later) for (const b of later) expect(titleOf([...start, a, b])).toBe(titleOf(start));
});

test.each([
  [['Does this change apply to refunds too?'], 'cart-cents: Does this change apply to refunds too?'],
  [['why is this method so slow', plan('# Cache the price list')], 'Cache the price list'],
  [
    ['why is this method so slow', 'ok', plan('# Cache the price list')],
    'cart-cents: why is this method so slow',
  ],
  [['/review', 'explain finding 3, optional string builder'], 'cart-cents: /review'],
  [['fix lint errors:\n4 issues:\n* goconst: 2\n* staticcheck: 2'], 'cart-cents: fix lint errors'],
  [['We have a rounding bug in vouchers'], 'Rounding bug in vouchers'],
])('on a branch, %j is called %j', (messages, title) =>
  expect(titleOf(messages, { branch: 'dev/cart-cents' }, true)).toBe(title),
);

test('a long branch leaves room for the job', () =>
  expect(titleOf(['fix tests'], { branch: 'dev/voucher-rounding-and-refund-totals' })).toBe(
    'voucher-rounding: fix tests',
  ));

test('a secret is masked before the words that give it away are left out', () => {
  const secret = 'hunter2-Xq7vK9pLm3';
  expect(titleOf([`Here is what I was going to use for it, password: ${secret} for staging`])).not.toContain(
    secret,
  );
});
