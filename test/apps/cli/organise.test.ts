import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { BIN, cleanEnv, cliIn } from '../../support/cli.ts';
import { SETTINGS } from '../../support/history.ts';
import { scratchHome, writeFiles } from '../../support/scratch.ts';
import { claudeStore } from '../../support/stores/claude.ts';
import { openTerminal } from '../../support/terminal.ts';

const [birds, seals] = [
  claudeStore(1, ['about pelicans', 'ok']),
  claudeStore(2, ['about walruses', 'ok'], { cwd: '/sea' }),
];

function setUp() {
  const home = scratchHome({ ...birds.files, ...seals.files });
  const cli = cliIn(home);
  return { home, ...cli, listed: () => cli.json('list').sessions.map(({ ref }) => ref) };
}

test('each mark can be set and taken off', () => {
  const { json, listed } = setUp();
  json('rename', birds.ref, 'Sea', 'birds');
  expect(json('search', 'birds').sessions).toMatchObject([{ title: 'Sea birds' }]);
  expect(json('rename', birds.ref, '').session.title).toBe('about pelicans');
  expect(json('favorite', birds.ref).session.favorite).toBe(true);
  expect(json('unfavorite', birds.ref).session.favorite).toBe(false);
  json('archive', birds.ref);
  expect(listed()).toEqual([seals.ref]);
  json('unarchive', birds.ref);
  expect(listed()).toEqual([birds.ref, seals.ref]);
});

test('off a terminal, deleting takes --yes and one clear choice of sessions', () => {
  const { run, json, listed } = setUp();
  expect(run('delete', birds.ref)).toMatchObject({ status: 2, stderr: expect.stringContaining('--yes') });
  for (const args of [[], ['--query', ' '], [birds.ref, '--recent']])
    expect(run('delete', '--yes', ...args).status).toBe(2);
  expect(run('delete', '--yes', birds.ref, 'nonesuch').status).toBe(1);
  expect(json('delete', '--dry-run', '--query', 'walruses')).toMatchObject({
    deleted: false,
    sessions: [{ ref: seals.ref }],
  });
  expect(listed()).toHaveLength(2);

  json('favorite', seals.ref);
  json('delete', '--recent', '--yes');
  expect([listed(), json('re-add').refs]).toEqual([[seals.ref], [birds.ref]]);
  json('re-add', birds.ref);
  expect(listed()).toHaveLength(2);
});

test.each([
  ['y\r', 0, 1],
  ['\r', 1, 2],
  ['\x04', 1, 2],
])('on a terminal it says what survives, and takes %j', async (answer, code, left) => {
  const { home, listed } = setUp();
  const terminal = openTerminal([process.execPath, BIN, 'delete', birds.ref], { env: cleanEnv(home) });
  expect(await terminal.waitFor('[y/N]')).toContain("The agent's own copy stays, in Claude Code.");
  terminal.type(answer);
  expect(await terminal.exitCode()).toBe(code);
  expect(listed()).toHaveLength(left);
});

function withLastCopy() {
  const made = setUp();
  made.json('refresh');
  fs.rmSync(path.join(made.home, birds.file));
  return made;
}

test('--yes alone deletes no last copy in bulk', () => {
  const { run, listed } = withLastCopy();
  expect(run('delete', '--recent', '--yes')).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('--last-copies'),
  });
  expect(listed()).toEqual([birds.ref]);
  expect(run('delete', '--recent', '--yes', '--last-copies').status).toBe(0);
  expect(listed()).toEqual([]);
});

test.each([
  ['y\r', []],
  ['\r', [birds.ref]],
])('on a terminal, last copies get a question of their own: %j', async (answer, left) => {
  const { home, listed } = withLastCopy();
  const terminal = openTerminal([process.execPath, BIN, 'delete', '--recent'], { env: cleanEnv(home) });
  expect(await terminal.waitFor('[y/N]')).toContain('Exists nowhere else: the session.');
  terminal.type('y\r');
  await terminal.waitFor('for good?');
  terminal.type(answer);
  expect([await terminal.exitCode(), listed()]).toEqual([0, left]);
});

test('a mistyped exclude rule is named by the next command, and by doctor from then on', () => {
  const { home, run } = setUp();
  writeFiles(home, { [SETTINGS]: { exclude: ['~/cleints'] } });
  expect([run('list').stderr, run('list').stderr]).toEqual([
    expect.stringContaining('"~/cleints" names no'),
    '',
  ]);
  expect(run('doctor').stdout).toContain('"~/cleints" names no');
});

test('prune deletes what an excluded folder left', () => {
  const { home, run, json } = setUp();
  json('refresh');
  writeFiles(home, { [SETTINGS]: { exclude: ['/sea'] } });
  expect(run('doctor').stdout).toContain('rethread prune');
  expect(json('prune', '--yes').sessions).toMatchObject([{ ref: seals.ref }]);
  expect(json('doctor').hidden).toEqual([]);
});

test('export takes its format from the file name, and keeps the file private', () => {
  const { home, run, json } = setUp();
  expect(json('export', birds.ref).sessions[0].messages).toHaveLength(2);
  expect(json('export', birds.ref, '--output', 'a.html').format).toBe('html');
  expect(fs.readFileSync(path.join(home, 'a.html'), 'utf8')).toMatch(/^<!doctype html>/);
  expect(fs.statSync(path.join(home, 'a.html')).mode & 0o77).toBe(0);
  for (const args of [[], ['--all', birds.ref], ['--all', '--format', 'md'], [birds.ref, '--format', 'pdf']])
    expect(run('export', ...args).status).toBe(2);
  expect(run('import', 'a.html')).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('not a Rethread export'),
  });
});

test("a full export is put back into this machine's store, and one without originals is not", () => {
  const from = setUp();
  const [full, masked] = ['full.json', 'masked.json'].map((name) => path.join(from.home, name));
  from.json('export', birds.ref, '--full', '--output', full);
  expect(from.run('export', seals.ref, '--output', masked).stderr).toContain(
    'No value was masked. Masking goes by shape',
  );
  const home = scratchHome();
  const to = cliIn(home, { CLAUDE_CONFIG_DIR: path.join(home, 'elsewhere') });
  expect(to.run('import', full)).toMatchObject({ stdout: `${birds.ref}\n`, stderr: '1 session added.\n' });
  to.json('put-back', birds.ref);
  expect(fs.readFileSync(path.join(home, birds.file.replace('.claude', 'elsewhere')))).toEqual(
    fs.readFileSync(path.join(from.home, birds.file)),
  );
  expect(to.json('list').sessions).toMatchObject([{ ref: birds.ref, sourceGone: false }]);

  to.json('import', masked);
  expect(to.run('put-back', seals.ref)).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('without its originals'),
  });
});
