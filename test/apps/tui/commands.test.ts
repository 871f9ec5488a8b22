import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { lacks, pickerHome, selects } from '../../support/picker.ts';
import { git, makeRepository, WITH_GIT } from '../../support/repository.ts';
import { KEYS } from '../../support/terminal.ts';

const three = (session, { blog }) => [
  session(1, ['Mend the cart', 'Mended.']),
  session(2, ['Draft a post', 'Drafted.'], { cwd: blog }),
  session(3, ['Tidy the tests', 'Tidied.', 'Now the docs', 'Documented.']),
];

async function inList() {
  const home = pickerHome(three);
  const picker = await home.opened();
  picker.press('tab');
  const titles = () => {
    home.cli.json('refresh');
    return home.cli.json('list').sessions.map(({ title }) => title);
  };
  return { ...home, picker, titles };
}

test.each([
  ['d', 'n', 'y'],
  [KEYS.delete, KEYS.escape, KEYS.enter],
  [KEYS.backspace, 'n', KEYS.enter],
])('%j asks before deleting, %j cancels and %j confirms', async (ask, cancel, confirm) => {
  const { picker, titles } = await inList();
  picker.type(ask);
  await picker.waitFor(/Delete from Rethread\?[^]*The agent's own copy stays/);
  picker.type(cancel);
  await picker.waitFor(lacks('Delete from Rethread?'));
  expect(titles()).toHaveLength(3);
  picker.type(ask + confirm);
  expect(await picker.waitFor('Deleted: Tidy the tests')).toSatisfy(selects('Draft a post'));
  expect(titles()).toEqual(['Draft a post', 'Mend the cart']);
});

test('deleting all spares favorites, and Enter alone cancels it', async () => {
  const { picker, titles } = await inList();
  picker.type('sD');
  await picker.waitFor('Delete 2 sessions from Rethread?');
  picker.press('enter');
  await picker.waitFor(lacks('Delete 2 sessions'));
  expect(titles()).toHaveLength(3);
  picker.type('D2');
  await picker.waitFor('Deleted 2 sessions.');
  expect(titles()).toEqual(['Tidy the tests']);
});

test('deleting all asks a second time for what exists nowhere else', async () => {
  const { home, stores, opened, cli } = pickerHome((session) => [
    session(1, ['Last copy', 'ok']),
    session(2, ['Passing', 'ok']),
  ]);
  fs.rmSync(path.join(home, stores[0].file));
  const picker = await opened();
  picker.press('tab');
  picker.type('D');
  await picker.waitFor(/2026-03-01 {2}Last copy[^]*Exists nowhere else: the session[^]*The agent's file/);
  picker.type('2');
  await picker.waitFor('Keep these, and delete the other 1');
  picker.type('2');
  await picker.waitFor('Deleted 1 session.');
  expect(cli.json('list').sessions).toMatchObject([{ title: 'Last copy' }]);
});

test('favorites are listed apart from recent sessions, and search covers both', async () => {
  const { picker } = await inList();
  picker.type('Gs');
  await picker.waitFor(
    /Favorites\n▌ claude +★ Mend the cart.*\n +Recent\n.*Tidy the tests.*\n.*Draft a post/,
  );
  picker.type('/the');
  const screen = await picker.waitFor('2 found');
  expect(screen).toContain('★ Mend the cart');
  expect(screen).toContain('Tidy the tests');
});

test('it renames, archives and unarchives', async () => {
  const { picker, titles } = await inList();
  picker.type(`r\x17suite${KEYS.enter}`);
  await picker.waitFor(selects('Tidy the suite'));
  picker.type('a');
  await picker.waitFor('Archived.');
  expect(titles()).toEqual(['Draft a post', 'Mend the cart']);
  picker.type(`/is:archived${KEYS.tab}a`);
  await picker.waitFor('No longer archived.');
  expect(titles()[0]).toBe('Tidy the suite');
});

test('it copies the resume command through the terminal', async () => {
  const { picker, shop, stores } = await inList();
  picker.type('c');
  await picker.waitFor('Copied:');
  const [, encoded] = /\x1b\]52;c;(.*?)\x07/.exec(picker.output());
  expect(Buffer.from(encoded, 'base64').toString()).toBe(`cd ${shop} && claude --resume ${stores[2].id}`);
});

test('it exports, asks before replacing a file, and outlives a failure', async () => {
  const { picker, shop } = await inList();
  const file = path.join(shop, 'notes.md');
  fs.writeFileSync(file, 'mine');
  picker.type(`e1\x15notes.md${KEYS.enter}`);
  await picker.waitFor('Replace this file?');
  expect(fs.readFileSync(file, 'utf8')).toBe('mine');
  picker.type('y');
  await picker.waitFor('Exported to ~/shop/notes.md');
  expect(fs.readFileSync(file, 'utf8')).toContain('Documented.');
  picker.type(`e1\x15missing/notes.md${KEYS.enter}`);
  await picker.waitFor('There is no folder');
  picker.type(' j');
  await picker.waitFor(selects('Draft a post'));
});

test('a fork shows its plan before anything is written, and leaves out the later turns', async () => {
  const { picker, cli, stores, titles } = await inList();
  picker.type('f');
  await picker.waitFor('Before  Now the docs');
  picker.type('2');
  await picker.waitFor(/Fork from here\?.*\n│ copied:/);
  expect(titles()).toHaveLength(3);
  picker.type('y');
  await picker.waitFor('agent claude in shop');
  const fork = cli.json('list').sessions.find(({ parent }) => parent === stores[2].ref);
  expect(cli.json('show', fork.ref).messages.map(({ parts }) => parts[0].text)).toEqual([
    'Tidy the tests',
    'Tidied.',
  ]);
});

test('a handoff offers the other installed agents, and starts the chosen one', async () => {
  const { picker } = await inList();
  picker.type('jh');
  await picker.waitFor(/Hand off to.*\n│ ▌1 Codex +│\n╰/);
  picker.press('enter');
  await picker.waitFor(/Hand off\?.*\n│ copied:/);
  picker.press('enter');
  await picker.waitFor('agent codex in blog with resume');
});

test('picked messages are previewed with an estimate, and attached to a new session', async () => {
  const { picker, cli, stores } = await inList();
  picker.type('m');
  await picker.waitFor(/Last 2 +2 messages, about \d+ tokens/);
  picker.type('5');
  await picker.waitFor('[ ] You: Now the docs');
  picker.type('4');
  await picker.waitFor('[x] You: Now the docs');
  picker.type('1');
  await picker.waitFor(/For a new session of.*\n│ ▌1 Claude Code/);
  picker.type('1');
  await picker.waitFor(/attached: [^]*1 of 4 earlier messages, about \d+ tokens.*\n│ +You: Now the docs/);
  picker.type('y');
  await picker.waitFor('agent claude in shop');
  const made = cli.json('list').sessions.find(({ parent }) => parent === stores[2].ref);
  expect(cli.json('show', made.ref).messages[0].parts).toMatchObject([
    { type: 'context', text: expect.stringMatching(/included\.\n\n## User\n\nNow the docs$/) },
  ]);
});

test('a missing folder is asked about, and cancelling leads back to the list', async () => {
  const { picker, blog } = await inList();
  fs.rmdirSync(blog);
  picker.type(`j${KEYS.enter}`);
  await picker.waitFor('is missing');
  picker.press('escape');
  expect(await picker.waitFor(lacks('is missing'))).toSatisfy(selects('Draft a post'));
  picker.type(`${KEYS.enter}${KEYS.up}${KEYS.enter}~/shop${KEYS.enter}`);
  await picker.waitFor('agent claude in shop with --resume');
});

test('a removed worktree is made again on request', async () => {
  const { home, shop, add, session, opened } = pickerHome(() => []);
  git(makeRepository(shop), 'worktree', 'add', '../fix', '-b', 'fix/cart');
  add([session(1, ['Mend the cart', 'Mended.'], { cwd: `${home}/fix` })]);
  git(shop, 'worktree', 'remove', '../fix');
  const picker = await opened({ env: { PATH: `${home}/bin:${WITH_GIT.PATH}` } });
  picker.press('enter');
  await picker.waitFor(
    /1 Work in \S+shop \(the main worktree\)[^]*2 Make the worktree again, from its branch fix\/cart/,
  );
  picker.type('2');
  await picker.waitFor('agent claude in fix with');
});

test('a session that its agent deleted is put back only when the user agrees', async () => {
  const { home, stores, opened, cli } = pickerHome(three);
  const file = path.join(home, stores[2].file);
  fs.rmSync(file);
  cli.json('refresh');
  const picker = await opened();
  expect(picker.screen()).toSatisfy(selects('[gone from agent]'));
  picker.press('enter');
  await picker.waitFor(/▌1 Put/);
  expect(fs.existsSync(file)).toBe(false);
  picker.press('enter');
  await picker.waitFor(`--resume ${stores[2].id}`);
  expect(fs.existsSync(file)).toBe(true);
});
