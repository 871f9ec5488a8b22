import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { Database } from '../../../src/core/base/sqlite.ts';
import { carryOut } from '../../../src/core/continuity/carry-out.ts';
import { planFor } from '../../../src/core/continuity/planning.ts';
import { wrapContext } from '../../../src/core/session/attached-context.ts';
import { historyOf, saidIn, SETTINGS } from '../../support/history.ts';
import { jsonLines, scratchFolder, writeFiles } from '../../support/scratch.ts';
import { claudeCall, claudeResult, claudeStore, claudeSubagent } from '../../support/stores/claude.ts';
import { codexStore } from '../../support/stores/codex.ts';
import { copilotStore } from '../../support/stores/copilot.ts';
import { geminiStore } from '../../support/stores/gemini.ts';
import { piStore } from '../../support/stores/pi.ts';

const TALK = ['First?', 'One.', 'Second?', 'Two.'];
const STORES = {
  claude: claudeStore,
  codex: codexStore,
  gemini: geminiStore,
  copilot: copilotStore,
  pi: piStore,
};
const RETENTION_OFF = { '.gemini/settings.json': { general: { sessionRetention: { enabled: false } } } };

const act = (history, intent) => carryOut(history, planFor(history, { open: 'none', ...intent }));
const read = (home, file) => fs.readFileSync(path.join(home, file), 'utf8');

async function lose({ home, history }, ...files) {
  for (const file of files) fs.rmSync(path.join(home, file), { recursive: true });
  await history.refresher.refresh();
}

test.each(Object.keys(STORES))(
  '%s: a session is put back byte for byte, private and with a fresh time',
  async (agent) => {
    const store = STORES[agent](1, TALK);
    const bytes = `${jsonLines(store.rows)}{"torn":`;
    const made = await historyOf([store], { ...RETENTION_OFF, [store.file]: bytes });
    await lose(made, store.file);
    const lostAt = fs.statSync(path.dirname(path.join(made.home, store.file))).mtimeMs;

    await act(made.history, { action: 'put-back', ref: store.id });
    const stats = fs.statSync(path.join(made.home, store.file));
    expect(read(made.home, store.file)).toBe(bytes);
    expect([stats.mode & 0o777, stats.mtimeMs >= lostAt]).toEqual([0o600, true]);
    expect(made.history.list()).toMatchObject([{ id: store.id, sourceGone: false }]);
  },
);

test("a side file's database is not put back with a log that SQLite had since removed", async () => {
  const store = copilotStore(1, TALK);
  const made = await historyOf([store]);
  const file = path.join(made.home, path.dirname(store.file), 'session.db');
  const db = new Database(file);
  db.exec("PRAGMA journal_mode = WAL; CREATE TABLE todos (state); INSERT INTO todos VALUES ('open')");
  const copy = path.join(scratchFolder(), 'session.db');
  for (const suffix of ['', '-wal']) execFileSync('cp', [file + suffix, copy + suffix]);
  db.exec("UPDATE todos SET state = 'done'");
  db.close();
  const closed = fs.readFileSync(file);

  for (const suffix of ['', '-wal']) fs.copyFileSync(copy + suffix, file + suffix);
  await made.history.refresher.refresh();
  fs.writeFileSync(file, closed);
  fs.rmSync(`${file}-wal`);
  await made.history.refresher.refresh();
  await lose(made, path.dirname(store.file));

  await act(made.history, { action: 'put-back', ref: store.id });
  const restored = new Database(file);
  expect(restored.value('SELECT state FROM todos')).toBe('done');
  restored.close();
});

test('side files and subagents come back too, and a file that is there is not replaced', async () => {
  const store = claudeStore(1, TALK);
  const stem = store.file.replace('.jsonl', '');
  const subagent = claudeStore(2, ['Look.', 'Seen.'], { extra: { isSidechain: true, sessionId: store.id } });
  const [output, tasks, helper] = [
    `${stem}/tool-results/a.txt`,
    `.claude/tasks/${store.id}/1.json`,
    `${stem}/subagents/agent-x.jsonl`,
  ];
  const made = await historyOf([store], { [output]: 'long output', [tasks]: 'old', [helper]: subagent.rows });
  await lose(made, '.claude/projects');
  writeFiles(made.home, { [tasks]: 'newer' });

  await act(made.history, { action: 'put-back', ref: store.ref });
  expect([output, tasks, helper].map((file) => read(made.home, file))).toEqual([
    'long output',
    'newer',
    jsonLines(subagent.rows),
  ]);
});

test('a subagent that alone was lost does not hold up a resume, and is put back on request', async () => {
  const store = claudeStore(1, TALK);
  const subagent = claudeSubagent(store, 2, ['Look.', 'Seen.']);
  const made = await historyOf([store, subagent]);
  const before = read(made.home, subagent.file);
  await lose(made, subagent.file);
  expect(planFor(made.history, { action: 'resume', ref: store.ref }).steps).toEqual([]);
  await act(made.history, { action: 'put-back', ref: subagent.ref });
  expect(read(made.home, subagent.file)).toBe(before);
  expect(planFor(made.history, { action: 'put-back', ref: store.ref }).steps).toEqual([]);
});

test('a handoff says that it leaves out messages that were attached', async () => {
  const store = claudeStore(1, TALK);
  const { history } = await historyOf([store]);
  const warningsFor = (ref) => planFor(history, { action: 'fork', ref, to: 'codex' }).warnings;
  const { ref } = await act(history, { action: 'fork', ref: store.ref, attach: 'last-2' });
  expect([warningsFor(store.ref), warningsFor(ref)]).toEqual([
    [],
    [
      {
        kind: 'left-out',
        text: expect.stringContaining('Not carried: the earlier messages that were attached'),
      },
    ],
  ]);
});

test('a link in the store does not lead a file out of it', async () => {
  const store = claudeStore(1, TALK);
  const made = await historyOf([store]);
  const outside = scratchFolder();
  await lose(made, path.dirname(store.file));
  fs.symlinkSync(outside, path.join(made.home, path.dirname(store.file)));
  await expect(act(made.history, { action: 'put-back', ref: store.ref })).rejects.toThrow('outside');
  expect(fs.readdirSync(outside)).toEqual([]);
});

function codexLineage() {
  const parent = codexStore(1, TALK, { ordinal: 0 });
  const base = {
    thread_id: parent.id,
    end_ordinal_exclusive: 5,
    end_byte_offset: jsonLines(parent.rows.slice(0, 5)).length,
  };
  return {
    parent,
    fork: codexStore(2, ['Instead?', 'Three.'], {
      ordinal: 5,
      meta: { forked_from_id: parent.id, history_base: base },
    }),
  };
}

test.each([true, false])(
  "an ancestor comes back whole, not just the fork's part (fork lost too: %s)",
  async (isForkLost) => {
    const { parent, fork } = codexLineage();
    const made = await historyOf([parent, fork]);
    await lose(made, parent.file, ...(isForkLost ? [fork.file] : []));
    expect(planFor(made.history, { action: 'resume', ref: fork.ref, open: 'none' }).obstacle.kind).toBe(
      'session-gone',
    );
    await act(made.history, { action: 'put-back', ref: fork.ref });
    expect([read(made.home, parent.file), read(made.home, fork.file)]).toEqual([
      jsonLines(parent.rows),
      jsonLines(fork.rows),
    ]);
  },
);

test('a copy of a fork needs no ancestor', async () => {
  const { parent, fork } = codexLineage();
  const made = await historyOf([parent, fork]);
  await lose(made, parent.file, fork.file);
  const { ref } = await act(made.history, { action: 'fork', ref: fork.ref });
  expect(saidIn(made.history, ref)).toEqual(['First?', 'One.', 'Instead?', 'Three.']);
});

test('an aged Gemini session differs only by a new date, and the plan says so', async () => {
  const store = geminiStore(1, TALK);
  const made = await historyOf([store]);
  await lose(made, store.file);
  const plan = planFor(made.history, { action: 'put-back', ref: store.id });
  expect(plan.warnings).toMatchObject([{ kind: 'differs' }]);
  await carryOut(made.history, plan);
  const [before, added] = read(made.home, store.file).split(jsonLines(store.rows));
  expect([before, JSON.parse(added)]).toEqual([
    '',
    { $set: { lastUpdated: expect.not.stringContaining('2026-03') } },
  ]);
});

test("Gemini's retention is read from settings with comments", async () => {
  const store = geminiStore(1, TALK);
  const settings = '{"general": { // Keep everything\n"sessionRetention": {"enabled": false}}}';
  const made = await historyOf([store], { '.gemini/settings.json': settings });
  await lose(made, store.file);
  await act(made.history, { action: 'put-back', ref: store.id });
  expect(read(made.home, store.file)).toBe(jsonLines(store.rows));
});

test('without originals there is nothing to put back', async () => {
  const store = claudeStore(1, TALK);
  const made = await historyOf([store]);
  await lose(made, store.file);
  fs.rmSync(path.join(made.history.folder, 'originals'), { recursive: true });
  await expect(act(made.history, { action: 'put-back', ref: store.ref })).rejects.toThrow(
    'originals were not kept',
  );
  expect(fs.existsSync(path.join(made.home, store.file))).toBe(false);
});

test.each(Object.keys(STORES))(
  '%s: a fork at a reply has no trace of later turns, and is listed under its parent',
  async (agent) => {
    const store = STORES[agent](1, TALK);
    const { home, history } = await historyOf([store]);
    const at = history.transcript(store.id).items[1].id;
    const { ref } = await act(history, { action: 'fork', ref: store.id, at });
    const { origin, session } = history.locate(ref);
    expect(session).toMatchObject({ parent: `${agent}:${store.id}`, relation: 'fork', title: 'First?' });
    expect(saidIn(history, ref)).toEqual(['First?', 'One.']);
    expect(read(origin.store.root, origin.logs[0].path)).not.toContain('Second?');
    expect(read(home, store.file)).toBe(jsonLines(store.rows));
  },
);

test('a fork within a turn is copied as text', async () => {
  const store = claudeStore(1, [
    'Test it',
    claudeCall('c', 'Bash', { command: 'npm test' }),
    claudeResult('c', 'ok'),
    'Done.',
  ]);
  const { history } = await historyOf([store]);
  const { ref } = await act(history, { action: 'fork', ref: store.ref, at: store.rows[1].uuid });
  expect(saidIn(history, ref)).toEqual(['Test it', '[Tool Bash: npm test -> ok]']);
});

test.each(['codex', 'gemini', 'pi', 'work'])(
  'a handoff to %s reads as the same turns, and its note is folded',
  async (to) => {
    const store = claudeStore(1, TALK);
    const { home, history } = await historyOf([store], {
      [SETTINGS]: { agents: { work: { base: 'claude', home: '~/work' } } },
    });
    const { ref } = await act(history, { action: 'fork', ref: store.ref, to });
    expect(history.session(ref)).toMatchObject({
      profile: to,
      parent: store.ref,
      relation: 'handoff',
      title: 'First?',
    });
    expect(saidIn(history, ref)).toEqual(TALK);
    expect(history.transcript(ref).slice(0, 1)[0].parts[0]).toMatchObject({
      type: 'context',
      label: 'Handed over',
    });
    expect(fs.existsSync(path.join(home, 'work/projects'))).toBe(to === 'work');
  },
);

test('the command names the file that was written, however long ago the plan was made', async () => {
  const store = claudeStore(1, TALK);
  const { history } = await historyOf([store]);
  const plan = planFor(history, {
    action: 'fork',
    ref: store.ref,
    to: 'pi',
    open: 'none',
    args: ['--offline'],
  });
  await setTimeout(5);
  const { command } = await carryOut(history, plan);
  expect(command).toEqual(['pi', '--session', expect.toSatisfy(fs.existsSync), '--offline']);
});

test('attached context is no title, even where the agent suggests it', async () => {
  const prompt = `${wrapContext('Earlier', 'Old words')}\nGo on`;
  const store = claudeStore(1, [prompt, 'Yes.']);
  const suggested = { type: 'ai-title', aiTitle: prompt.slice(0, 40) };
  const { history } = await historyOf([], { [store.file]: [...store.rows, suggested] });
  expect(history.session(store.ref).title).toBe('Go on');
});

test('a chat with an agent that cannot be written to gets the conversation for its first prompt', async () => {
  const store = claudeStore(1, TALK, { cwd: scratchFolder() });
  const { history } = await historyOf([store], { [SETTINGS]: { agents: { other: { acp: ['other'] } } } });
  const outcome = await act(history, { action: 'fork', ref: store.ref, to: 'other', open: 'chat' });
  expect(outcome).toMatchObject({
    ref: null,
    profile: 'other',
    attachment: expect.stringMatching(/First\?[^]*Two\./),
  });
});

test('the plan finds changed files, another branch, a compaction and the last exchange', async () => {
  const cwd = writeFiles(scratchFolder(), {
    'same.ts': '',
    'changed.ts': '',
    '.git/HEAD': 'ref: refs/heads/next\n',
  });
  fs.utimesSync(path.join(cwd, 'same.ts'), 1, 1);
  const reads = ['same.ts', 'changed.ts', 'gone.ts'].flatMap((name) =>
    claudeCall(name, 'Read', { file_path: path.join(cwd, name) }),
  );
  const store = claudeStore(
    1,
    ['Read', reads, 'Summary', 'Noted.', 'Well?', 'All read.\n```ts\nread();\n```\nDone.'],
    { cwd },
  );
  Object.assign(store.rows[2], { isCompactSummary: true });
  const { history } = await historyOf([store]);
  expect(planFor(history, { action: 'resume', ref: store.ref })).toMatchObject({
    recap: { request: 'Well?', reply: 'All read. [code] Done.' },
    warnings: [
      { kind: 'memory', text: expect.stringContaining('2 earlier messages') },
      { text: 'Changed since the session: changed.ts, gone.ts (gone).' },
      { kind: 'branch' },
    ],
  });
});

test('the plan finds a broken chain', async () => {
  const store = claudeStore(1, TALK);
  store.rows[2].parentUuid = 'missing';
  const { history } = await historyOf([store]);
  expect(planFor(history, { action: 'resume', ref: store.ref }).warnings).toMatchObject([
    { text: expect.stringContaining('first 2 messages') },
  ]);
});

test('for a removed worktree, its repository is offered first', async () => {
  const root = scratchFolder();
  const [main, removed] = [path.join(root, 'shop'), path.join(root, 'shop-cart')];
  const git = (...args) =>
    execFileSync('git', ['-c', 'user.name=x', '-c', 'user.email=x@example.com', ...args], {
      cwd: root,
      env: { PATH: process.env.PATH, HOME: root },
      stdio: 'ignore',
    });
  git('init', 'unrelated');
  git('init', main);
  git('-C', main, 'commit', '--allow-empty', '-m', 'Start');
  git('-C', main, 'worktree', 'add', '-b', 'cart', removed);
  git('-C', main, 'worktree', 'remove', removed);
  const store = claudeStore(1, TALK, { cwd: removed, extra: { gitBranch: 'cart' } });
  const { history } = await historyOf([store]);
  const { choices } = planFor(history, { action: 'resume', ref: store.ref, open: 'chat' }).obstacle;
  expect(choices.map(({ intent }) => intent.cwd)).toEqual([main, process.cwd(), undefined]);
});

test.each(['claude', 'codex', 'pi'])('a session made for %s has the title that the user gave', async (to) => {
  const store = claudeStore(1, TALK);
  const { history } = await historyOf([store]);
  history.marks.set(store.ref, { title: 'Tide tables' });
  const { ref } = await act(history, { action: 'fork', ref: store.ref, to });
  expect(history.session(ref).title).toBe('Tide tables');
});

test('a handoff has what was said after an earlier plan for it', async () => {
  const store = claudeStore(1, TALK);
  const { home, history } = await historyOf([store]);
  const handOff = { action: 'fork', ref: store.ref, to: 'codex' };
  planFor(history, handOff);
  writeFiles(home, claudeStore(1, TALK.with(3, 'Twenty.')).files);
  await history.refresher.refresh();
  expect(saidIn(history, (await act(history, handOff)).ref).at(-1)).toBe('Twenty.');
});
