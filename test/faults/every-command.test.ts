// One run of every command and screen, on a session that is hostile in every field.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { createProgram } from '../../src/apps/cli/program.ts';
import { openChat, scripted } from '../support/chat.ts';
import { BIN, cleanEnv } from '../support/cli.ts';
import { fakeAgent } from '../support/fake-agent.ts';
import { SETTINGS } from '../support/history.ts';
import { connectMcp } from '../support/mcp.ts';
import { makeRepository } from '../support/repository.ts';
import { scratchFolder, uuid, writeFiles } from '../support/scratch.ts';
import { eventsOf, serverIn } from '../support/server.ts';
import { claudeCall, claudeResult, claudeStore } from '../support/stores/claude.ts';
import { databaseBytes } from '../support/stores/database.ts';
import { HERMES_SCHEMA, hermesRows, hermesTurns } from '../support/stores/hermes.ts';
import { openTerminal } from '../support/terminal.ts';
import { outwaitRefreshes } from './support/apps.ts';
import { libraryIn } from './support/state.ts';
import { report } from './support/trial.ts';

const ESCAPES = '\x1b]0;owned\x07\x1b[38;5;99m\x9b31m\r';
const HOSTILE = `marmot "it's" $(touch owned) ${ESCAPES}`;
const OBEYED = /\x1b\]0;owned|\x1b\[38;5;99m|\x9b/;

const commandNames = (command) =>
  command.commands.flatMap((child) => [
    child.name(),
    ...commandNames(child).map((name) => `${child.name()} ${name}`),
  ]);

const everythingIn = (folder) => fs.readdirSync(folder, { recursive: true, encoding: 'utf8' });

function hostileHome() {
  const home = scratchFolder();
  const cwd = makeRepository(path.join(home, HOSTILE), { [`${HOSTILE}.ts`]: 'export function total() {}' });
  writeFiles(cwd, { 'marmot.ts': HOSTILE });
  const turns = [
    HOSTILE,
    claudeCall('w', 'Write', { file_path: 'marmot.ts', content: HOSTILE }),
    claudeResult('w', HOSTILE),
    claudeCall('c', HOSTILE, { file_path: HOSTILE, [HOSTILE]: HOSTILE }),
    claudeResult('c', HOSTILE),
    HOSTILE,
  ];
  const [session, lost] = [1, 2].map((n) => claudeStore(n, turns, { cwd, extra: { gitBranch: HOSTILE } }));
  for (const { message } of session.rows) message.model &&= HOSTILE;
  // An id and a folder can be hostile too.
  const odd = hermesRows(`odd${ESCAPES}`, hermesTurns([HOSTILE, HOSTILE]), {
    cwd: `/gone/${HOSTILE}`,
    title: HOSTILE,
  });
  writeFiles(home, {
    ...session.files,
    [lost.file]: [...lost.rows, 'damaged'],
    '.hermes/state.db': databaseBytes(HERMES_SCHEMA, odd),
    [SETTINGS]: { agents: { scripted: scripted() } },
  });
  for (const name of ['claude', 'codex', 'systemctl']) fakeAgent(home, name);
  fs.symlinkSync('/usr/bin/git', path.join(home, 'bin/git'));
  fs.mkdirSync(path.join(home, 'tmp'));
  return { home, cwd, session, lost };
}

const commandLines = ({ ref }, lost) => [
  'list --all',
  'search marmot',
  'search --json marmot',
  'show --full --ids hermes:odd',
  `show --full ${ref}`,
  `show --outline ${ref}`,
  'log 2026',
  'log 2026 --markdown',
  'secrets',
  'blame --no-open marmot.ts',
  'blame --no-open --commit HEAD',
  'stats',
  'resume --dry-run hermes:odd',
  `resume ${ref}`,
  `fork ${ref} --to codex --no-launch`,
  `put-back ${lost.ref}`,
  ...['json', 'md', 'html'].map((format) => `export ${ref} --format ${format}`),
  `export ${ref} --full --output ../backup.json`,
  'import ../backup.json',
  `rename ${ref} marmot`,
  ...['favorite', 'unfavorite', 'archive', 'unarchive'].map((mark) => `${mark} hermes:odd`),
  'delete hermes:odd --yes',
  're-add',
  're-add hermes:odd',
  'prune --yes',
  'move /gone .',
  'index',
  'repo',
  'memory add note',
  `memory save ${ref} ${uuid(1_000_000)}`,
  'memory edit 1 other',
  'memory list',
  'memory remove 1',
  'context',
  'context --on map --json',
  '__complete bash show hermes:',
  'sync setup ../store',
  'sync',
  'sync key',
  'sync rename laptop',
  'sync status',
  'sync retire --help',
  'sync off',
  'service install',
  'service uninstall',
  'completion bash',
  'demo',
  'mcp --print-config claude',
  'mcp install claude',
  `read ${ref}`,
  'doctor --verify',
  'refresh --rebuild',
  'status',
];

/** The addresses that were connected to, sent to or listened on, without Unix sockets and the kernel's own. */
const addressesIn = (traces) =>
  everythingIn(traces)
    .flatMap((name) => fs.readFileSync(path.join(traces, name), 'utf8').split('\n'))
    .filter((line) => line.includes('sa_family=AF_INET'))
    .map(
      (line) =>
        `${/(\w+)\(/.exec(line)[1]} ${/"([\d.a-f:]+)"/.exec(line)?.[1]}:${/htons\((\d+)/.exec(line)[1]}`,
    );

test('no command or screen reaches past loopback, writes a file that others can read, or obeys session text', async () => {
  const { home, cwd, session, lost } = hostileHome();
  const [traces, given] = [scratchFolder(), new Set(everythingIn(home))];
  const umask = process.umask(0);
  onTestFinished(() => void process.umask(umask));
  outwaitRefreshes();
  const server = serverIn(home, { cwd, env: { SHELL: '/bin/sh' } });
  const options = { cwd, env: cleanEnv(home, { SHELL: '/bin/sh', TMPDIR: path.join(home, 'tmp') }) };
  const lines = [];
  /** Follows every thread and child too. */
  const traced = (line) => [
    '/usr/bin/strace',
    '-f',
    '--seccomp-bpf',
    '-qq',
    '-s0',
    '-e',
    'trace=connect,bind,sendto,sendmsg,sendmmsg',
    '-o',
    path.join(traces, String(lines.push(line))),
    process.execPath,
    BIN,
    ...line.split(' ').filter(Boolean),
  ];
  function run(line, env = {}) {
    const [program, ...args] = traced(line);
    const { status, stdout, stderr } = spawnSync(program, args, {
      cwd,
      env: { ...options.env, ...env },
      encoding: 'utf8',
    });
    expect.soft(status, `${line}: ${stderr}`).toBe(0);
    expect.soft(OBEYED.test(stdout + stderr), line).toBe(false);
  }
  const expectPrivate = () => {
    // SQLite gives a reader's side files the mode of the agent's own database.
    const added = everythingIn(home).filter((name) => !given.has(name) && !name.startsWith('.hermes'));
    const modeOf = (name) => fs.statSync(path.join(home, name), { throwIfNoEntry: false })?.mode ?? 0;
    expect.soft(added.filter((name) => modeOf(name) & 0o077)).toEqual([]);
    return added;
  };

  run('refresh');
  fs.rmSync(path.join(home, lost.file));
  for (const line of commandLines(session, lost)) run(line);
  const elsewhere = writeFiles(scratchFolder(), { 'projects/a/empty.jsonl': '' });
  run('refresh', { CLAUDE_CONFIG_DIR: elsewhere });
  fs.rmSync(elsewhere, { recursive: true });
  run(`forget ${elsewhere}`);

  const printing = openTerminal(traced('context --print'), options);
  expect(await printing.exitCode()).toBe(0);

  const picker = openTerminal(traced(''), { ...options, columns: 120, rows: 40 });
  await picker.waitFor((screen) => screen.includes('▌') && !screen.includes('indexing'));
  picker.type('touch agent:claude\t');
  for (const key of ['f', 'h', 'r', 'd', 'e', 'p', 'm', 'D', '?', '\x0f']) {
    await picker.waitFor('f fork');
    picker.type(key);
    await picker.waitFor((screen) => !screen.includes('f fork'));
    picker.press('escape');
  }
  await picker.waitFor('f fork');
  picker.press('ctrlC');
  await picker.exitCode();

  const [command, ...args] = traced('mcp');
  const mcp = await connectMcp({ command, args, ...options });
  expect(await mcp.call('find_thread', { query: 'marmot' })).toMatchObject({ isError: false });
  expect(await mcp.call('read_thread', { ref: session.ref })).toMatchObject({ isError: false });
  await mcp.client.close();

  const ui = spawn(command, traced('ui --no-open --json').slice(1), options);
  const ended = once(ui, 'exit');
  const { url } = JSON.parse((await once(ui.stdout, 'data'))[0]);
  expect((await fetch(url)).status).toBe(200);
  const client = await server.connect();
  const streams = ['history.overview', 'settings.watch'].map((name) => eventsOf(client, name));
  await (await openChat(client, cwd, { profile: 'scripted' })).say('hello');
  const { tab } = await client.call('tab.open', { worktree: cwd, kind: 'shell' });
  await client.call('terminal.start', { id: tab.id });
  await expect.poll(() => streams.every((events) => events.length > 0)).toBe(true);
  run('tab title mine', { RETHREAD_TAB: tab.id, RETHREAD_TAB_LIBRARY: libraryIn(home) });
  const chat = openTerminal(traced('chat --agent scripted'), options);
  await chat.waitFor('›');
  chat.type('hello\r');
  await chat.waitFor('I am scripted');
  expectPrivate();
  run('stop');
  await Promise.all([ended, chat.exitCode()]);

  expect.soft([printing, picker, chat].filter(({ output }) => OBEYED.test(output()))).toEqual([]);
  const written = expectPrivate();
  expect(everythingIn(home).filter((name) => path.basename(name) === 'owned')).toEqual([]);
  const addresses = addressesIn(traces);
  expect(new Set(addresses)).toEqual(new Set(['bind 127.0.0.1:0', `connect ${new URL(url).host}`]));
  const missed = commandNames(createProgram()).filter(
    (name) => !lines.some((line) => `${line} `.startsWith(`${name} `)),
  );
  expect(missed).toEqual([]);
  report('every command', {
    runs: lines.length,
    connections: addresses.length - 1,
    filesWritten: written.length,
  });
});
