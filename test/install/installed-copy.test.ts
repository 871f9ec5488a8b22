import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { version } from '../../package.json';
import { scratchFolder, scratchHome, uuid } from '../support/scratch.ts';

const CHECKOUT = path.resolve(import.meta.dirname, '../..');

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
  'npm pack': (copy) => path.join(copy, run(['npm', 'pack', '--silent'], { cwd: copy }).trim()),
  'a git URL': (copy) => `git+file://${copy}`,
};

test.each(Object.keys(SOURCES))(
  'installed from %s, it keeps a session and serves the app',
  async (source) => {
    const copy = copyOfCheckout();
    const prefix = scratchFolder();
    run(['npm', 'install', '--global', '--prefix', prefix, '--prefer-offline', SOURCES[source](copy)], {
      cwd: prefix,
    });
    fs.rmSync(copy, { recursive: true });

    const prompt = { role: 'user', content: 'Why is the walrus late?' };
    const row = { type: 'user', uuid: uuid(2), parentUuid: null, sessionId: uuid(1), cwd: '/zoo' };
    const home = scratchHome({
      [`.claude/projects/-zoo/${uuid(1)}.jsonl`]: [
        { ...row, timestamp: '2026-01-01T00:00:00Z', message: prompt },
      ],
    });
    const env = { HOME: home, PATH: path.dirname(process.execPath) };
    const rethread = (...args) => run([path.join(prefix, 'bin/rethread'), ...args], { cwd: home, env });

    const oldBundles = [1, 2].map((day) => {
      const folder = path.join(home, `.cache/rethread/program/7-${day}`);
      fs.mkdirSync(folder, { recursive: true });
      fs.utimesSync(folder, day * 86_400, day * 86_400);
      return folder;
    });
    expect(rethread('--version')).toContain(version);
    expect(oldBundles.map((folder) => fs.existsSync(folder))).toEqual([false, true]);
    rethread('refresh');
    fs.rmSync(path.join(home, '.claude/projects/-zoo'), { recursive: true });
    rethread('refresh', '--rebuild');
    expect(JSON.parse(rethread('search', '--json', 'walrus')).sessions).toMatchObject([
      { ref: `claude:${uuid(1)}`, title: prompt.content, sourceGone: true },
    ]);

    try {
      const script = await fetch(new URL('/main.js', JSON.parse(rethread('ui', '--no-open', '--json')).url));
      expect(await script.text()).toContain('Open session history');
    } finally {
      rethread('stop');
    }
  },
);
