import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { copyOfBundles } from '../../support/bundles.ts';
import { BIN, cleanEnv } from '../../support/cli.ts';
import { scratchFolder, scratchHome } from '../../support/scratch.ts';

function freshCopy() {
  const [folder, env] = [copyOfBundles(), cleanEnv(scratchHome())];
  return {
    run: (...args) =>
      spawnSync(process.execPath, [path.join(folder, 'cli.cjs'), ...args], { env, encoding: 'utf8' }),
    caches: () =>
      fs.readdirSync(folder).flatMap((name) => (name.endsWith('.cache') ? [path.join(folder, name)] : [])),
  };
}

test('compiled code is kept only from a real run, and made anew when it is damaged', () => {
  const { run, caches } = freshCopy();
  expect([run('lsit').status, run('list', '--help').status]).toEqual([2, 0]);
  expect(caches()).toEqual([]);
  const { stdout } = run('list', '--json');
  expect(JSON.parse(stdout).sessions).toEqual([]);
  const [cache] = caches();
  fs.truncateSync(cache, 100);
  expect(run('list', '--json').stdout).toBe(stdout);
  const { size, mtimeMs } = fs.statSync(cache);
  expect(size).toBeGreaterThan(100);
  expect(run('list', '--json').stdout).toBe(stdout);
  expect(fs.statSync(cache).mtimeMs).toBe(mtimeMs);
});

test.each([
  ['has a hole', (file) => fs.writeFileSync(file, fs.readFileSync(file).fill(0, 40_000, 56_000))],
  ['is all zeros', (file) => fs.writeFileSync(file, fs.readFileSync(file).fill(0))],
  ['is empty', (file) => fs.truncateSync(file)],
  [
    'cannot be read',
    (file) => {
      fs.rmSync(file);
      fs.symlinkSync(path.dirname(file), file);
    },
  ],
])('a command runs when its compiled code %s, and saves that anew', (_, damage) => {
  const { run, caches } = freshCopy();
  const { stdout } = run('list', '--json');
  const [cache] = caches();
  damage(cache);
  const { ino } = fs.lstatSync(cache);
  expect(run('list', '--json')).toMatchObject({ status: 0, stdout });
  expect(fs.lstatSync(cache).ino).not.toBe(ino);
});

test.each(['list', 'search', 'show', 'refresh'])('%s has the same help in its own bundle', (command) => {
  const { run } = freshCopy();
  const { stdout } = run(command, '--help');
  expect(stdout).toContain(`Usage: rethread ${command}`);
  expect(run('help', command).stdout).toBe(stdout);
});

test.each(['list', 'search'])('%s loads no library, and nothing that starts programs', (command) => {
  const [folder, env] = [scratchFolder(), cleanEnv(scratchHome())];
  const spy = path.join(folder, 'spy.cjs');
  const loaded = '[...process.moduleLoadList, ...Object.keys(require.cache)]';
  fs.writeFileSync(spy, `process.on('exit', () => console.error(${loaded}.join('\\n')))`);
  const { status, stderr } = spawnSync(process.execPath, ['-r', spy, BIN, command, '--json', 'agent:codex'], {
    env,
    encoding: 'utf8',
  });
  const lines = stderr.split('\n');
  expect([status, lines.includes('NativeModule zlib')]).toEqual([0, true]);
  expect(lines.filter((line) => /child_process|node_modules.*js$/.test(line))).toEqual([]);
});
