import path from 'node:path';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { markCopies } from '../../../src/core/agents/hermes/compaction.ts';
import { hermes } from '../../../src/core/agents/hermes/hermes.ts';
import { stateDatabase } from '../../../src/core/agents/hermes/stores.ts';
import { Database } from '../../../src/core/base/sqlite.ts';
import { cliIn } from '../../support/cli.ts';
import { readStore } from '../../support/read-store.ts';
import { scratchHome } from '../../support/scratch.ts';
import { changedBy, databaseBytes, insertRows } from '../../support/stores/database.ts';
import { HERMES_SCHEMA, hermesRows, hermesStore, hermesTurns } from '../../support/stores/hermes.ts';

const homeWith = (...rows) => scratchHome({ '.hermes/state.db': databaseBytes(HERMES_SCHEMA, ...rows) });
const read = (messages, columns) => readStore(hermes, homeWith(hermesRows('a', messages, columns)))[0];
const COMPACTED = { active: 0, compacted: 1 };
const SUMMARY = '[CONTEXT COMPACTION] So far';

test('reads a session with its tools, images and totals', () => {
  const blocks = [
    { type: 'text', text: 'Look' },
    { type: 'image_url', image_url: { url: 'data:image/png;base64,AAAA' } },
  ];
  const call = (id, name, input) => ({ id, function: { name, arguments: JSON.stringify(input) } });
  const session = read(
    [
      { role: 'user', content: `\0json:${JSON.stringify(blocks)}` },
      {
        role: 'assistant',
        reasoning: 'Hmm',
        tool_calls: [
          call('c', 'read_file', { path: 'a.py' }),
          call('d', 'todo', { todos: [{ content: 'Test' }] }),
        ],
      },
      { role: 'tool', tool_call_id: 'c', content: { content: 'one\ntwo' } },
      { role: 'user', content: '[System: Continue now.]' },
      {
        role: 'user',
        content:
          '[IMPORTANT: The user has invoked the "pdf" skill.] Rules alongside the skill invocation: Merge them',
      },
    ],
    { title: 'Looking', cwd: '/srv', git_branch: 'main', model: 'demo', input_tokens: 9, output_tokens: 4 },
  );
  expect(session).toMatchObject({
    title: 'Looking',
    prompts: ['Look', '/pdf Merge them'],
    facts: { cwd: '/srv', branch: 'main', model: 'demo' },
    tokens: { input: 9, output: 4 },
  });
  expect(session.parts.slice(1, 5)).toMatchObject([
    { type: 'image', data: 'AAAA' },
    { type: 'reasoning', text: 'Hmm' },
    { output: 'one\ntwo', files: [{ path: 'a.py', action: 'read' }] },
    { type: 'plan', text: '- [ ] Test' },
  ]);
});

test('sets undone turns aside, in the middle and at the end', () => {
  const undone = (...texts) => hermesTurns(texts, { active: 0 });
  const session = read([
    ...hermesTurns(['One', 'Uno']),
    ...undone('Oops', 'Eh'),
    ...hermesTurns(['Two', 'Dos']),
    ...undone('No'),
  ]);
  expect([session.prompts, session.replies, session.otherMessages.length]).toEqual([
    ['One', 'Two'],
    ['Uno', 'Dos'],
    3,
  ]);
});

test.each([
  [
    'alone',
    [
      { role: 'assistant', content: SUMMARY },
      { role: 'user', content: 'Three' },
    ],
  ],
  [
    'before a kept message',
    [{ role: 'user', content: `${SUMMARY}\n\n--- END OF CONTEXT SUMMARY — go on ---\n\nThree` }],
  ],
  [
    'after a kept message',
    [{ role: 'user', content: `[PRIOR CONTEXT]\nThree\n\n[END OF PRIOR CONTEXT]\n\n${SUMMARY}` }],
  ],
])('shows each turn once around a summary that stands %s', (_name, summaryAndPrompt) => {
  const session = read([
    ...hermesTurns(['One', 'Uno', 'Two', 'Dos', 'Three', 'Tres'], COMPACTED),
    ...hermesTurns(['One', 'Uno']),
    ...summaryAndPrompt,
    { role: 'assistant', content: 'Tres' },
    ...hermesTurns(['Two', 'Again']),
  ]);
  expect(session.parts.map((part) => part.text)).toEqual([
    'One',
    'Uno',
    'Two',
    'Dos',
    'Three',
    'Tres',
    SUMMARY,
    'Two',
    'Again',
  ]);
});

test('knows the copy of a prompt whose image was stripped', () => {
  const look = (block) => ({
    role: 'user',
    content: `\0json:${JSON.stringify([{ type: 'text', text: 'Look' }, block])}`,
  });
  const session = read([
    { ...look({ type: 'image_url', image_url: { url: 'a.png' } }), ...COMPACTED },
    look({ type: 'text', text: '[Attached image — stripped after compression]' }),
    { role: 'assistant', content: SUMMARY },
  ]);
  expect(session.prompts).toEqual(['Look']);
});

test('any series of compactions leaves each message once', () => {
  const compactions = fc.array(
    fc.record({ head: fc.nat(3), tail: fc.nat(6), added: fc.integer({ min: 8, max: 12 }) }),
    { maxLength: 4 },
  );
  fc.assert(
    fc.property(compactions, (steps) => {
      const [said, written] = [[], []];
      let live = [];
      for (const { head, tail, added } of steps) {
        const fresh = Array.from({ length: added }, (_, n) => `message ${said.length + n}`);
        live = [...live, ...fresh];
        live = [...live.slice(0, Math.min(head, steps[0].head)), SUMMARY, ...live.slice(live.length - tail)];
        said.push(...fresh, SUMMARY);
        written.push(...fresh, ...live);
        fc.pre(live.filter((content) => content === SUMMARY).length === 1);
      }
      const rows = markCopies(
        written.map((content, id) => ({
          table: 'messages',
          id,
          row: { role: 'user', content, ...COMPACTED },
        })),
      );
      expect(rows.filter((row) => !row.derived).map(({ row }) => row.content)).toEqual(said);
    }),
    { seed: 1 },
  );
});

test('tells branches and continuations from subagents', () => {
  const child = (id, parent, model_config) =>
    hermesRows(id, hermesTurns(['Go']), { parent_session_id: parent, model_config });
  const home = homeWith(
    hermesRows('open', []),
    hermesRows('full', [], { end_reason: 'compression' }),
    child('branch', 'open', { _branched_from: 'open' }),
    child('next', 'full'),
    child('helper', 'open'),
    child('marked', 'full', { _delegate_from: 'full' }),
  );
  const relations = Object.fromEntries(readStore(hermes, home).map(({ id, facts }) => [id, facts.relation]));
  expect(relations).toEqual({ branch: 'fork', next: 'continuation', helper: 'subagent', marked: 'subagent' });
});

test('notices a new message, an undo and a rename, each in one session', () => {
  const home = homeWith(hermesRows('a', hermesTurns(['One'])), hermesRows('b', hermesTurns(['Two'])));
  const db = new Database(path.join(home, '.hermes/state.db'));
  onTestFinished(() => db.close());
  const reply = () => insertRows(db, { messages: [{ session_id: 'a', role: 'assistant', timestamp: 2e9 }] });
  expect(changedBy(stateDatabase, home, reply)).toEqual(['a']);
  for (const change of ['rewind_count = 1', "title = 'Named'"])
    expect(
      changedBy(stateDatabase, home, () => db.run(`UPDATE sessions SET ${change} WHERE id = 'b'`)),
    ).toEqual(['b']);
});

test('reads profiles, the oldest tables and both kinds of log file under HERMES_HOME', () => {
  const oldest =
    'CREATE TABLE sessions (id, started_at); CREATE TABLE messages (id INTEGER PRIMARY KEY, session_id, role, content, timestamp)';
  const home = scratchHome({
    'h/state.db': databaseBytes(oldest, {
      sessions: [{ id: 'old', started_at: 1e9 }],
      messages: [{ session_id: 'old', role: 'user', content: 'Oldest' }],
    }),
    'h/profiles/work/state.db': hermesStore(1, ['Profile']).files['.hermes/state.db'],
    'h/sessions/a.jsonl': [{ role: 'session_meta', model: 'demo' }, '{"torn', ...hermesTurns(['Lines'])],
    'h/sessions/session_a.json': { messages: hermesTurns(['Twin']) },
    'h/sessions/session_b.json': { messages: hermesTurns(['Snapshot']) },
    'h/sessions/sessions.json': {},
  });
  const sessions = readStore(hermes, home, hermes.homeEnv(`${home}/h`));
  expect(sessions.flatMap((session) => session.prompts)).toEqual(['Oldest', 'Profile', 'Lines', 'Snapshot']);
});

test('resumes in the profile that holds the session, and never from a log file', () => {
  const home = scratchHome({ 'switched/active_profile': 'work' });
  const resume = (file, format = 'state-database') =>
    hermes.resume({ id: 'a', format, file: path.join(home, file), facts: {}, version: () => '' });
  expect(resume('state.db')).toEqual(['--resume', 'a']);
  expect(resume('profiles/work/state.db')).toEqual(['--profile', 'work', '--resume', 'a']);
  expect(resume('switched/state.db')).toEqual(['--profile', 'default', '--resume', 'a']);
  expect(resume('sessions/a.jsonl', 'session-files')).toHaveProperty('refused');
});

test('doctor warns that it deletes old sessions', () => {
  const { run } = cliIn(scratchHome(hermesStore(1, ['hello', 'hi']).files));
  expect(run('doctor').stdout).toContain('deletes sessions after 90 days');
});
