import { expect, test } from 'vitest';
import { splitContext } from '../../src/core/session/attached-context.ts';
import { cliIn } from '../support/cli.ts';
import { git, makeRepository, WITH_GIT } from '../support/repository.ts';
import { scratchHome, writeFiles } from '../support/scratch.ts';
import { claudeCall, claudeResult, claudeStore } from '../support/stores/claude.ts';

const SECRET = `ghp_${'Zq7xK2mW9v'.repeat(4).slice(0, 36)}`;

function projects() {
  const home = scratchHome();
  makeRepository(`${home}/shop`, {
    'cart.py': 'def cart_total(): pass',
    'till.py': 'cart_total()',
    'zebra.py': '',
    'key.txt': `use ${SECRET}`,
  });
  git(`${home}/shop`, 'worktree', 'add', '../fix');
  makeRepository(`${home}/bank`);
  const edit = claudeCall('c', 'Edit', { file_path: `${home}/fix/zebra.py` });
  const session = claudeStore(
    1,
    ['How do we round?', edit, claudeResult('c', 'ok'), `Round half up. ${SECRET}`],
    { cwd: `${home}/fix` },
  );
  const other = claudeStore(2, ['Round the vault', 'No.'], { cwd: `${home}/bank` });
  writeFiles(home, { ...session.files, ...other.files });
  const [shop, fix, bank] = ['shop', 'fix', 'bank'].map((name) => cliIn(home, WITH_GIT, `${home}/${name}`));
  return { shop, fix, bank, session, messageId: shop.json('show', session.ref).messages.at(-1).id };
}

test('notes are shared by worktrees, link back to messages, and are closed to other projects', () => {
  const { shop, fix, bank, session, messageId } = projects();
  const { note } = shop.json('memory', 'add', 'Prices', 'are cents');
  fix.json('memory', 'save', session.ref, messageId);
  fix.json('memory', 'edit', String(note.id), 'Prices are pence');
  expect(bank.run('memory', 'remove', String(note.id))).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('no note'),
  });
  expect(shop.run('memory', 'add', ' ').status).toBe(2);
  expect(shop.json('memory').notes).toMatchObject([
    { text: 'Prices are pence', ref: null },
    { text: expect.stringContaining('Round half up.'), ref: session.ref, messageId },
  ]);
  shop.json('memory', 'remove', String(note.id));
  expect(fix.run('memory', 'list').stdout).toMatch(
    new RegExp(`^ +2 +Round half up.*\\n +rethread show ${session.ref} --at`),
  );
}, 120_000);

test('the map puts first what a recent session edited, in whichever worktree', () => {
  const { shop } = projects();
  expect(shop.json('repo').text).toMatch(/^cart.py\n.*\nzebra.py \(recent\)|^zebra.py \(recent\)\ncart.py/);
  expect(shop.json('index')).toMatchObject({ files: 4, changed: 0, languages: { Python: 3 } });
}, 120_000);

test('the pack carries memory by default, the rest by choice, and exactly what it shows', () => {
  const { shop, fix, bank, session, messageId } = projects();
  const states = ({ items }) => items.map(({ id, isOn }) => [id, isOn]);
  const related = `session:${session.ref}`;
  shop.json('memory', 'add', `Deploy with ${SECRET}`);
  expect(states(shop.json('context', '--about', 'round: is:it "half'))).toEqual([
    ['memory', true],
    ['map', false],
    [related, false],
  ]);

  const pack = shop.json(
    'context',
    '--on',
    'map',
    '--on',
    related,
    '--file',
    'key.txt',
    '--message',
    `${session.ref}#${messageId}`,
  );
  expect(pack.items.map(({ kind }) => kind)).toEqual(['memory', 'map', 'session', 'file', 'message']);
  expect(splitContext({ type: 'text', text: pack.text })).toEqual(
    pack.items.map(({ label, text }) => ({ type: 'context', label, text })),
  );
  expect(pack.tokens).toBe(pack.items.reduce((sum, { tokens }) => sum + tokens, 0));
  expect(pack.text.match(/\[masked\]/g)).toHaveLength(4);
  expect(JSON.stringify(pack)).not.toContain('Zq7');

  const later = fix.json('context', '--off', 'memory');
  expect(states(later)).toEqual([
    ['memory', false],
    ['map', true],
    [related, true],
  ]);
  expect(later.text).not.toContain('Deploy');
  expect(fix.run('context', '--print').stdout).toBe(`${later.text}\n`);
  expect(bank.json('context').text).toBe('');
  expect(shop.run('context', '--on', 'everything').status).toBe(2);
  expect(shop.run('context', '--file', 'none.txt').stderr).toContain('Cannot attach');
}, 120_000);
