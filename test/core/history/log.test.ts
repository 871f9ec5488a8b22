import { expect, test } from 'vitest';
import { listWork } from '../../../src/core/context/threads/work.ts';
import { periodNamed, startOfDay } from '../../../src/core/search/query/dates.ts';
import { cliIn } from '../../support/cli.ts';
import { historyOf } from '../../support/history.ts';
import { scratchHome } from '../../support/scratch.ts';
import { claudeStore, claudeSubagent } from '../../support/stores/claude.ts';
import { codexStore } from '../../support/stores/codex.ts';
import { cartFix, ran } from '../../support/work.ts';

// Its second prompt comes after midnight.
const fix = claudeStore(1, cartFix(), { start: '2026-03-01T23:59:52Z' });
const post = codexStore(2, ['Draft a <b>post</b>', 'Drafted.'], {
  cwd: '/home/dev/blog',
  start: '2026-03-02T09:00:00Z',
});
const helper = claudeSubagent(fix, 3, [
  'Commit the notes',
  ...ran('s', 'git commit -m x', '[main 9f8e7d6] Add notes'),
]);
const cli = () => cliIn(scratchHome({ ...fix.files, ...post.files, ...helper.files }));

test("each day has its own prompts, files and commits, with a subagent's commits and not its task", () => {
  const { json, run } = cli();
  expect(json('log', '2026-03').days).toMatchObject([
    {
      day: '2026-03-01',
      projects: [
        {
          name: 'shop',
          sessions: [
            {
              ref: fix.ref,
              prompts: [{ text: 'Round the cart total' }],
              files: ['/home/dev/shop/src/cart.ts'],
              commits: [],
            },
          ],
        },
      ],
    },
    {
      day: '2026-03-02',
      projects: [
        {
          name: 'shop',
          sessions: [
            {
              prompts: [{ text: 'Ship it', number: 6 }],
              files: [],
              commits: [{ hash: '1a2b3c4' }, { hash: '9f8e7d6' }],
            },
          ],
        },
        { name: 'blog', sessions: [{ ref: post.ref }] },
      ],
    },
  ]);
  expect(json('log', '2026-03-01').days).toHaveLength(1);
  const markdown = run('log', '--after', '2026-03-02', 'agent:codex', '--markdown').stdout;
  expect(markdown).toMatch(
    /^## Monday 2026-03-02\n\n### blog\n\n- \*\*Draft.*\n  - Draft a \\<b\\>post\\<\/b\\>\n$/,
  );
  expect(run('log')).toMatchObject({
    status: 0,
    stdout: '',
    stderr: expect.stringContaining('was on 2026-03-02'),
  });
  expect(run('log', 'someday')).toMatchObject({ status: 2, stderr: expect.stringContaining('not a date') });
});

test('what a fork repeats is logged once', () => {
  const texts = ['Plan the move', 'Planned.'];
  const [parent, fork] = [claudeStore(1, texts), claudeStore(2, [...texts, 'Try another way', 'Tried.'])];
  for (const at of [0, 1]) fork.rows[at].uuid = parent.rows[at].uuid;
  for (const at of [1, 2]) fork.rows[at].parentUuid = parent.rows[at - 1].uuid;
  const { days } = cliIn(scratchHome({ ...parent.files, ...fork.files })).json('log', '2026');
  const asked = days[0].projects[0].sessions.map(({ prompts }) => prompts.map(({ text }) => text));
  expect(asked).toEqual([['Plan the move'], ['Try another way']]);
});

test('list takes filters, and refuses words', () => {
  const { json, run } = cli();
  const listed = (...args) => json('list', ...args).sessions.map(({ ref }) => ref);
  expect(listed('agent:codex')).toEqual([post.ref]);
  expect(listed('--before', '2026-03-02', 'file:cart.ts')).toEqual([fix.ref]);
  expect(listed('--', '-dir:blog')).toEqual([fix.ref]);
  expect(listed('is:subagent')).toEqual([helper.ref]);
  expect(run('list', 'cart')).toMatchObject({ status: 2, stderr: expect.stringContaining('not a filter') });
});

test('dates take hours and weekdays', () => {
  const wednesday = new Date(2026, 2, 4, 15, 30);
  const dayOf = (value) => new Date(startOfDay('after', value, wednesday)).toDateString();
  expect(['Monday', 'wed', 'thu'].map(dayOf)).toEqual([
    'Mon Mar 02 2026',
    'Wed Mar 04 2026',
    'Thu Feb 26 2026',
  ]);
  expect(periodNamed('2h', wednesday)).toEqual({ after: +new Date(2026, 2, 4, 13, 30), before: Infinity });
  expect(periodNamed('yesterday', wednesday)).toEqual({
    after: +new Date(2026, 2, 3),
    before: +new Date(2026, 2, 4),
  });
});

test('an agent gets the work of its own project only', async () => {
  const { history } = await historyOf([fix, post]);
  const scope = {
    history,
    folder: '/home/dev/shop',
    allProjects: false,
    transcript: (ref) => history.transcript(ref),
  };
  const answer = await listWork(scope, { period: '2026-03' });
  expect(answer).toMatch(/Round the cart total[^]*commit: 1a2b3c4 Round totals/);
  expect(answer).not.toContain('Draft');
});
