import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { BIN, cleanEnv, cliIn } from '../../support/cli.ts';
import { fakeAgent } from '../../support/fake-agent.ts';
import { git, makeRepository, WITH_GIT } from '../../support/repository.ts';
import { jsonLines, scratchFolder, scratchHome, writeFiles } from '../../support/scratch.ts';
import { claudeCall, claudeResult, claudeStore } from '../../support/stores/claude.ts';
import { openTerminal } from '../../support/terminal.ts';

/** A session that edited cart.ts in its second turn, in a repository with changes of every kind. */
function atWork() {
  const cwd = makeRepository(path.join(fs.realpathSync(scratchFolder()), 'shop'), {
    'cart.ts': 'old\n',
    'gone.ts': '',
    '.gitignore': '.env',
  });
  writeFiles(cwd, { 'cart.ts': 'staged\n', '.env': 'KEY=1' });
  git(cwd, 'add', 'cart.ts');
  writeFiles(cwd, { 'cart.ts': 'new\n', 'made/by shell.ts': 'x' });
  fs.rmSync(path.join(cwd, 'gone.ts'));
  const edit = claudeCall('c', 'Edit', { file_path: path.join(cwd, 'cart.ts') });
  const start = new Date(Date.now() - 5500).toISOString();
  const store = claudeStore(
    1,
    ['Why is the walrus slow?', 'The cache.', 'Mend it', edit, claudeResult('c', 'ok'), 'Mended.'],
    { cwd, start },
  );
  const home = scratchHome(store.files);
  const env = { PATH: `${home}/bin:${WITH_GIT.PATH}` };
  const terminal = (...args) =>
    openTerminal([process.execPath, BIN, ...args], { env: cleanEnv(home, env), cwd, columns: 160 });
  const runs = { claude: fakeAgent(home, 'claude'), codex: fakeAgent(home, 'codex') };
  return { ...store, ...cliIn(home, env, cwd), home, cwd, terminal, runs };
}

test('the plan of a handoff previews the state, with what git shows', () => {
  const { run, ref } = atWork();
  const { stderr } = run('fork', ref, '--to', 'codex', '--dry-run');
  expect(stderr).toContain(
    'Files changed: cart.ts, gone.ts, made\n  Branch: main\n  Uncommitted now: 3 files (+1 -1)\n',
  );
});

test("--at takes a number or an id's start, and warns of edits that were made after it", () => {
  const { run, json, ref, rows } = atWork();
  expect(run('show', ref, '--ids').stdout).toMatch(new RegExp(`#2 .*${rows[1].uuid}`));
  expect(json('fork', ref, '--at', '2', '--dry-run')).toMatchObject({
    recap: { reply: 'The cache.' },
    warnings: [{ kind: 'edited-later', text: expect.stringContaining('after that message: cart.ts.') }],
  });
  expect(run('fork', ref, '--at', rows[1].uuid.slice(0, 4), '--dry-run').stderr).toContain(
    '5 messages start with',
  );
  expect(run('fork', ref, '--at', '6', '--dry-run').stderr).toContain('has no message "6"');
});

test('a fork in a worktree has the uncommitted changes, and its records name the new folder', () => {
  const { json, run, ref, cwd } = atWork();
  const before = git(cwd, 'status', '--short');
  expect(json('fork', ref, '--worktree', '--dry-run').cwd).toSatisfy((folder) => !fs.existsSync(folder));
  const fork = json('fork', ref, '--worktree', '--no-launch');
  expect(fork.cwd).toBe(`${cwd}-fork-1`);
  expect([git(fork.cwd, 'status', '--short'), git(cwd, 'status', '--short')]).toEqual([before, before]);
  expect([fs.readFileSync(`${fork.cwd}/cart.ts`, 'utf8'), fs.existsSync(`${fork.cwd}/.env`)]).toEqual([
    'new\n',
    false,
  ]);
  expect(JSON.stringify(json('show', fork.ref).messages)).toContain(`"file_path":"${fork.cwd}/cart.ts"`);
  expect(json('fork', ref, '--to', 'codex', '--worktree', '--no-launch').state).toContainEqual({
    label: 'Branch',
    text: 'fork-2 (the session was on main)',
  });
  expect(run('fork', ref, '--worktree', 'fork-1').stderr).toContain('The branch fork-1 already exists');
  for (const name of ['../out', 'HEAD'])
    expect(run('fork', ref, '--worktree', name, '--dry-run').status).toBe(2);
  expect(run('fork', ref, '--worktree', 'main/x', '--dry-run').stderr).toContain('beside main');
  expect(run('fork', '--worktree', ref).stderr).toContain('Name the session before --worktree');
});

test('a prompt goes last and once, and the thread tools and notes go along unless --plain', () => {
  const { run, runs, ref, id } = atWork();
  run('memory', 'add', 'Never force push');
  run('fork', ref, '--to', 'codex', '--prompt', '-n is next', '--', '--search');
  run('resume', ref, '--plain', '--prompt', 'Go on');
  run('resume', ref);
  expect(runs.codex()[0].args.join(' ')).toMatch(
    /^-c mcp_servers.rethread=.* -c developer_instructions=.*Never force push" resume \S+ --search -- -n is next$/,
  );
  expect(runs.claude().map(({ args }) => args.map((arg) => arg.split('=')[0]))).toEqual([
    ['--resume', id, '--', 'Go on'],
    ['--mcp-config', '--settings', '--resume', id],
  ]);
  expect(run('fork', ref, '--prompt', 'Go', '--no-launch').status).toBe(2);
});

test('a fork that is opened and left leaves no row, until something is said in it', () => {
  const { run, json, runs, ref, home, file } = atWork();
  const refs = (command, ...args) => json(command, ...args).sessions.map((session) => session.ref);
  writeFiles(home, {
    [file]: fs.readFileSync(path.join(home, file), 'utf8').replaceAll(/"20\d\d-/g, '"2025-'),
  });
  expect(run('fork', ref).stderr).toContain('not listed');
  expect([refs('list'), refs('list', '--all'), refs('search', 'walrus')]).toEqual([[ref], [ref], [ref]]);

  const id = runs.claude()[0].args.at(-1);
  const said = {
    type: 'user',
    uuid: 'later',
    timestamp: new Date().toISOString(),
    message: { content: 'And now?' },
  };
  fs.appendFileSync(path.join(home, path.dirname(file), `${id}.jsonl`), jsonLines([said]));
  expect(json('list').sessions).toMatchObject([{ id, parent: ref }, { ref }]);
});

test('resume takes words, asks unless one session stands out, and --last passes over a headless run', async () => {
  const { run, json, runs, terminal, ref, id, home, cwd } = atWork();
  const start = new Date(Date.now() + 9000).toISOString();
  const headless = claudeStore(2, ['Why is the build slow?', `See ${'a1'.repeat(4)}.`], {
    cwd,
    start,
    extra: { entrypoint: 'sdk-cli' },
  });
  writeFiles(home, headless.files);
  expect([['walrus', 'slow'], ['--last']].map((given) => json('resume', ...given, '--dry-run').ref)).toEqual([
    ref,
    ref,
  ]);
  expect(run('resume', 'slow')).toMatchObject({ status: 1, stderr: expect.stringContaining(headless.ref) });
  expect([run('resume', 'a1'.repeat(4)).status, run('resume').status]).toEqual([1, 2]);

  const picker = terminal('resume', 'slow', '--', '--model', 'big');
  await picker.waitFor('build');
  picker.type(' walrus');
  picker.press('enter');
  await picker.exitCode();
  expect(runs.claude().map(({ args }) => args.slice(1))).toEqual([['--resume', id, '--model', 'big']]);
});

test('the picker carries on where a session stopped, in another agent', async () => {
  const { runs, terminal } = atWork();
  const picker = terminal();
  await picker.waitFor('walrus');
  picker.press('tab');
  picker.type('o');
  await picker.waitFor('its own session');
  picker.press('down');
  picker.press('enter');
  await picker.waitFor('Hand off?');
  picker.type('y');
  await picker.exitCode();
  expect(runs.codex()[0].args.at(-1)).toContain('Carry on where the work stopped');
});

test("mcp install runs the agent's own command, or says what to add", () => {
  const { run, runs } = atWork();
  expect(run('mcp', 'install', 'codex', '--all-projects').status).toBe(0);
  expect(runs.codex()[0].args.join(' ')).toMatch(/^mcp add rethread -- .* mcp --all-projects$/);
  expect(run('mcp', 'install', 'cursor')).toMatchObject({
    status: 1,
    stdout: expect.stringContaining('mcpServers'),
  });
  expect(run('mcp', 'install', 'gemini').stderr).toContain('not installed');
});

test('read gives one message in full, by the number that a handoff names', () => {
  const { run, ref } = atWork();
  expect(run('read', ref, '--around', '4').stdout).toMatch(
    /\[4] assistant\n\(tool Edit\) .*cart.ts\n\(result\) ok/,
  );
});
