import type { Script, Turn } from '../script.ts';

const DOUBLE_CHARGE: Turn[] = [
  { ask: 'Some customers are charged twice when checkout is slow. Can you find out why?' },
  { think: 'A slow request and a double charge suggest a retry without an idempotency key.' },
  {
    delegate: 'Find every caller of createCharge',
    to: 'charge-callers',
    output: 'Two callers: checkout/pay.ts and jobs/renewals.ts. Only checkout retries.',
  },
  {
    read: 'src/checkout/pay.ts',
    output:
      'export async function pay(order: Order) {\n  return retry(3, () => gateway.createCharge({ amount: order.total }));\n}',
  },
  {
    say: '## Cause\n\n`pay()` retries after a **10 second timeout**, but the gateway may already have taken the first request. Each retry is a new charge.\n\nThere are two ways out:\n\n1. Send an idempotency key, so that the gateway drops repeats.\n2. Record the charge in an outbox and let one worker send it.',
  },
];

export const SHOP: Script[] = [
  {
    name: 'double-charge',
    agent: 'claude',
    project: 'shop',
    branch: 'fix/double-charge',
    hoursAgo: 0.2,
    title: 'Fix double charge at checkout',
    turns: [
      ...DOUBLE_CHARGE,
      { ask: 'Go with the idempotency key, and add a test.' },
      {
        plan: [
          ['completed', 'Derive a key from the order'],
          ['in_progress', 'Test a retry after a timeout'],
          ['pending', 'List the orders to refund'],
        ],
      },
      {
        edit: 'src/checkout/pay.ts',
        line: 1,
        lines: [
          ' export async function pay(order: Order) {',
          '-  return retry(3, () => gateway.createCharge({ amount: order.total }));',
          '+  const idempotencyKey = `order-${order.id}`;',
          '+  return retry(3, () => gateway.createCharge({ amount: order.total, idempotencyKey }));',
          ' }',
        ],
      },
      {
        run: 'npm test -- checkout',
        output:
          '✓ charges once when the gateway times out\n✓ charges again for a new order\n\nTests  14 passed (14)',
      },
      {
        say: 'Retries now reuse one key per order, and the new test passes.\n\n```ts\nconst idempotencyKey = `order-${order.id}`;\n```\n\nStill open: **37 orders** from last week need a refund. Shall I list them?',
      },
    ],
  },
  {
    name: 'charge-callers',
    agent: 'claude',
    project: 'shop',
    branch: 'fix/double-charge',
    hoursAgo: 0.25,
    subagentOf: 'double-charge',
    turns: [
      { ask: 'Find every caller of createCharge, and say which of them retry.' },
      {
        run: 'rg -n createCharge src',
        output:
          'src/checkout/pay.ts:2:  return retry(3, () => gateway.createCharge(\nsrc/jobs/renewals.ts:41:  await gateway.createCharge(',
      },
      { say: 'Two callers: checkout/pay.ts and jobs/renewals.ts. Only checkout retries.' },
    ],
  },
  {
    name: 'outbox',
    agent: 'claude',
    project: 'shop',
    branch: 'try/outbox',
    hoursAgo: 1.1,
    forkOf: 'double-charge',
    title: 'Fix double charge at checkout',
    turns: [
      ...DOUBLE_CHARGE,
      { ask: 'Try the outbox instead' },
      {
        say: 'It needs a table and a worker:\n\n```sql\nCREATE TABLE charge_outbox (\n  order_id bigint PRIMARY KEY,\n  sent_at  timestamptz\n);\n```\n\n| | Key | Outbox |\n|---|---|---|\n| Lines changed | 2 | about 120 |\n| Survives a crash | no | yes |\n| Customer waits | no | up to 5 s |\n\nI would ship the key today and keep the outbox for renewals.',
      },
    ],
  },
  {
    name: 'flaky-cart',
    agent: 'codex',
    project: 'shop',
    hoursAgo: 5,
    title: 'Flaky cart test on CI',
    turns: [
      { ask: 'cart.spec.ts fails about one run in ten on CI and never on my laptop.' },
      {
        run: 'TZ=UTC npx vitest run cart --repeat 50',
        fails: true,
        output:
          'FAIL cart.spec.ts > a coupon expires at midnight\nAssertionError: expected 4500 to be 5000\n\nTests  6 failed | 44 passed',
      },
      { think: 'The failures cluster around the change of day. The test reads the real clock.' },
      {
        edit: 'test/cart.spec.ts',
        line: 18,
        lines: [
          " test('a coupon expires at midnight', () => {",
          "+  vi.setSystemTime('2030-06-01T23:59:59Z');",
          '   const cart = cartWith(coupon);',
        ],
      },
      { run: 'TZ=UTC npx vitest run cart --repeat 50', output: 'Tests  50 passed' },
      {
        say: 'The test read the real clock, and CI runs in UTC. With the time frozen it passed 50 runs in a row.',
      },
    ],
  },
  {
    name: 'japanese-search',
    agent: 'gemini',
    project: 'shop',
    branch: 'i18n/ja',
    hoursAgo: 27,
    title: '商品検索で半角カナがヒットしない',
    turns: [
      { ask: '商品検索で半角カナを入力すると、全角で登録された商品がヒットしません。直せますか？' },
      {
        edit: 'src/search/normalize.ts',
        line: 3,
        lines: ['-  return query.toLowerCase();', "+  return query.normalize('NFKC').toLowerCase();"],
      },
      {
        say: '検索語と商品名の両方を **NFKC** で正規化しました。半角カナと全角英数字も同じ文字として扱われます。\n\n既存の商品には `npm run reindex` を一度実行してください。',
      },
    ],
  },
  {
    name: 'dark-mode',
    agent: 'pi',
    project: 'shop',
    hoursAgo: 9 * 24,
    title: 'Dark mode without a white flash',
    turns: [
      { ask: 'In dark mode the page flashes white before it turns dark.' },
      {
        read: 'src/theme.tsx',
        output: 'useEffect(() => {\n  document.documentElement.dataset.theme = localStorage.theme;\n}, []);',
      },
      {
        edit: 'index.html',
        line: 5,
        lines: [' <head>', '+  <script>document.documentElement.dataset.theme = localStorage.theme</script>'],
      },
      {
        say: 'The theme was set in an effect, after the first paint. An inline script now sets it before anything is drawn.',
      },
    ],
  },
];
