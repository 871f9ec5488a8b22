import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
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
    .match(/"[^"]*"/g)
    .map((word) => JSON.parse(word));
  execFileSync(program, args, { env: { HOME: home, RETHREAD_HOME: own }, stdio: 'pipe' });
  fs.rmSync(path.join(home, file));
  expect(cli.json('show', ref).messages).toHaveLength(2);

  fs.writeFileSync(files[0], unit.replace(process.execPath, '/an/older/node'));
  expect(cli.json('doctor').service).toBe('stale');
  expect(cli.run('service', 'uninstall').status).toBe(0);
  expect(calls().slice(2)).toEqual(['--user disable --now rethread-refresh.timer', '--user daemon-reload']);
  expect(fs.readdirSync(path.dirname(files[0]))).toEqual([]);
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
