import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { BIN, cleanEnv, cliIn } from '../../support/cli.ts';
import { fakeAgent, withoutTools } from '../../support/fake-agent.ts';
import { SETTINGS } from '../../support/history.ts';
import { scratchFolder, scratchHome, writeFiles } from '../../support/scratch.ts';
import { claudeStore } from '../../support/stores/claude.ts';
import { openTerminal } from '../../support/terminal.ts';

const WAITS = `process.on('SIGINT', () => console.log('still here')); console.log('ready'); setInterval(() => {}, 1000);`;

function withSession(script = '', options = {}, files = {}) {
  const cwd = path.join(scratchFolder(), `it's "$(a shop)"`);
  fs.mkdirSync(cwd);
  const store = claudeStore(1, ['Why is it \x1b[31mslow?', 'The cache.'], { cwd, ...options });
  const home = scratchHome({ ...store.files, ...files });
  const terminal = (...args) =>
    openTerminal([process.execPath, BIN, ...args], { env: cleanEnv(home), cwd: home, columns: 200 });
  return {
    ...store,
    ...cliIn(home),
    home,
    cwd,
    terminal,
    runs: withoutTools(fakeAgent(home, 'claude', script)),
  };
}

test('resume says the plan, runs the agent in its folder and returns its exit code', () => {
  const { run, runs, ref, id, cwd } = withSession('process.exit(7)');
  expect(run('resume', ref)).toMatchObject({
    status: 7,
    stderr:
      'native: Claude Code resumes its own session.\n  Last request: Why is it slow?\n  Last reply: The cache.\n',
  });
  expect(runs()).toMatchObject([{ args: ['--resume', id], cwd }]);
});

test('arguments are passed on, remembered, shown and forgotten', () => {
  const { run, runs, ref } = withSession();
  run('resume', ref, '--', '--model', 'a b');
  run('resume', ref, '--dry-run', '--', '--other');
  expect(run('resume', ref).stderr).toContain("last time: --model 'a b'");
  run('resume', ref, '--');
  run('resume', ref);
  expect(runs().map(({ args }) => args.slice(2))).toEqual([['--model', 'a b'], ['--model', 'a b'], [], []]);
});

test("a profile's session gets its environment, and no output shows its keys", () => {
  const work = { base: 'claude', home: '~/work', env: { API_KEY: 'hunter2' } };
  const { run, runs, ref, home } = withSession('', { root: 'work' }, { [SETTINGS]: { agents: { work } } });
  const shown = [run('resume', ref, '--dry-run'), run('resume', ref, '--json')].map(
    ({ stdout, stderr }) => stdout + stderr,
  );
  expect(shown[0]).toContain(`CLAUDE_CONFIG_DIR=${home}/work claude`);
  expect(shown.join()).not.toContain('hunter2');
  expect(runs()).toMatchObject([{ env: { CLAUDE_CONFIG_DIR: `${home}/work`, API_KEY: 'hunter2' } }]);
});

test('a dry run succeeds with no agent and no folder, and says both', () => {
  const { json, run, ref, id, home, cwd } = withSession();
  for (const gone of [cwd, path.join(home, 'bin')]) fs.rmSync(gone, { recursive: true });
  expect(json('resume', ref, '--dry-run')).toMatchObject({
    continuity: 'native',
    command: ['claude', '--resume', id],
    cwd,
    reason: expect.stringMatching(/not installed.*is missing/),
  });
  expect(run('resume', ref)).toMatchObject({ status: 1, stderr: expect.stringContaining('not installed') });
  withoutTools(fakeAgent(home, 'claude', ''));
  expect(run('resume', ref)).toMatchObject({ status: 1, stderr: expect.stringContaining('--cwd FOLDER') });
});

test('on a terminal it asks for another folder, and remembers it', async () => {
  const { terminal, json, runs, ref, cwd } = withSession();
  const moved = scratchFolder();
  fs.rmdirSync(cwd);
  const asking = terminal('resume', ref);
  await asking.waitFor(/1\. Work in another folder\s+2\. Work in the home folder\nChoose/);
  asking.type('1\r');
  await asking.waitFor('Folder:');
  asking.type(`${moved}\r`);
  expect(await asking.exitCode()).toBe(0);
  expect(runs()).toMatchObject([{ cwd: moved }]);
  expect(json('resume', ref, '--dry-run')).toMatchObject({ cwd: moved, obstacle: null });
});

test('a deleted session is put back only when the user agrees', async () => {
  const { terminal, run, runs, ref, home, file } = withSession();
  run('refresh');
  fs.rmSync(path.join(home, file));
  expect(run('resume', ref)).toMatchObject({
    status: 1,
    stderr: expect.stringContaining(`rethread resume ${ref} --put-back`),
  });
  for (const [answer, code] of [
    ['q\r', 1],
    ['\r', 0],
  ] as const) {
    expect([fs.existsSync(path.join(home, file)), runs()]).toEqual([false, []]);
    const asking = terminal('resume', ref);
    await asking.waitFor('Choose a number');
    asking.type(answer);
    expect(await asking.exitCode()).toBe(code);
  }
  expect([fs.existsSync(path.join(home, file)), runs().length]).toEqual([true, 1]);
});

test('Ctrl+C belongs to the agent, a second resume is refused meanwhile, and SIGTERM is passed on', async () => {
  const { terminal, run, json, ref } = withSession(WAITS);
  const first = terminal('resume', ref);
  await first.waitFor('ready');
  first.press('ctrlC');
  await first.waitFor('still here');
  expect(run('resume', ref)).toMatchObject({ status: 1, stderr: expect.stringContaining('is open in') });
  process.kill(first.pid, 'SIGTERM');
  expect(await first.exitCode()).toBe(143);
  expect(json('resume', ref, '--dry-run').obstacle).toBeNull();
});

test("the agent's note of a live process counts as open, and one of a reused id does not", () => {
  const { json, ref, id, home } = withSession();
  const obstacleWith = (note) => {
    writeFiles(home, {
      [`.claude/sessions/${process.pid}.json`]: { pid: process.pid, sessionId: id, ...note },
    });
    return json('resume', ref, '--dry-run').obstacle?.kind;
  };
  expect(obstacleWith({})).toBe('open-elsewhere');
  if (process.platform === 'linux') expect(obstacleWith({ procStart: '1' })).toBeUndefined();
});

test("--last hands off this folder's latest session, and a dry run writes nothing", () => {
  const { home, cwd, ref } = withSession();
  writeFiles(home, claudeStore(2, ['Elsewhere', 'Yes'], { start: '2026-04-01T00:00:00Z' }).files);
  const runs = withoutTools(fakeAgent(home, 'codex'));
  const { json } = cliIn(home, {}, cwd);
  expect(json('fork', '--last', '--to', 'codex', '--dry-run')).toMatchObject({
    continuity: 'copied',
    from: ref,
    ref: null,
  });
  expect(fs.existsSync(path.join(home, '.codex'))).toBe(false);

  const made = json('fork', '--last', '--to', 'codex', '--', '--search');
  expect(runs()).toMatchObject([{ args: ['resume', made.ref.slice('codex:'.length), '--search'], cwd }]);
  expect(json('list').sessions.map((session) => session.ref)).not.toContain(made.ref);
});

test.each(['claude', 'codex', 'gemini', 'pi'])(
  '%s is given the chosen messages, folded, and no others',
  (to) => {
    const secret = `ghp_${'aB3x'.repeat(9)}`;
    const store = claudeStore(1, ['Early', 'Sooner.', `Late ${secret}`, 'Later.'], { cwd: scratchFolder() });
    const { json, run } = cliIn(scratchHome(store.files));
    const preview = run('fork', store.ref, '--to', to, '--attach', 'last-2', '--dry-run').stderr;
    expect(preview).toMatch(
      /^attached: [^]*2 of 4 earlier messages, about \d+ tokens\n +You: Late \[masked\]\n[^]*## Assistant\n\nLater\./,
    );

    const picked = json('show', store.ref)
      .messages.slice(1, 3)
      .map(({ id }) => id);
    const { ref, attachment } = json('fork', store.ref, '--to', to, '--attach', picked.join(), '--no-launch');
    expect(attachment.text).toMatch(/\n\n## Assistant\n\nSooner\.\n\n## User\n\nLate \[masked\]$/);
    const { session, messages } = json('show', ref);
    expect(messages[0].parts).toMatchObject([{ type: 'context', text: attachment.text }]);
    expect(session.title).not.toMatch(/Sooner|context|earlier/);
    expect(json('list').sessions).toContainEqual(expect.objectContaining({ ref, parent: store.ref }));
  },
);

test('with nothing attached, the agent starts empty in the same folder', () => {
  const { run, runs, ref, cwd } = withSession();
  expect(run('fork', ref, '--attach', 'none').stderr).toMatch(/^fresh: .*\n$/);
  expect(runs()).toMatchObject([{ args: [], cwd }]);
});

test.each([
  ['fails', `console.error('no room'); process.exit(1)`, 'no room'],
  ['reports success and makes nothing', `console.log('{"sessionId":"x"}')`, 'does not have the session'],
])('when an import %s, no agent is opened', (_name, script, message) => {
  const { home, run, ref } = withSession();
  const runs = withoutTools(fakeAgent(home, 'copilot', script));
  expect(run('fork', ref, '--to', 'copilot')).toMatchObject({
    status: 1,
    stderr: expect.stringContaining(message),
  });
  expect(runs()).toMatchObject([{ args: expect.arrayContaining(['import']) }]);
  expect(fs.existsSync(runs()[0].args[2])).toBe(false);
});

test.each([
  [['fork'], 2, '--last'],
  [['fork', 'claude:0', '--to', 'nobody'], 2, 'Choose one of: claude, codex'],
  [['fork', 'claude:0', '--at', 'nowhere'], 1, 'no message "nowhere"'],
  [['fork', 'claude:0', '--attach', 'last-3'], 1, 'No prompt or reply has the id "last-3"'],
  [['resume', 'claude:0', 'stray'], 2, 'Put -- before'],
  [['resume', 'claude:0', '--cwd', '/no/such'], 1, 'no folder /no/such'],
])('%j is refused with the cause', (args, status, message) => {
  const { run, runs } = withSession();
  expect(run(...args)).toMatchObject({ status, stderr: expect.stringContaining(message) });
  expect(runs()).toEqual([]);
});
