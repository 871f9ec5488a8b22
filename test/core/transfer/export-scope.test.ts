import { expect, test } from 'vitest';
import { cliIn } from '../../support/cli.ts';
import { scratchFolder, scratchHome, writeFiles } from '../../support/scratch.ts';
import { claudeStore, claudeSubagent } from '../../support/stores/claude.ts';
import { cartFix } from '../../support/work.ts';

const thinking = [
  { type: 'thinking', thinking: 'Pondering otters' },
  { type: 'text', text: 'Welcome.' },
];
const store = claudeStore(1, [...cartFix(), 'Thanks', thinking]);
const helper = claudeSubagent(store, 2, ['Count the herons', 'Nine herons.']);
const cli = () => cliIn(scratchHome({ ...store.files, ...helper.files }));

test.each(['md', 'html', 'json'])('%s holds a range, without tools or reasoning if asked', (format) => {
  const { stdout } = cli().run(
    'export',
    store.ref,
    '--format',
    format,
    '--from',
    '6',
    '--to',
    '11',
    '--no-tools',
    '--no-reasoning',
  );
  expect(stdout).toMatch(/Ship it[^]*up for review[^]*Welcome/);
  expect(stdout).not.toMatch(/half to even|git commit|otters|herons/);
  if (format !== 'json') expect(stdout).toMatch(/6 to 11 of 11[^]*tool calls and reasoning/);
});

test('Markdown has the subagents if asked, and else says that it lacks them', () => {
  const { run } = cli();
  expect(run('export', store.ref, '--format', 'md')).toMatchObject({
    stdout: expect.stringContaining('**Left out:** the messages of 1 subagent'),
    stderr: expect.stringContaining('--subagents'),
  });
  expect(run('export', store.ref, '--format', 'md', '--subagents').stdout).toMatch(
    /# Subagent: Count[^]*Nine herons/,
  );
  expect(run('export', store.ref).stdout).toContain('Nine herons');
  expect(run('export', store.ref, '--no-subagents').stdout).not.toContain('Nine herons');
  expect(run('export', store.ref, '--full', '--no-tools').status).toBe(2);
  expect(run('export', store.ref, '--from', '99')).toMatchObject({ status: 1, stdout: '' });
});

test("the home folder becomes ~, this machine's and that of the session's own", () => {
  const home = scratchFolder();
  const { ref, files } = claudeStore(1, [
    'Look',
    `See ${home}/notes, /home/dev/shop/a.ts, /home/devon/b and /srv/home/dev/c.`,
  ]);
  writeFiles(home, files);
  const { stdout } = cliIn(home).run('export', ref, '--format', 'html');
  expect(stdout).toContain('See ~/notes, ~/shop/a.ts, /home/devon/b and /srv/home/dev/c.');
  expect(stdout).toContain('<dd>~/shop</dd>');
});
