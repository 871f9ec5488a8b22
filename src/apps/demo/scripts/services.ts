import type { Script } from '../script.ts';

export const SERVICES: Script[] = [
  {
    name: 'deploy-timeout',
    agent: 'codex',
    project: 'infra',
    hoursAgo: 2.5,
    title: 'Deploy times out on staging',
    turns: [
      { ask: 'The staging deploy has timed out three times today. Production is fine.' },
      {
        run: 'kubectl -n staging describe pod api-7d9f',
        output:
          'Warning  Unhealthy  Readiness probe failed: dial tcp 10.0.3.17:8080: connect: connection refused\nNormal   Killing    Container api failed liveness probe, will be restarted',
      },
      { think: 'Migrations run at start. The liveness probe ends the pod before they finish.' },
      {
        edit: 'charts/api/deployment.yaml',
        line: 31,
        lines: [
          '+startupProbe:',
          '+  httpGet: { path: /healthz, port: 8080 }',
          '+  failureThreshold: 30',
          ' livenessProbe:',
        ],
      },
      {
        run: 'helm upgrade api charts/api -n staging --wait',
        output: 'Release "api" has been upgraded.\nSTATUS: deployed',
      },
      {
        say: 'A migration takes 70 seconds on staging, and the liveness probe restarted the pod after 30. A `startupProbe` now allows five minutes, and the deploy went through.',
      },
    ],
  },
  {
    name: 'release',
    agent: 'claude',
    project: 'infra',
    hoursAgo: 12 * 24,
    title: 'Release checklist',
    isFavorite: true,
    turns: [
      { ask: 'Write down how we cut a release, including the rollback.' },
      {
        run: 'git log --oneline -3 -- scripts/release.sh',
        output: '4be1c07 Sign the tag\n91d0a3e Wait for the canary\n0c77f52 Add the release script',
      },
      {
        say: '# Release\n\n1. `scripts/release.sh minor` tags and builds.\n2. Watch the canary for ten minutes: errors under 0.1%.\n3. `helm upgrade api charts/api --wait`\n\n## Rollback\n\n```sh\nhelm rollback api\n```\n\n> Migrations only add, so the previous version always still runs.',
      },
    ],
  },
  {
    name: 'slow-query',
    agent: 'claude',
    project: 'ledger-api',
    branch: 'perf/statements',
    hoursAgo: 3 * 24,
    title: 'Statements query takes nine seconds',
    isFavorite: true,
    turns: [
      {
        ask: 'GET /statements takes nine seconds for large accounts and sometimes hits the gateway timeout.',
      },
      {
        run: 'psql -f explain.sql',
        output:
          'Sort  (actual time=8911.2..8911.3 rows=50)\n  ->  Seq Scan on entries  (rows=4180331)\nExecution Time: 8914.6 ms',
      },
      {
        plan: [
          ['completed', 'Read the query plan'],
          ['completed', 'Add a composite index'],
          ['in_progress', 'Page by cursor, not by offset'],
        ],
      },
      {
        edit: 'ledger/statements.py',
        line: 52,
        lines: [
          '-    rows = query.offset(page * 50).limit(50)',
          '+    rows = query.where(tuple_(Entry.booked_at, Entry.id) < cursor).limit(50)',
        ],
      },
      {
        run: 'psql -f explain.sql',
        output: 'Index Scan using entries_account_booked_idx\nExecution Time: 3.1 ms',
      },
      {
        say: 'From **8.9 s to 3 ms**. Postgres sorted four million rows for each page. It now walks an index on `(account_id, booked_at, id)` from a cursor.',
      },
    ],
  },
  {
    name: 'rate-limit',
    agent: 'gemini',
    project: 'ledger-api',
    hoursAgo: 6 * 24,
    title: 'Rate limits for the public API',
    turns: [
      { ask: 'Token bucket or sliding window for the public API? We already run Redis.' },
      {
        say: 'A token bucket. Clients sync in bursts at the end of the month, which a bucket allows and a window punishes.\n\n```python\ndef allow(key: str) -> bool:\n    return redis.evalsha(BUCKET, 1, key, RATE, BURST) == 1\n```\n\nAnswer with `429` and a `Retry-After` header.',
      },
      { ask: 'What happens when Redis is down?' },
      {
        say: 'Let requests through, with a 20 ms timeout on the check, and raise an alert. A limiter should not be able to take the API down.',
      },
    ],
  },
  {
    name: 'rounding',
    agent: 'codex',
    project: 'ledger-api',
    hoursAgo: 19 * 24,
    title: '对账时金额差一分钱',
    turns: [
      { ask: '月底对账时，有几张发票的金额总是差一分钱，帮我看看原因。' },
      { run: 'python -c "print(round(2.675, 2))"', output: '2.67' },
      {
        edit: 'ledger/tax.py',
        line: 9,
        lines: [
          '-    return round(amount * rate, 2)',
          '+    return (amount * rate).quantize(CENT, ROUND_HALF_UP)',
        ],
      },
      {
        say: '原因是浮点数误差：`2.675` 实际存储为 `2.67499…`。税额现在用 `Decimal` 计算，并按四舍五入取到分。',
      },
    ],
  },
  {
    name: 'certificate',
    agent: 'claude',
    project: 'infra',
    hoursAgo: 47 * 24,
    title: 'Wildcard certificate did not renew',
    isGone: true,
    turns: [
      { ask: 'The wildcard certificate expires on Friday and has not renewed.' },
      {
        run: 'kubectl describe challenge -n ingress',
        output: 'Reason: AccessDenied: not authorized to perform route53:ChangeResourceRecordSets',
      },
      {
        say: 'The DNS challenge fails because the role lost access when the zone moved. Put the new zone id into `iam/cert-manager.tf`, apply it, and delete the stuck challenge.',
      },
    ],
  },
  {
    name: 'gpx',
    agent: 'pi',
    project: 'trailmap',
    hoursAgo: 4 * 24,
    title: 'Stream large GPX files',
    turns: [
      { ask: 'Importing a 400 MB GPX file runs out of memory.' },
      {
        edit: 'src/import.rs',
        line: 14,
        lines: [
          '-    let text = fs::read_to_string(path)?;',
          '-    let mut reader = Reader::from_str(&text);',
          '+    let mut reader = Reader::from_file(path)?;',
        ],
      },
      {
        run: 'cargo run --release -- import alps.gpx',
        output: 'Imported 3,120,544 points in 4.2 s (peak 38 MB)',
      },
      { say: 'The importer now streams the file, and memory stays at 38 MB whatever its size.' },
    ],
  },
  {
    name: 'elevation',
    agent: 'codex',
    project: 'trailmap',
    hoursAgo: 95 * 24,
    turns: [
      { ask: 'Why is the total climb twice what my watch says?' },
      { read: 'src/elevation.rs', output: 'points.windows(2).map(|p| (p[1].ele - p[0].ele).max(0.0)).sum()' },
      {
        say: 'Every bit of GPS noise counts as climbing. Count a rise only once it passes a threshold; 3 m of hysteresis is usual. ⛰️',
      },
    ],
  },
];
