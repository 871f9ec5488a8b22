import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { cliIn } from '../../support/cli.ts';
import { SETTINGS } from '../../support/history.ts';
import { jsonLines, scratchHome, uuid } from '../../support/scratch.ts';
import { claudeStore } from '../../support/stores/claude.ts';
import { codexStore } from '../../support/stores/codex.ts';

const older = claudeStore(1, ['Feed the marmot', 'Fed it with --no-verify.', 'Thanks']);
const newer = codexStore(22, ['Wash the stoat', 'Washed.'], { start: '2026-04-01T10:00:00Z' });
const subagent = { [older.file.replace('.jsonl', '/subagents/agent-a1.jsonl')]: older.rows.slice(0, 1) };
const newHome = () => scratchHome({ ...older.files, ...newer.files, ...subagent });

test('list gives the latest first, and subagents only with --all', () => {
  const { json, run } = cliIn(newHome());
  const session = {
    ref: newer.ref,
    agent: 'codex',
    id: newer.id,
    title: 'Wash the stoat',
    cwd: '/home/dev/shop',
    parent: null,
    favorite: false,
    sourceGone: false,
  };
  expect(json('list')).toMatchObject({
    complete: true,
    sessions: [{ ...session, updatedAt: '2026-04-01T10:00:01.000Z' }, { ref: older.ref }],
  });
  expect(json('list', '--limit', '1').sessions).toHaveLength(1);
  expect(json('list', '--all').sessions[2]).toMatchObject({ id: 'a1', parent: older.ref });
  expect(run().stdout).toMatch(/^codex:.*Wash the stoat\nclaude:.*Feed the marmot \[interrupted\]\n$/);
});

test('a reading command picks up new conversation, unless told not to', () => {
  const home = newHome();
  const { json } = cliIn(home);
  json('refresh');
  fs.appendFileSync(path.join(home, newer.file), jsonLines(codexStore(22, ['And the ferret']).rows.slice(1)));
  expect(json('search', '--no-refresh', 'ferret').sessions).toEqual([]);
  expect(json('search', 'ferret').sessions).toMatchObject([{ ref: newer.ref, snippet: 'And the ferret' }]);
});

test('search takes flags and negations as its query, and says when it guessed', () => {
  const { json, run } = cliIn(newHome());
  for (const query of [['--no-verify'], ['--', '--no-verify'], ['fed', '-stoat']]) {
    expect(json('search', ...query).sessions).toMatchObject([{ ref: older.ref }]);
  }
  expect(run('search', 'staot')).toMatchObject({
    status: 0,
    stderr: expect.stringContaining('close spellings: stoat'),
  });
  expect(run('search', 'zebra')).toMatchObject({ status: 0, stdout: '' });
});

test('show takes a unique start of an id, and can start at a message', () => {
  const { json, run } = cliIn(newHome());
  const { messages } = json('show', older.id);
  expect(messages[1]).toMatchObject({
    id: older.rows[1].uuid,
    role: 'assistant',
    parts: [{ type: 'text', text: 'Fed it with --no-verify.' }],
  });
  expect(json('show', uuid(22).slice(0, -1)).session.ref).toBe(newer.ref);
  expect(run('show', older.ref).stdout).toMatch(/You {2}2026-03-02 10:00\nFeed the marmot\n\nClaude Code/);
  expect(json('show', older.ref, '--at', messages[2].id).messages).toHaveLength(1);
});

test('a failure exits 1 and wrong usage 2, with the cause on standard error', () => {
  const { run } = cliIn(newHome());
  const failures = [
    [['show', 'nothing'], 1, /No session is "nothing"/],
    [['show', '0000'], 1, /any of 2 sessions/],
    [['show', older.ref, '--revision', '9'], 1, /no revision 9/],
    [['list', '--limit', 'many'], 2, /whole number/],
    [['search', 'after:soon'], 2, /not a date/],
    [['search'], 2, /missing required argument/],
    [['lsit'], 2, /^rethread: unknown command/],
  ] as const;
  for (const [args, status, message] of failures)
    expect(run(...args)).toMatchObject({ status, stdout: '', stderr: expect.stringMatching(message) });
});

test('session text cannot drive the terminal', () => {
  const trap = 'gotcha \x1b]52;c;aGk=\x07\x1b[2J\x9b1m\rend';
  const { run } = cliIn(scratchHome(claudeStore(1, [trap, trap], { cwd: `/srv/${trap}` }).files));
  for (const args of [['list'], ['search', 'gotcha'], ['show', uuid(1)], ['show', uuid(1), '--json']]) {
    const { stdout } = run(...args);
    expect(stdout).toContain('gotcha');
    expect(stdout).not.toMatch(/[\x07\x1b\x9b\r]/);
  }
});

test('pasted lines that end in a carriage return stay apart', () => {
  const { run } = cliIn(
    scratchHome(claudeStore(1, ['Why?\rcommit abc\r\rAuthor: me\r\nDate\r', 'ok']).files),
  );
  expect(run('show', uuid(1)).stdout).toContain('Why?\ncommit abc\n\nAuthor: me\nDate\n');
  expect(run('show', uuid(1), '--outline').stdout).toContain('commit abc Author: me Date');
  expect(run('export', uuid(1), '--format', 'md').stdout).toContain('Why?\ncommit abc\n\nAuthor: me');
});

test('doctor says what is where, what is installed and what is damaged', () => {
  const home = scratchHome({ [older.file]: ['broken', ...older.rows, '{"also'], 'bin/claude': '' });
  fs.chmodSync(path.join(home, 'bin/claude'), 0o755);
  const { json, run } = cliIn(home);
  const report = json('doctor');
  expect(report.damaged).toEqual([{ ref: older.ref, file: path.join(home, older.file), records: 2 }]);
  expect(report.profiles.slice(0, 2)).toMatchObject([
    {
      name: 'claude',
      program: path.join(home, 'bin/claude'),
      stores: [{ root: path.join(home, '.claude'), sessions: 1 }],
    },
    { name: 'codex', program: null, stores: [{ exists: false }] },
  ]);
  expect(run('doctor').stdout).toMatch(
    /Cache +~\/.cache\/rethread\n[^]*~\/.claude: 1 session\n[^]*2 records in/,
  );
});

test('doctor gives one line to the agents that have no program, store or settings', () => {
  const home = scratchHome({ [older.file]: older.rows, [SETTINGS]: { agents: { pi: { home: '~/usb' } } } });
  const { stdout } = cliIn(home).run('doctor');
  expect(stdout.match(/^.*(?= {2}not installed)/gm)).toEqual(['Claude Code (claude)', 'Pi (pi)']);
  expect(stdout).toMatch(/^Not found: Codex, Gemini CLI, .*Kimi Code/m);
});

test('with no history it says where it looked', () => {
  expect(cliIn(scratchHome()).run('list')).toMatchObject({
    status: 0,
    stdout: '',
    stderr: expect.stringMatching(/~\/.codex[^]*rethread demo/),
  });
});
