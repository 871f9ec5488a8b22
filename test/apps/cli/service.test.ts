import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { serviceScript } from '../../../src/core/service/script.ts';
import { BIN, cleanEnv, cliIn } from '../../support/cli.ts';
import { fakeAgent } from '../../support/fake-agent.ts';
import { scratchHome, writeFiles } from '../../support/scratch.ts';
import { claudeStore } from '../../support/stores/claude.ts';
import { openTerminal } from '../../support/terminal.ts';

const OFFER = 'Claude Code and Gemini CLI delete their own history';

/** The only service manager on its PATH is one that notes its arguments. */
function homeWith(manager, script = '') {
  const home = scratchHome();
  const runs = fakeAgent(home, manager, script);
  const own = path.join(home, 'a "b" 100% <c>');
  return {
    home,
    own,
    cli: cliIn(home, { RETHREAD_HOME: own, API_KEY: 'secret' }),
    calls: () => runs().map(({ args }) => args.join(' ')),
  };
}

test('the systemd unit keeps a session that the agent then deletes, and uninstalling leaves nothing', () => {
  const { home, own, cli, calls } = homeWith('systemctl');
  expect(cli.run('doctor').stdout).toContain(OFFER);
  const { files } = JSON.parse(cli.run('service', 'install', '--json').stdout);
  const [unit, timer] = files.map((file) => fs.readFileSync(file, 'utf8'));
  expect(calls()).toEqual(['--user daemon-reload', '--user enable --now rethread-refresh.timer']);
  expect(timer).toContain('Persistent=true');
  expect(unit).toContain(String.raw`Environment="RETHREAD_HOME=${home}/a \"b\" 100%% <c>"`);
  expect(unit).not.toContain('secret');
  expect(cli.run('doctor').stdout).not.toContain(OFFER);

  const { ref, file, files: store } = claudeStore(1, ['Fix the cart', 'Done.']);
  writeFiles(home, store);
  const [program, ...args] = /^ExecStart=(.*)/m
    .exec(unit)[1]
    .match(/"(?:[^"\\]|\\.)*"/g)
    .map((word) => JSON.parse(word).replaceAll('%%', '%'));
  execFileSync(program, args, { env: { HOME: home, RETHREAD_HOME: own }, stdio: 'pipe' });
  fs.rmSync(path.join(home, file));
  expect(cli.json('show', ref).messages).toHaveLength(2);

  fs.writeFileSync(files[0], unit.replace('/bin/sh', '/an/older/node'));
  fs.rmSync(files.at(-1));
  expect(cli.run('list').stderr).toContain('has stopped, because /an/older/node is gone');
  expect(cli.json('doctor').service).toBe('stale');
  expect(cli.run('service', 'uninstall').status).toBe(0);
  expect(calls().slice(2)).toEqual(['--user disable --now rethread-refresh.timer', '--user daemon-reload']);
  expect(fs.readdirSync(path.dirname(files[0]))).toEqual([]);
});

test('any command says that it has stopped running, until it runs again', () => {
  const { home, own, cli } = homeWith('systemctl');
  const [, , script, status] = JSON.parse(cli.run('service', 'install', '--json').stdout).files;
  const runService = () => spawnSync('/bin/sh', [script], { env: { HOME: home, RETHREAD_HOME: own } }).status;
  expect(cli.run('list').stderr).not.toContain('service');
  fs.utimesSync(status, new Date('2026-03-02'), new Date('2026-03-02'));
  for (const args of [['list'], ['search', 'a'], ['stats']])
    expect(cli.run(...args)).toMatchObject({
      status: 0,
      stderr: expect.stringContaining('service has not run since'),
    });
  writeFiles(own, { 'config.json': '{' });
  expect(runService()).toBe(1);
  fs.rmSync(path.join(own, 'config.json'));
  expect(cli.run('list').stderr).toMatch(/service failed when it last ran .*not valid JSON/);
  expect([runService(), cli.json('doctor').service]).toEqual([0, 'installed']);
});

test.each([
  ['nvm', '.nvm/versions/node/v20.19.0', '.nvm/versions/node/v22.1.0'],
  ['Homebrew', 'my brew/Cellar/node/22.1.0_1', 'my brew/Cellar/node/23.0.0'],
  ['PATH', 'old', 'linked'],
])('it finds Node and Rethread again after an upgrade: %s', (_, before, after) => {
  const home = scratchHome({
    [`${after}/bin/rethread`]: 'require("fs").appendFileSync("ran", `${process.argv.slice(2)};`)',
  });
  fs.symlinkSync(process.execPath, path.join(home, after, 'bin/node'));
  const script = serviceScript({
    node: path.join(home, before, 'bin/node'),
    launcher: path.join(home, before, 'bin/rethread'),
    folders: [path.join(home, 'linked/bin')],
    statusFile: path.join(home, 'status'),
  });
  const read = (name) => fs.readFileSync(path.join(home, name), 'utf8');
  const run = () => spawnSync('/bin/sh', ['-c', script], { cwd: home, env: {} }).status;
  expect([run(), read('ran'), read('status')]).toEqual([0, 'refresh;sync,--background;', '']);
  fs.rmSync(path.join(home, after), { recursive: true });
  expect([run(), read('status')]).toEqual([1, expect.stringContaining('no longer installed')]);
});

test('the launchd agent is loaded, and replaced by a second install', () => {
  const { home, cli, calls } = homeWith('launchctl');
  for (const _ of [1, 2]) expect(cli.run('service', 'install').status).toBe(0);
  const file = path.join(home, 'Library/LaunchAgents/rethread.refresh.plist');
  expect(calls()).toEqual(
    ['bootstrap', 'bootout', 'bootstrap'].map((verb) => `${verb} gui/${process.getuid()} ${file}`),
  );
  expect(fs.readFileSync(file, 'utf8')).toContain('100% &#60;c&#62;</string>');
  expect(cli.json('doctor').service).toBe('installed');
});

test('a manager that refuses, or none, is an error that leaves nothing', () => {
  const { home, cli } = homeWith('systemctl', `console.error('Failed to connect to bus'); process.exit(1);`);
  expect(cli.run('service', 'install')).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('Failed to connect to bus'),
  });
  expect(fs.readdirSync(path.join(home, '.config/systemd/user'))).toEqual([]);
  expect(cliIn(scratchHome()).run('service', 'install')).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('cron'),
  });
});

test('the first run on a terminal offers it, once, and installs nothing', async () => {
  const { home, calls } = homeWith('systemctl');
  const offered: boolean[] = [];
  for (const _ of [1, 2]) {
    const terminal = openTerminal([process.execPath, BIN, 'list'], { env: cleanEnv(home), cwd: home });
    await terminal.exitCode();
    offered.push(terminal.output().includes(OFFER));
  }
  expect([offered, calls()]).toEqual([[true, false], []]);
});
