// The rules for Windows, as far as they can be checked on another system.
import { spawnSync } from 'node:child_process';
import path from 'node:path';
import cmdShim from 'cmd-shim';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { invocationOf } from '../../src/core/base/invocation.ts';
import { isSamePath, isWithin } from '../../src/core/base/paths.ts';
import { nameIn, programFiles } from '../../src/core/base/programs.ts';
import { scratchHome } from '../support/scratch.ts';

const { raw } = String;

test.each([
  [raw`c:\Users\Ann\shop\src`, 'C:/users/ann/Shop/', true],
  [raw`\\?\C:\shop\src`, raw`C:\shop`, true],
  [raw`\\?\UNC\host\share\shop`, raw`\\HOST\share`, true],
  [raw`C:\shop`, 'C:\\', true],
  [raw`C:\shop-old`, raw`C:\shop`, false],
  [raw`D:\shop`, raw`C:\shop`, false],
  [raw`C:\shop`, '/', false],
  ['/home/ann/Shop', '/home/ann/shop', false],
])('%s within %s: %s', (inner, folder, expected) => expect(isWithin(inner, folder)).toBe(expected));

test('Windows paths compare as path.win32 has it', () => {
  const file = fc
    .tuple(
      fc.constantFrom('c:', 'C:', 'D:'),
      fc.array(fc.constantFrom('a', 'A', 'ab', 'a b'), { maxLength: 3 }),
      fc.constantFrom('/', '\\'),
    )
    .map(([drive, names, separator]) => drive + separator + names.join(separator));
  const agrees = fc.property(file, file, (inner, folder) => {
    const way = path.win32.relative(folder, inner);
    expect(isWithin(inner, folder)).toBe(!way.startsWith('..') && !path.win32.isAbsolute(way));
    expect(isSamePath(inner, folder)).toBe(way === '');
  });
  fc.assert(agrees, { seed: 9, numRuns: 2000 });
});

test('a program is looked for by Path and PATHEXT, and never in a relative folder', () => {
  const env = { Path: raw`.;"C:\Program Files\npm";bin;D:\tools`, PATHEXT: '.EXE;.JS;.CMD' };
  expect(programFiles('codex', env, 'win32')).toEqual([
    raw`C:\Program Files\npm\codex.exe`,
    raw`C:\Program Files\npm\codex.cmd`,
    raw`D:\tools\codex.exe`,
    raw`D:\tools\codex.cmd`,
  ]);
  expect(programFiles(raw`E:\codex.BAT`, env, 'win32')).toEqual([raw`E:\codex.BAT`]);
  expect([nameIn(env, 'PATH', 'win32'), nameIn(env, 'PATH', 'darwin')]).toEqual(['Path', 'PATH']);
});

test('what an npm launcher runs is started without a shell, unless it adds something', async () => {
  const home = scratchHome({
    'lib/plain.js': '#!/usr/bin/env node\nconsole.log(JSON.stringify(process.argv.slice(2)))',
    'lib/flagged.js': '#!/usr/bin/env -S node --no-warnings\n',
    'lib/varied.js': '#!/usr/bin/env MODE=1 node\n',
    'lib/native.exe': 'MZ',
  });
  const env = { PATH: path.dirname(process.execPath), SYSTEMROOT: raw`D:\Win` };
  const words = ['two\nlines', '"&calc&"', '%PATH%'];
  async function through(name, args) {
    await cmdShim(path.join(home, 'lib', name), path.join(home, 'bin/agent'));
    return invocationOf(path.join(home, 'bin/agent.cmd'), args, env, 'win32');
  }
  const { file, args } = await through('plain.js', words);
  expect(JSON.parse(spawnSync(file, args, { env: {}, encoding: 'utf8' }).stdout)).toEqual(words);
  expect(await through('native.exe', words)).toMatchObject({
    file: path.join(home, 'lib/native.exe'),
    args: words,
  });
  for (const name of ['flagged.js', 'varied.js'])
    expect((await through(name, [])).file).toBe(raw`D:\Win\System32\cmd.exe`);
});

/** One reading by cmd.exe of a line with no quoted part. Whatever it would act on must stand behind a caret. */
function readByCmd(line) {
  expect(line.replace(/\^./gs, '')).not.toMatch(/["&|<>()%!^\r\n]/);
  return line.replace(/\^(.)/gs, '$1');
}

/** As a C program splits a line of quoted words. */
const argumentsIn = (line) =>
  [...line.matchAll(/"((?:[^"\\]|\\.)*)"/gs)].map(([, word]) =>
    word.replace(/(\\+)("|$)/g, (_, slashes, quote) => slashes.slice(0, slashes.length >> 1) + quote),
  );

test('any other batch file gets its arguments unchanged through two readings, or is refused', () => {
  const word = fc.string({ unit: fc.constantFrom(...'a "\\&|<>()%!^,;='.split('')), maxLength: 8 });
  const start = (args) => invocationOf(raw`C:\a&b\agent.cmd`, args, {}, 'win32');
  const arrives = fc.property(fc.array(word, { minLength: 1, maxLength: 3 }), (words) => {
    fc.pre(!words.some((one) => /\\\\("|$)/.test(one)));
    const { args, windowsVerbatimArguments } = start(words);
    const [, program, rest] = /^(\S+) (.*)$/s.exec(readByCmd(args[4].slice(1, -1)));
    expect([program, windowsVerbatimArguments]).toEqual([raw`C:\a&b\agent.cmd`, true]);
    expect(argumentsIn(readByCmd(rest))).toEqual(words);
  });
  fc.assert(arrives, { seed: 9, numRuns: 2000 });
  for (const word of ['a\ncalc', 'a\\\\', raw`a\\" --yolo`])
    expect(() => start([word])).toThrow('is a batch file');
});
