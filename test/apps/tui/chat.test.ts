import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { allowedIn, askingToRun, chatHome, followChat, raw, scripted } from '../../support/chat.ts';
import { BIN, cleanEnv, cliIn } from '../../support/cli.ts';
import { cellAt, lacks, selects } from '../../support/picker.ts';
import { serverIn } from '../../support/server.ts';
import { openTerminal } from '../../support/terminal.ts';

const SLOW = { timeout: 240_000 };
const PATIENCE = { timeout: 60_000 };
const IDLE = '/ commands';

function chatsIn(settings = {}, files = {}) {
  const { home, cwd } = chatHome(settings, files);
  const server = serverIn(home, { cwd });
  const env = cleanEnv(home, { PATH: '/usr/bin:/bin' });
  const start = (...args) =>
    openTerminal([process.execPath, BIN, 'chat', ...args], { env, cwd, rows: 30, columns: 100 });
  async function open(...args) {
    const terminal = start(...args);
    await terminal.waitFor('›');
    const enter = (text) => terminal.type(`${text}\r`);
    const say = async (text, reply) => {
      enter(text);
      await terminal.waitFor(reply);
      return terminal.waitFor(IDLE);
    };
    return { ...terminal, enter, say };
  }
  const tabs = async () => (await (await server.connect()).call('server.status')).tabs;
  return { cwd, server, start, open, tabs, cli: cliIn(home, {}, cwd) };
}

test('a chat streams Markdown, shows tools, asks, and stops', SLOW, async () => {
  const { cwd, open } = chatsIn();
  const chat = await open('--agent', 'scripted');
  await chat.say('hello', 'I am scripted: there is no model here. Try write,');
  expect(cellAt(chat, 'scripted: there').isBold()).toBeTruthy();

  const note = path.join(cwd, 'scripted-note.md');
  chat.enter('write');
  expect(await chat.waitFor('asks permission')).toMatch(/▸ List[^]*\+# Note[^]*1 Allow/);
  // Words that were meant for the draft allow nothing, and neither does their Enter.
  chat.enter('next');
  await chat.waitFor('The agent has not finished');
  chat.press('tab');
  await chat.waitFor('asks permission');
  chat.type('2');
  await chat.waitFor((screen) => screen.includes('I left the folder as it was.') && screen.includes(IDLE));
  expect(fs.existsSync(note)).toBe(false);

  chat.press('ctrlU');
  chat.enter('write');
  await chat.waitFor('asks permission');
  await chat.say('', 'I wrote scripted-note.md.');
  expect(fs.existsSync(note)).toBe(true);

  chat.enter('ask');
  await chat.waitFor('PostgreSQL');
  chat.type('2');
  await chat.waitFor('Anything else');
  await chat.say('soon', 'You answered: PostgreSQL, soon.');

  chat.enter('slow');
  await chat.waitFor('Count 3.');
  chat.press('escape');
  await chat.waitFor('Stopped.');
  await chat.waitFor(IDLE);
  chat.press('ctrlD');
  expect(await chat.exitCode()).toBe(0);
  expect(chat.screen()).toContain('Carry on with "rethread chat scripted:');
  expect(chat.display.buffer.active.type).toBe('normal');
});

test.each(['11', '\r\r'])('the keys %j allow one request, and not the next', SLOW, async (keys) => {
  const { cwd, open } = chatsIn({ agents: { scripted: raw() } });
  const chat = await open('--agent', 'scripted');
  chat.enter(askingToRun('ls -la', 'rm -rf build'));
  await chat.waitFor('1 Allow');
  chat.type(keys);
  await chat.waitFor(/asks permission[^]*rm -rf build/);
  chat.press('escape');
  await chat.waitFor(IDLE);
  expect(allowedIn(cwd)).toBe(1);
});

test('another window picks up a run, and the terminal takes it back', SLOW, async () => {
  const { open, server, tabs } = chatsIn();
  const first = await open('--agent', 'scripted');
  first.enter('write');
  await first.waitFor('asks permission');
  const [{ id, ref }] = await tabs();
  const window = await followChat(await server.connect(), id);
  await window.call('answer', { request: window.view.requests[0].id, answer: 'reject' });
  await first.waitFor((screen) => screen.includes('I left the folder') && screen.includes(IDLE));
  await first.say('//new', 'You said “/new”');

  first.enter('slow');
  await first.waitFor('Count 2.');
  first.press('ctrlD');
  await first.exitCode();
  expect(first.screen()).toContain('The run goes on.');
  const second = await open(ref);
  await second.waitFor('Working...');
  second.press('ctrlC');
  await window.until({ state: 'idle' });
  await second.waitFor(IDLE);
  await second.say('recall', 'I remember “write”');
  expect(second.screen()).toContain('Tool servers: rethread');
});

test(
  'commands complete and make no session, and a message carries the pack that is shown',
  SLOW,
  async () => {
    const { open, cli, tabs, server } = chatsIn({}, { 'project/cart.ts': 'export function totalOf() {}\n' });
    const blank = await open('--agent', 'scripted');
    blank.type('/');
    expect(await blank.waitFor('/context')).toMatch(
      /\/new[^]*\/sessions[^]*\/resume[^]*\/threads[^]*\/index[^]*\/repo[^]*\/memory/,
    );
    blank.type('ind\t');
    await blank.say('', '2 files, 1 symbol');
    await blank.say('/help', 'Bring back what you entered before');
    await blank.say('/repo', '1: function totalOf()');
    await blank.say('/memory add Prices are in cents', 'Added note 1.');
    await blank.say('/memory edit 1 Prices are in pence', 'Changed note 1.');
    await blank.say('/memory', '1  Prices are in pence');
    await blank.say('/resume', 'This folder has no sessions.');
    await blank.say('/memory remove 9', 'has no note 9');
    process.kill(blank.pid, 'SIGHUP');
    await expect.poll(tabs, PATIENCE).toEqual([]);
    expect(cli.json('list').sessions).toEqual([]);

    const chat = await open('--agent', 'scripted');
    await chat.say('/attach readme.md', 'Attached: readme.md');
    chat.enter('/context');
    expect(await chat.waitFor('[ ] Repository map')).toMatch(
      /\[x\] Project memory +about \d+ tokens[^]*\[x\] readme.md +about \d+ tokens/,
    );
    chat.type('2');
    await chat.waitFor('[x] Repository map');
    chat.type('4');
    const shown = await chat.waitFor('first version');
    await chat.say('one', 'You said “one”, and sent Project memory, Repository map, readme.md.');
    const window = await followChat(await server.connect(), (await tabs())[0].id);
    const carried = window.live[0].parts.filter(({ type }) => type === 'context');
    for (const { text } of carried) expect(shown).toContain(text.trimEnd());
    // No pause between the switch and the message.
    await chat.say('/context off memory\rtwo', 'You said “two”, and sent Repository map.');

    chat.enter('/memory save');
    await chat.waitFor('Save as a note');
    await chat.say('', 'Saved note 2.');
    expect(cli.json('memory').notes[1]).toMatchObject({
      text: 'You said “two”, and sent Repository map.',
      ref: window.view.ref,
    });
  },
);

test('/sessions resumes, clears a deleted chat, and closes with the last session', SLOW, async () => {
  const { open, cli } = chatsIn();
  const chat = await open('--agent', 'scripted');
  await chat.say('apples', 'Try write');
  await chat.say('/new', 'New session with');
  await chat.say('pears', 'Try write');
  chat.enter('/sessions');
  await chat.waitFor((screen) => selects('pears')(screen) && screen.includes('apples'));
  chat.type('j');
  await chat.waitFor(selects('apples'));
  await chat.say('', (screen) => screen.includes('You said “apples”') && !screen.includes('pears'));

  chat.enter('/threads apples');
  await chat.waitFor(selects('apples'));
  chat.type('\td');
  await chat.waitFor('Delete from Rethread?');
  chat.type('y');
  await chat.waitFor('Deleted:');
  chat.press('escape');
  expect(await chat.waitFor('New session with')).not.toContain('apples');

  chat.enter('/sessions');
  await chat.waitFor(selects('pears'));
  chat.type('dy');
  await chat.waitFor('New session with');
  await chat.say('recall', 'I remember nothing.');
  expect(cli.json('list').sessions).toHaveLength(1);
});

test('another agent gets a local-history banner and only the messages that are picked', SLOW, async () => {
  const { open, tabs } = chatsIn({ agents: { scripted: scripted(), other: scripted() } });
  const first = await open('--agent', 'scripted');
  await first.say('apples', 'Try write');
  first.enter('/quit');
  await first.exitCode();
  const chat = await open('--agent', 'other', (await tabs())[0].ref);
  expect(await chat.waitFor('You said “apples”')).toMatch(
    /Local history\. other cannot see[^]*\(Ctrl\+R\): none/,
  );
  chat.type('\x12');
  await chat.waitFor(/Last 2 +2 messages, about \d+ tokens/);
  chat.type('5');
  await chat.waitFor('[ ] You: apples');
  chat.type('21');
  await chat.waitFor(/\(Ctrl\+R\): 1 message, about/);
  await chat.say('pears', 'and sent 1 of 2 earlier messages.');
  expect(await chat.waitFor(lacks('Ctrl+R'))).toContain('Local history ends. other starts here.');
});

test('an agent that cannot restore the session is sent nothing until the user has chosen', SLOW, async () => {
  const forgetful = scripted('--without=resume', '--without=load', '--without=fork');
  const chat = await chatsIn({ agents: { scripted: forgetful } }).open('--agent', 'scripted');
  await chat.say('apples', 'Try write');
  chat.enter('crash');
  await chat.waitFor('The run failed');
  chat.enter('pears');
  expect(await chat.waitFor('Your message was not sent')).toContain('cannot restore a session');
  await chat.say('', 'You said “pears”, and sent');
});

test('it says why it cannot start, and when the server goes', SLOW, async () => {
  const { start, open, cli, server, tabs } = chatsIn();
  expect(cli.run('chat')).toMatchObject({ status: 2, stderr: expect.stringContaining('needs a terminal') });
  const wrong = start('--agent', 'nobody');
  expect(await wrong.exitCode()).toBe(2);
  expect(wrong.screen()).toContain('No agent is called "nobody"');
  expect(await tabs()).toEqual([]);
  const chat = await open('--agent', 'scripted');
  await server.stop();
  expect(await chat.exitCode()).toBe(1);
  expect(chat.screen()).toContain('The server has stopped.');
});

test('/attach takes a path from the home folder, or from the chat’s', SLOW, async () => {
  const chat = await chatsIn({}, { 'notes.txt': 'Prices are cents' }).open('--agent', 'scripted');
  chat.enter('/attach ~/notes.txt');
  expect(await chat.waitFor('Attached:')).toMatch(/Attached: \/[^~]*\/notes\.txt/);
  chat.enter('/attach readme.md');
  await chat.waitFor('notes.txt, readme.md');
});

test('a message that meets a sign-in at the prompt is the draft again', SLOW, async () => {
  const { cwd, open } = chatsIn({ agents: { scripted: scripted('--sign-in-file=key') } });
  const chat = await open('--agent', 'scripted');
  fs.writeFileSync(path.join(cwd, 'key'), '');
  await chat.say('pears', 'Try write');
  fs.rmSync(path.join(cwd, 'key'));
  chat.enter('apples');
  await chat.waitFor(/needs you to sign in[^]*› apples\s+The run failed/);
  fs.writeFileSync(path.join(cwd, 'key'), '');
  await chat.say('', 'You said “apples”');
});

test(
  'a read-only Chat is started, promoted and forked, and none of that goes to the agent',
  SLOW,
  async () => {
    const { open, cli } = chatsIn();
    const chat = await open('--agent', 'scripted', '--read-only');
    await chat.say('write', 'no tool that writes');
    chat.enter('/promote');
    await chat.waitFor('It cannot be undone');
    chat.type('2');
    await chat.waitFor('can now edit files');
    chat.enter('/fork');
    await chat.waitFor('Fork?');
    await chat.say('', 'is given the conversation above');
    await chat.say('recall', 'I remember “write”.');
    expect(cli.json('list').sessions.map(({ relation }) => relation)).toEqual(['fork', null]);
  },
);

test('@ completes and sends files of the folder, and /retry follows a crash', SLOW, async () => {
  const files = { 'project/src/cart total.ts': 'total', 'outside.txt': 'private' };
  const chat = await chatsIn({}, files).open('--agent', 'scripted');
  chat.type('see @car');
  await chat.waitFor('▌ @"src/cart total.ts"');
  chat.press('tab');
  await chat.say('@readme.md, @../outside.txt @nobody', /and sent\s+src\/cart\s+total.ts,\s+readme.md\./);
  chat.enter('crash');
  await chat.waitFor('/retry sends it again');
  chat.enter('/retry');
  await chat.waitFor(/exit code 3[^]*crash[^]*exit code 3/);
});
