import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { version } from '../../package.json';
import { scratchFolder, scratchHome, uuid } from '../support/scratch.ts';
import { serverIn } from '../support/server.ts';
import { openTerminalTab } from '../support/terminal-tabs.ts';
import { openTerminal } from '../support/terminal.ts';

const CHECKOUT = path.resolve(import.meta.dirname, '../..');
const NOBODY = 65_534;
const STACK_FRAME = /^\s+at /m;

const run = ([command, ...args]: string[], options = {}) =>
  execFileSync(command, args, { encoding: 'utf8', stdio: 'pipe', ...options });

/** The working files as a new repository, so that changes not yet committed are tested too. */
function copyOfCheckout() {
  const copy = scratchFolder();
  const files = run(['git', 'ls-files', '-z', '--cached', '--others', '--exclude-standard'], {
    cwd: CHECKOUT,
  });
  for (const file of files.split('\0')) {
    const source = path.join(CHECKOUT, file);
    if (file && fs.existsSync(source)) fs.cpSync(source, path.join(copy, file));
  }
  const git = [
    'git',
    '-c',
    'user.name=test',
    '-c',
    'user.email=test@example.com',
    '-c',
    'commit.gpgSign=false',
  ];
  for (const args of [['init'], ['add', '--all'], ['commit', '--message=copy']]) {
    run([...git, ...args], { cwd: copy });
  }
  return copy;
}

const SOURCES = {
  'a release': (copy) => {
    fs.symlinkSync(path.join(CHECKOUT, 'node_modules'), path.join(copy, 'node_modules'));
    return run(['npm', 'run', '--silent', 'release'], { cwd: copy }).trim();
  },
  'npm pack': (copy) => path.join(copy, run(['npm', 'pack', '--silent'], { cwd: copy }).trim()),
  'a git URL': (copy) => `git+file://${copy}`,
};

/** Gives the prefix. Nothing that the package was made from is left. */
function install(source) {
  const [copy, prefix] = [copyOfCheckout(), scratchFolder()];
  const flags = ['--global', '--prefix', prefix, '--prefer-offline'];
  run(['npm', 'install', ...flags, SOURCES[source](copy)], { cwd: prefix });
  fs.rmSync(copy, { recursive: true });
  return prefix;
}

const PROMPT = 'Why is the walrus late?';
const PATH = `${path.dirname(process.execPath)}:/usr/bin:/bin`;

function homeWithSession() {
  const row = { type: 'user', uuid: uuid(2), parentUuid: null, sessionId: uuid(1), cwd: '/zoo' };
  return scratchHome({
    [`.claude/projects/-zoo/${uuid(1)}.jsonl`]: [
      { ...row, timestamp: '2026-01-01T00:00:00Z', message: { role: 'user', content: PROMPT } },
    ],
    'project/feeding.ts': 'export function feedWalrus(fish: number) {}\n',
  });
}

/** Uses each part that has a native addon, WebAssembly or files of its own. */
async function useEveryPart(program, home) {
  const [cwd, env] = [path.join(home, 'project'), { HOME: home, PATH, SHELL: '/bin/sh', LANG: 'C.UTF-8' }];
  const rethread = (...args) => run([program, ...args], { cwd, env });

  expect(rethread('--version')).toContain(version);
  rethread('refresh');
  fs.rmSync(path.join(home, '.claude/projects/-zoo'), { recursive: true });
  rethread('refresh', '--rebuild');
  expect(JSON.parse(rethread('search', '--json', 'walrus')).sessions).toMatchObject([
    { ref: `claude:${uuid(1)}`, title: PROMPT, sourceGone: true },
  ]);
  expect(rethread('export', uuid(1), '--format', 'html')).toContain(PROMPT);

  const picker = openTerminal([program], { env, cwd });
  await picker.waitFor(PROMPT);
  picker.press('ctrlC');
  expect(await picker.exitCode()).toBe(0);

  run(['git', 'init'], { cwd, env });
  rethread('index');
  expect(rethread('repo')).toContain('feedWalrus(fish: number)');

  rethread('sync', 'setup', path.join(home, 'shared'));
  rethread('sync');

  const server = serverIn(home, { cwd, env });
  const { url } = JSON.parse(rethread('ui', '--no-open', '--json'));
  expect(await (await fetch(new URL('/main.js', url))).text()).toContain('Open session history');
  const shell = await openTerminalTab(await server.connect(), cwd, { kind: 'shell' });
  await shell.say('echo $((6 * 7))x', '42x');
  await server.stop();
}

/** As a user who can write neither to the home folder nor to the program's. */
function runReadOnly(prefix, args, more = {}) {
  const home = homeWithSession();
  fs.chmodSync(prefix, 0o755);
  fs.chmodSync(home, 0o555);
  try {
    return spawnSync(path.join(prefix, 'bin/rethread'), args, {
      cwd: home,
      env: { HOME: home, PATH, ...more },
      encoding: 'utf8',
      // No mode stops root.
      ...(process.getuid?.() === 0 && { uid: NOBODY, gid: NOBODY }),
    });
  } finally {
    fs.chmodSync(home, 0o755);
  }
}

test('a release is small, has its licences, and works without bundling anything', async () => {
  const [prefix, home] = [install('a release'), homeWithSession()];
  const installed = path.join(prefix, 'lib/node_modules/rethread');
  expect(parseInt(run(['du', '-sk', prefix])) * 1024).toBeLessThan(80e6);
  expect(fs.existsSync(path.join(installed, 'node_modules/esbuild'))).toBe(false);
  for (const [file, library] of [
    ['dist/LICENSES.txt', 'commander'],
    ['dist/web/LICENSES.txt', 'react-dom'],
  ]) {
    const [, ...notices] = fs
      .readFileSync(path.join(installed, file), 'utf8')
      .split(`\n\n${'-'.repeat(80)}\n`);
    expect(notices.map((notice) => notice.split(' ')[0])).toContain(library);
    expect(notices.filter((notice) => !/copyright|permission/i.test(notice))).toEqual([]);
  }

  expect(runReadOnly(prefix, ['--help'])).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('Usage:'),
    stderr: '',
  });
  const refused = runReadOnly(prefix, ['list']);
  expect(refused).toMatchObject({ status: 1, stderr: expect.stringContaining('RETHREAD_HOME') });
  expect(refused.stderr).not.toMatch(STACK_FRAME);
  const elsewhere = scratchFolder();
  fs.chmodSync(elsewhere, 0o777);
  expect(runReadOnly(prefix, ['list'], { RETHREAD_HOME: path.join(elsewhere, 'own') }).stdout).toContain(
    PROMPT,
  );

  const moved = path.join(scratchFolder(), 'moved here');
  fs.renameSync(prefix, moved);
  await useEveryPart(path.join(moved, 'bin/rethread'), home);
  expect(fs.existsSync(path.join(home, '.cache/rethread/program'))).toBe(false);
});

test('npx runs a release', () => {
  const [copy, home] = [copyOfCheckout(), homeWithSession()];
  const tarball = SOURCES['a release'](copy);
  // npm needs its own settings to reach the registry, and Rethread must see none of them.
  const npx = ['npx', '--yes', '--cache', scratchFolder(), '--package', tarball, '--call'];
  const output = run([...npx, `env -i "HOME=${home}" "PATH=$PATH" rethread search walrus`], { cwd: home });
  expect(output).toContain(PROMPT);
});

test.each(['npm pack', 'a git URL'])(
  'installed from %s, it bundles itself once and works',
  async (source) => {
    const [prefix, home] = [install(source), homeWithSession()];
    const refused = runReadOnly(prefix, ['--help']);
    expect(refused).toMatchObject({ status: 1, stderr: expect.stringContaining('XDG_CACHE_HOME') });
    expect(refused.stderr).not.toMatch(STACK_FRAME);

    const oldBundles = [1, 2].map((day) => {
      const folder = path.join(home, `.cache/rethread/program/7-${day}`);
      fs.mkdirSync(folder, { recursive: true });
      fs.utimesSync(folder, day * 86_400, day * 86_400);
      return folder;
    });
    await useEveryPart(path.join(prefix, 'bin/rethread'), home);
    expect(oldBundles.map((folder) => fs.existsSync(folder))).toEqual([false, true]);
    expect(fs.readdirSync(path.dirname(oldBundles[0]))).toHaveLength(2);
  },
);
