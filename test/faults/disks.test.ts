import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { BIN, cleanEnv, cliIn } from '../support/cli.ts';
import { fakeAgent } from '../support/fake-agent.ts';
import { SETTINGS } from '../support/history.ts';
import { scratchFolder, scratchHome, writeFiles } from '../support/scratch.ts';
import { eventsOf, serverIn } from '../support/server.ts';
import { outwaitRefreshes } from './support/apps.ts';
import { filesOf, keptHome, wordsOf, workSession } from './support/sessions.ts';
import { libraryIn, settledState } from './support/state.ts';
import { report, sample, sized } from './support/trial.ts';

const ROOMY = '400m';
const WORDS = wordsOf(4);

/** A disk of its own, in memory. */
function mountAt(folder) {
  fs.mkdirSync(folder, { recursive: true });
  execFileSync('mount', ['-t', 'tmpfs', '-o', `size=${ROOMY},mode=700`, 'tmpfs', folder]);
  onTestFinished(() => void spawnSync('umount', ['--lazy', folder]));
  const change = (options) => void execFileSync('mount', ['-o', `remount,${options}`, folder]);
  return {
    change,
    leaveFree(bytes) {
      const { blocks, bfree, bsize } = fs.statfsSync(folder);
      change(`size=${(blocks - bfree) * bsize + bytes}`);
    },
  };
}

function homeWithLibraryDisk(others = [workSession(2)]) {
  const home = scratchFolder();
  const disk = mountAt(libraryIn(home));
  return { disk, ...keptHome(others, home) };
}

test('copying pauses before the disk fills, says so, and goes on when there is room', async () => {
  const { home, cli, disk } = homeWithLibraryDisk();
  const added = workSession(3);
  const originals = () => fs.readdirSync(path.join(libraryIn(home), 'originals/claude'));
  writeFiles(home, added.files);
  disk.leaveFree(200e6);
  const paused = expect.stringMatching(/copying is paused.*only \d+ MB free/);
  for (const command of ['refresh', 'list'])
    expect(cli.run(command)).toMatchObject({ status: 0, stderr: paused });
  expect(cli.json('search', 'ran3x')).toMatchObject({ sessions: [{ ref: added.ref }], complete: false });
  expect(originals()).toHaveLength(2);
  disk.change(`size=${ROOMY}`);
  expect(cli.json('refresh')).toMatchObject({ problems: [], complete: true });
  expect(originals()).toHaveLength(3);
});

test('a pause is told even when the copying is left to the background', async () => {
  const { home, cli, disk } = homeWithLibraryDisk();
  outwaitRefreshes();
  writeFiles(home, workSession(3, { outputBytes: 1_200_000 }).files);
  disk.leaveFree(200e6);
  expect(cli.run('list')).toMatchObject({ status: 0, stderr: expect.stringContaining('copying is paused') });
  const overviews = eventsOf(await serverIn(home).connect(), 'history.overview');
  await expect.poll(() => JSON.stringify(overviews.at(-1)) ?? '').toContain('copying is paused');
});

test('on a full disk a command says so or succeeds, and nothing is damaged', async () => {
  const backup = path.join(scratchFolder(), 'backup.json');
  const arriving = workSession(4, { outputBytes: 100_000 });
  cliIn(scratchHome(arriving.files)).run('export', '--all', '--full', '--output', backup);
  const [other, added] = [workSession(2), workSession(3, { outputBytes: 100_000 })];
  const commands = [
    ['refresh'],
    ['rename', other.ref, 'Renamed'],
    ['import', backup],
    ['refresh', '--rebuild'],
    ['delete', other.ref, '--yes'],
  ];
  const rooms = [
    0,
    ...sample(
      fc.nat(500).map((pages) => pages * 4096),
      sized(0, 12),
    ),
  ];
  let refusals = 0;
  for (const room of rooms) {
    const { home, cli, disk, only } = homeWithLibraryDisk([other]);
    const before = await settledState(home);
    writeFiles(home, added.files);
    disk.leaveFree(room);
    for (const args of commands) {
      const { status, stderr } = cli.run(...args);
      if (status !== 0)
        expect(stderr, `${args[0]} with ${room} bytes`).toMatch(/^rethread: .*disk.* is full.*\n$/m);
      expect(stderr).not.toMatch(/damaged|\n +at /);
      refusals += Number(status !== 0);
    }
    disk.change(`size=${ROOMY}`);
    cli.json('import', backup);
    const { sessions, found } = await settledState(home, WORDS);
    expect(sessions[only.ref]).toEqual(before.sessions[only.ref]);
    expect(found).toMatchObject({ ran1x: [only.ref], ran3x: [added.ref], ran4x: [arriving.ref] });
  }
  expect(refusals).toBeGreaterThanOrEqual(commands.length);
  report('full disk', { commands: rooms.length * commands.length, refusals });
});

test('an export or a put back onto a full disk leaves no part of a file', () => {
  const home = scratchFolder();
  const disks = ['out', '.claude'].map((name) => mountAt(path.join(home, name)));
  const lost = workSession(2, { cwd: home, outputBytes: 100_000 });
  const { cli } = keptHome([lost, workSession(3)], home);
  fakeAgent(home, 'claude');
  fs.rmSync(path.join(home, lost.file));
  writeFiles(home, { 'out/old.json': 'earlier' });
  for (const disk of disks) disk.leaveFree(8192);
  const full = { status: 1, stderr: expect.stringContaining('disk is full') };
  expect(cli.run('export', lost.ref, '--output', 'out/old.json')).toMatchObject(full);
  expect(cli.run('put-back', lost.ref)).toMatchObject(full);
  expect(fs.readdirSync(path.join(home, 'out'))).toEqual(['old.json']);
  expect(fs.readFileSync(path.join(home, 'out/old.json'), 'utf8')).toBe('earlier');
  expect(fs.readdirSync(path.dirname(path.join(home, lost.file)))).toEqual([]);
  disks[1].change(`size=${ROOMY}`);
  expect(cli.json('put-back', lost.ref)).toBeDefined();
});

/** Root may write anywhere, unless it gives that right up. */
const asOrdinaryUser = (home, ...args) =>
  spawnSync('/usr/bin/setpriv', ['--bounding-set=-all', '--inh-caps=-all', process.execPath, BIN, ...args], {
    env: cleanEnv(home),
    encoding: 'utf8',
  });

test.each([
  ['mount', true],
  ['mount', false],
  ['permissions', true],
  ['permissions', false],
])(
  'a library that is read-only by its %s is read, and stays as it was (with its index: %s)',
  async (way, hasIndex) => {
    const { home, disk, only } = homeWithLibraryDisk();
    const library = libraryIn(home);
    const allow = (mayWrite) =>
      way === 'mount'
        ? disk.change(mayWrite ? 'rw' : 'ro')
        : execFileSync('chmod', ['-R', mayWrite ? 'u+w' : 'u-w', library]);
    for (const name of fs.readdirSync(library))
      if (!hasIndex && name.startsWith('index-')) fs.rmSync(path.join(library, name));
    allow(false);
    for (const args of [['list'], ['search', 'Only'], ['show', only.ref], ['export', '--all', '--full']])
      expect(asOrdinaryUser(home, ...args)).toMatchObject({
        status: 0,
        stdout: expect.stringContaining('Only here'),
        stderr: expect.stringContaining('read-only'),
      });
    for (const args of [['stats'], ['doctor'], ['memory', 'list']])
      expect(asOrdinaryUser(home, ...args).status).toBe(0);
    for (const args of [
      ['refresh'],
      ['rename', only.ref, 'Other'],
      ['delete', only.ref, '-y'],
      ['ui', '--no-open'],
    ]) {
      const { status, stderr } = asOrdinaryUser(home, ...args);
      expect({ status, stderr }).toEqual({
        status: 1,
        stderr: expect.stringMatching(/rethread: .*(?:read-only|permission denied).*\n$/),
      });
      expect(stderr).toContain(library);
    }
    allow(true);
    expect((await settledState(home)).sessions[only.ref].title).toBe('Only here');
  },
);

test('a store that may not be read is named, and its sessions are not taken for deleted', () => {
  const { home } = keptHome([workSession(2)]);
  fs.chmodSync(path.join(home, '.claude/projects'), 0);
  const { stdout, stderr } = asOrdinaryUser(home, 'search', '--json', 'ran2x');
  expect(stderr).toMatch(/permission denied.*\.claude\/projects/);
  expect(JSON.parse(stdout).sessions).toMatchObject([{ sourceGone: false }]);
});

test('a store whose disk vanishes is named, and its sessions stay readable until it is back', async () => {
  const home = scratchHome({ [SETTINGS]: { agents: { work: { base: 'claude', home: '~/usb' } } } });
  const store = workSession(1, { root: 'usb' });
  const cli = cliIn(writeFiles(home, filesOf([store])));
  const before = await settledState(home, WORDS);
  // An empty disk over the folder looks as a mount point does once its disk is gone.
  mountAt(path.join(home, 'usb'));
  expect(cli.run('refresh', '--rebuild').stderr).toMatch(/usb: The folder is missing or empty/);
  expect(cli.json('show', store.ref)).toMatchObject({
    session: { sourceGone: false },
    messages: { length: 6 },
  });
  execFileSync('umount', [path.join(home, 'usb')]);
  expect(await settledState(home, WORDS)).toEqual(before);
});

test('a library whose disk vanishes is not silently begun anew', () => {
  const home = scratchHome({ [SETTINGS]: { session: { storePath: '~/usb/library' } } });
  const { cli, only } = keptHome([workSession(2)], home);
  mountAt(path.join(home, 'usb'));
  expect(cli.run('list')).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/usb\/library.*not there/),
  });
  expect(fs.readdirSync(path.join(home, 'usb'))).toEqual([]);
  execFileSync('umount', [path.join(home, 'usb')]);
  expect(cli.json('show', only.ref).session.title).toBe('Only here');
});
