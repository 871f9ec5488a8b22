import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { serverFiles } from '../../../src/apps/client/address.ts';
import { findPlaces } from '../../../src/core/base/places.ts';
import { changeSetting } from '../../../src/core/history/change-setting.ts';
import { ChatLog } from '../../../src/core/library/chat-log.ts';
import { cliIn } from '../../support/cli.ts';
import { openHistory, SETTINGS } from '../../support/history.ts';
import { scratchHome, writeFiles } from '../../support/scratch.ts';
import { claudeStore } from '../../support/stores/claude.ts';

const USUAL = '.local/share/rethread';
const session = claudeStore(1, ['hello', 'hi']);

/** A home whose library has the last copy of a renamed session. */
function homeWithLibrary() {
  const home = scratchHome(session.files);
  const cli = cliIn(home);
  cli.json('rename', session.ref, 'Mine');
  fs.rmSync(path.join(home, session.file));
  return {
    home,
    cli,
    pointAt: (storePath?) => writeFiles(home, { [SETTINGS]: { session: { storePath } } }),
    titles: () => cli.json('list').sessions.map(({ title }) => title),
  };
}

test('the library follows storePath there and back, and other files stay', () => {
  const { home, cli, pointAt, titles } = homeWithLibrary();
  writeFiles(home, { 'vault/notes.txt': 'mine' });
  pointAt('~/vault');
  expect(cli.run('list').stderr).toContain('Moved the library');
  expect(cli.run('show', session.ref)).toMatchObject({
    stderr: '',
    stdout: expect.stringContaining('hello'),
  });
  expect(fs.existsSync(path.join(home, USUAL, 'originals'))).toBe(false);
  pointAt();
  expect(titles()).toEqual(['Mine']);
  expect(fs.readdirSync(path.join(home, 'vault')).filter((name) => !name.includes('.lock'))).toEqual([
    'notes.txt',
  ]);
});

test('everything that the library holds moves with it', () => {
  const { home, pointAt, titles } = homeWithLibrary();
  const folders = ['sessions', 'agent-lists', 'drafts', 'terminals', 'backups', 'damaged'];
  const files = [
    ...folders.map((name) => `${name}/a/kept`),
    ...Object.values(serverFiles('')).filter((name) => !name.endsWith('.lock')),
  ];
  writeFiles(path.join(home, USUAL), Object.fromEntries(files.map((file) => [file, 'kept'])));
  pointAt('~/vault');
  expect(titles()).toEqual(['Mine']);
  expect(files.filter((file) => !fs.existsSync(path.join(home, 'vault', file)))).toEqual([]);
  expect(fs.readdirSync(path.join(home, USUAL)).filter((name) => !name.includes('.lock'))).toEqual([
    'location.json',
  ]);
});

test('a chat that no agent records goes on after a move', () => {
  const { home, cli, pointAt } = homeWithLibrary();
  const say = (folder, text) => {
    const log = new ChatLog(path.join(home, folder, 'chats'), 'mine:1');
    if (!log.exists) log.append({ type: 'session', version: 1, cwd: home, time: '2026-03-02T10:00:00.000Z' });
    log.append({
      type: 'prompt',
      message: { id: text, role: 'user', parts: [{ type: 'text', text }] },
      files: [],
    });
    log.append({ type: 'end', outcome: 'done' });
  };
  say(USUAL, 'before');
  cli.json('list');
  pointAt('~/vault');
  expect(cli.run('list').stderr).toMatch(/^rethread: Moved the library.*\n$/);
  say('vault', 'after');
  expect(cli.json('show', 'mine:1')).toMatchObject({
    session: { sourceGone: false },
    messages: [{ id: 'before' }, { id: 'after' }],
  });
});

test.skipIf(!fs.existsSync('/dev/shm'))('it moves to another disk', () => {
  const { cli, pointAt, titles } = homeWithLibrary();
  const disk = fs.mkdtempSync('/dev/shm/rethread-');
  onTestFinished(() => fs.rmSync(disk, { recursive: true }));
  pointAt(disk);
  cli.json('refresh', '--rebuild');
  expect(titles()).toEqual(['Mine']);
  expect(fs.statSync(path.join(disk, 'library.db')).mode & 0o77).toBe(0);
});

test('a move that was interrupted goes on, even if the setting was changed back', () => {
  const { home, titles } = homeWithLibrary();
  const [from, folder] = [path.join(home, USUAL), path.join(home, 'vault')];
  writeFiles(from, { 'location.json': { folder, from } });
  fs.mkdirSync(folder);
  fs.renameSync(path.join(from, 'originals'), path.join(folder, 'originals'));
  expect(titles()).toEqual(['Mine']);
  expect(fs.existsSync(path.join(from, 'originals'))).toBe(true);
});

test('a library in use stays where it is, and that is said', () => {
  const { home, cli, pointAt, titles } = homeWithLibrary();
  openHistory(home).list();
  pointAt('~/vault');
  expect(cli.run('list').stderr).toContain('while another Rethread uses it');
  expect([titles(), fs.existsSync(path.join(home, 'vault'))]).toEqual([['Mine'], false]);
});

test('a library that is already there is not overwritten, and the old one is reported', () => {
  const { home, cli, pointAt, titles } = homeWithLibrary();
  cliIn(scratchHome(), { RETHREAD_HOME: path.join(home, 'vault') }).json('list');
  pointAt('~/vault');
  expect(cli.run('list').stderr).toContain('was left there');
  expect([titles(), cli.json('doctor').leftBehind]).toEqual([[], [path.join(home, USUAL)]]);
  pointAt();
  expect(titles()).toEqual(['Mine']);
});

test.each([
  ['~/file', 'is a file, not a folder'],
  ['~/file/vault', 'is a file, not a folder'],
  ['~/link', 'is a link that leads nowhere'],
  ['~/busy', 'has "incoming" in it'],
  [`~/${USUAL}/originals/inner`, 'is part of the library itself'],
])('%s is refused as a setting, and named if it is set by hand', (storePath, cause) => {
  const { home, cli, pointAt } = homeWithLibrary();
  writeFiles(home, { file: '', 'busy/incoming/mail': 'mine' });
  fs.symlinkSync('nowhere', path.join(home, 'link'));
  expect(() => changeSetting(findPlaces({ HOME: home }), ['session', 'storePath'], storePath)).toThrow(cause);
  expect(fs.existsSync(path.join(home, SETTINGS))).toBe(false);
  pointAt(storePath);
  expect(cli.run('list')).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('Mine'),
    stderr: expect.stringContaining(cause),
  });
  expect(cli.json('doctor')).toMatchObject({
    library: path.join(home, USUAL),
    storePathProblem: expect.stringContaining(cause),
  });
});
