import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { BIN, cleanEnv } from '../support/cli.ts';
import { jsonLines, scratchHome, writeFiles } from '../support/scratch.ts';
import { claudeCall, claudeResult, claudeStore } from '../support/stores/claude.ts';
import { codexStore } from '../support/stores/codex.ts';
import { hermesStore } from '../support/stores/hermes.ts';
import { workSession } from './support/sessions.ts';
import { sized } from './support/trial.ts';

const MB = 2 ** 20;
const BYSTANDER = workSession(9);
const TALK = [
  'Feed the marmot',
  claudeCall('c', 'Bash', 'INPUT'),
  claudeResult('c', 'OUTPUT'),
  'Fed the stoat too.',
];
const STORE = claudeStore(1, TALK);

/** A home, and a command line that the system refuses more memory than the cap. */
function capped(files = {}, memoryCap = 1024 * MB) {
  const home = scratchHome({ ...BYSTANDER.files, ...files });
  const run = (...args) =>
    spawnSync('/usr/bin/prlimit', [`--data=${memoryCap}`, process.execPath, BIN, ...args], {
      env: cleanEnv(home),
      cwd: home,
      encoding: 'utf8',
      maxBuffer: 200 * MB,
    });
  const finds = (word) => JSON.parse(run('search', '--json', word).stdout).sessions.map(({ ref }) => ref);
  /** Gives what the refresh said. */
  function refresh() {
    const { status, stderr } = run('refresh');
    expect(status, stderr.slice(0, 500)).toBe(0);
    expect(stderr).not.toContain('Not copied');
    expect(finds('ran9x')).toEqual([BYSTANDER.ref]);
    return stderr;
  }
  return { home, run, finds, refresh };
}

const withValue = (name, json) => ({ [STORE.file]: jsonLines(STORE.rows).replace(`"${name}"`, () => json) });

test('a line of 25 MB is ordinary', () => {
  const output = `${'a "line", of [output]\n'.repeat(MB)}needle`;
  const { run, finds, refresh } = capped(withValue('OUTPUT', JSON.stringify(output)));
  expect(refresh()).toMatch(/^2 sessions/);
  expect(finds('needle')).toEqual([STORE.ref]);
  expect(run('show', '--json', STORE.ref).stdout.includes(JSON.stringify(output))).toBe(true);
});

test('a line past the limit is named and kept, and the rest of its session is there', () => {
  const { home, run, finds, refresh } = capped({ [STORE.file]: STORE.rows.slice(0, 2) });
  const file = path.join(home, STORE.file);
  fs.truncateSync(file, sized(65, 1200) * MB);
  fs.appendFileSync(file, `\n${jsonLines(STORE.rows.slice(2))}`);
  expect(refresh()).toContain(`${file}: A record of over 64 MB is kept`);
  fs.rmSync(file);
  expect([finds('marmot'), finds('stoat')]).toEqual([[STORE.ref], [STORE.ref]]);
  expect(run('show', STORE.ref).stderr).toContain('1 record of this session could not be read');
});

test.each([
  ['millions of values', () => `[${'{},'.repeat(sized(5, 20) * MB)}0]`],
  ...sized([], [['millions of levels', () => '['.repeat(30 * MB) + ']'.repeat(30 * MB)]]),
])('a line of %s is skipped, and that is said', (_name, json) => {
  const { run, finds, refresh } = capped(withValue('INPUT', json()));
  refresh();
  expect([finds('marmot'), finds('stoat')]).toEqual([[STORE.ref], [STORE.ref]]);
  expect(run('doctor').stdout).toContain(`${STORE.ref}: 1 record in`);
});

test('tool input nested past the limit is replaced by a note', () => {
  const { run, refresh } = capped(withValue('INPUT', '['.repeat(100_000) + ']'.repeat(100_000)));
  refresh();
  for (const command of ['show', 'export'])
    expect(run(command, STORE.ref, '--full').stdout).toMatch(/nested more than 64 levels[^]*stoat/);
});

test.runIf(sized(false, true))('a row past the limit costs only itself', () => {
  const store = hermesStore(1, ['Feed the marmot', 'x'.repeat(65 * MB), 'And the stoat']);
  // A database's session is read whole, and passes through several copies.
  const { finds, refresh } = capped(store.files, 2048 * MB);
  expect(refresh()).toContain('state.db: A record of over 64 MB');
  expect(finds('marmot stoat')).toEqual([`hermes:${store.id}`]);
});

test('a document, a side file or a packed log past its limit is named, and a pipe hangs nothing', () => {
  const [packed, named] = [1, 2].map((n) => codexStore(n, [`Feed the marmot${n}`, 'Fed.']));
  // A frame of 16,000 blocks, each 128 KB of one byte.
  const blocks = Array.from({ length: 16_000 }, (_, at) => [at === 15_999 ? 3 : 2, 0, 0x10, 0x20]);
  const bomb = Buffer.from([0x28, 0xb5, 0x2f, 0xfd, 0, 0x38, ...blocks.flat()]);
  const sizes = {
    '.gemini/tmp/shop/chats/session-2026-03-02T10-00-abcdefab.json': 65 * MB,
    '.codex/session_index.jsonl': 2048 * MB,
  };
  const { home, finds, refresh } = capped({ ...named.files, [`${packed.file}.zst`]: bomb });
  for (const [file, size] of Object.entries(sizes))
    fs.truncateSync(path.join(writeFiles(home, { [file]: '{' }), file), size);
  execFileSync('mkfifo', [path.join(home, '.gemini/tmp/shop/.project_root')]);
  const said = refresh();
  expect(said).toMatch(/\.zst: Left unread: it unpacks to over 512 MB/);
  expect(said).toMatch(/session_index\.jsonl is left unread, being over 256 MB/);
  expect(said).toMatch(/abcdefab\.json: A record of over 64 MB/);
  expect(finds('marmot2')).toEqual([named.ref]);
});

const EXPORT_START = '{"format":"rethread-export","version":1,"sessions":[';
const messageOf = (text) => JSON.stringify({ id: 'm', role: 'user', parts: [{ type: 'text', text }] });

test.each([
  ['nested more than 256 deep', () => '['.repeat(10 * MB)],
  ['too large', () => `{"session":[${'0,'.repeat(3 * MB)}`],
  ...sized(
    [],
    [
      ['too large', () => `"${'x'.repeat(200 * MB)}`],
      ['larger than 64 MB', () => `{"messages":[${messageOf('x'.repeat(65 * MB))}]}]}`],
    ],
  ),
])('an import with a part that is %s is refused', (fault, content) => {
  const { run, refresh } = capped({ 'big.json': EXPORT_START + content() });
  expect(run('import', 'big.json')).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(`${fault}.*Nothing was imported`),
  });
  expect(refresh()).toMatch(/^1 session;/);
});
