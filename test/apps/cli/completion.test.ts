import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { slotOf } from '../../../src/apps/cli/completion/candidates.ts';
import { createProgram } from '../../../src/apps/cli/program.ts';
import { findProgram } from '../../../src/core/base/programs.ts';
import { BIN, cleanEnv, cliIn } from '../../support/cli.ts';
import { SETTINGS } from '../../support/history.ts';
import { scratchHome, uuid } from '../../support/scratch.ts';
import { claudeStore } from '../../support/stores/claude.ts';
import { codexStore } from '../../support/stores/codex.ts';
import { openTerminal } from '../../support/terminal.ts';

const TITLE = 'a: $(touch ran) `touch ran` %F{red} \\n; *';
const known = (...words) => slotOf(createProgram(), words).known.map(({ value }) => value);

function homeWith(stores) {
  const home = scratchHome({
    ...Object.assign({}, ...stores.map(({ files }) => files)),
    [SETTINGS]: { agents: { 'work-claude': { base: 'claude' } } },
    'work/backup.json': '',
    'work/backlog/readme': '',
  });
  const { run } = cliIn(home);
  expect(run('refresh').status).toBe(0);
  const offered = (...words) =>
    run('__complete', 'fish', ...words)
      .stdout.trim()
      .split('\n')
      .slice(1)
      .map((line) => line.split('\t')[0]);
  return { home, run, offered };
}

test('every command and option of the help is offered, and no hidden one', () => {
  const check = (command, words) => {
    const help = command.helpInformation();
    const [options, commands = ''] = help.split('Options:')[1].split('Commands:');
    expect(known(...words, '-')).toEqual(options.match(/(?<=^ {2}(?:-\w, )?)--[\w-]+/gm));
    const names = commands.match(/(?<=^ {2})[\w-]+/gm) ?? [];
    if (names.length > 0) expect(known(...words, '')).toEqual(names);
    for (const one of command.commands) if (names.includes(one.name())) check(one, [...words, one.name()]);
  };
  check(createProgram(), []);
  expect(known('')).toContain('stats');
});

test.each([
  [['fork', '--to', ''], 'agent'],
  [['fork', '--to', 'codex', '--dry-run', ''], 'ref'],
  [['fork', '--cwd=sr'], 'folder'],
  [['export', '-o', ''], 'file'],
  [['rename', 'claude:1', ''], 'title'],
  [['delete', 'claude:1', 'claude:2', ''], 'ref'],
  [['resume', 'claude:1', '--', '--to', ''], 'agent arguments'],
  [['memory', 'save', ''], 'ref'],
  [['help', 'show', ''], undefined],
  [['unknown', 'show', ''], undefined],
])('%j takes %s', (words, placeholder) =>
  expect(slotOf(createProgram(), words).placeholder).toBe(placeholder),
);

test('sessions are offered latest first, by ref or id, and only those that the command takes', () => {
  const [old, recent, odd] = [
    claudeStore(1, ['old']),
    claudeStore(2, ['new'], { start: '2026-04-01' }),
    codexStore(3, ['odd']),
  ];
  odd.files[odd.file][0].payload.id = 'x$(touch ran)';
  const { run, offered } = homeWith([old, recent, odd]);
  expect(run('list').stdout).toContain('codex:x$(');
  expect(offered('show', '')).toEqual([recent.ref, old.ref]);
  expect(offered('show', '0000')).toEqual([recent.id, old.id]);
  run('favorite', old.ref);
  run('delete', recent.ref, '--yes');
  expect([offered('unfavorite', ''), offered('unarchive', ''), offered('re-add', '')]).toEqual([
    [old.ref],
    [],
    [recent.ref],
  ]);
  expect(offered('search', 'agent:co')).toEqual(['agent:codex', 'agent:copilot']);
  expect(offered('show', '--help')).toEqual(['--help']);
});

test('a long list is cut without making its common start longer', () => {
  const many = Array.from({ length: 50 }, (_, at) => claudeStore(at + 1, ['hello'], { start: '2030-01-01' }));
  const found = homeWith([...many, codexStore(99, ['older'])]).offered('show', '');
  expect(found).toHaveLength(42);
  expect(found).toContain(`codex:${uuid(99)}`);
});

const SHELLS = {
  bash: { args: ['--norc'], setup: `PS1='> '; eval "$(rethread completion bash)"`, list: '\t\t\t' },
  zsh: {
    args: ['-f'],
    setup: `PS1='> '; autoload compinit; compinit -uD; eval "$(rethread completion zsh)"`,
    list: '\t\t',
  },
  fish: {
    args: ['--no-config'],
    setup: `function fish_prompt; echo '> '; end; set fish_autosuggestion_enabled 0; rethread completion fish | source`,
    list: '\t\t',
  },
};

describe.each(Object.entries(SHELLS))('%s', (name, { args, setup, list }) => {
  const shell = findProgram(name, process.env);

  test.skipIf(!shell)(
    'completes commands, options, agents, paths and sessions, whose titles stay text',
    async () => {
      const { home } = homeWith([
        claudeStore(1, [`${TITLE}\x1b[2J`]),
        claudeStore(2, ['second']),
        codexStore(3, ['third']),
      ]);
      const bin = path.join(home, 'bin');
      fs.mkdirSync(bin);
      fs.symlinkSync(BIN, path.join(bin, 'rethread'));
      fs.symlinkSync(process.execPath, path.join(bin, 'node'));
      const cwd = path.join(home, 'work');
      const env = cleanEnv(home, { PATH: `${bin}:/usr/bin:/bin` });
      const terminal = openTerminal([shell, ...args], { env, cwd, columns: 200, rows: 60 });
      terminal.type(`${setup}; echo set''up\r`);
      await terminal.waitFor(/^setup\n>/m);
      const type = async (keys) => {
        terminal.type('\x05\x15\x0c');
        await terminal.waitFor((screen) => screen.trim() === '>');
        terminal.type(`rethread ${keys}`);
      };

      for (const [keys, line] of [
        ['resu\t--dr\t', 'resume --dry-run'],
        ['fork --to wor\t', 'fork --to work-claude'],
        ['fork --to=gem\t', 'fork --to=gemini'],
        ['export --format h\t', 'export --format html'],
        ['import backu\t', 'import backup.json'],
        ['export --output=backu\t', 'export --output=backup.json'],
        ['resume --cwd back\t', 'resume --cwd backlog/'],
        ['show cod\t', `show codex:${uuid(3)}`],
        ['show --at "a b" codex:00\t', `show --at "a b" codex:${uuid(3)}`],
      ]) {
        await type(keys);
        await terminal.waitFor((screen) => screen.split('\n')[0] === `> rethread ${line}`, 20_000);
      }

      await type(`show claude:${list}`);
      await terminal.waitFor((screen) => screen.includes(TITLE) && screen.includes('second'), 20_000);
      expect(fs.readdirSync(cwd)).toEqual(['backlog', 'backup.json']);
    },
    180_000,
  );
});

test('bash gets no title when it types each candidate in turn', () => {
  const { run } = homeWith([claudeStore(1, [TITLE]), claudeStore(2, ['second'])]);
  const MENU = '37';
  expect(run('__complete', 'bash', 'rethread show claude:', '', MENU).stdout).toBe(
    `words\n${uuid(1)}\n${uuid(2)}\n`,
  );
});
