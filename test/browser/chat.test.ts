import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { allowedIn, askingToRun, PIXEL, raw, scripted } from '../support/chat.ts';
import { BIN, cleanEnv, cliIn } from '../support/cli.ts';
import { scratchHome } from '../support/scratch.ts';
import { openChatPage } from './support/chat.ts';
import { checkScreen, expectTexts, newPage } from './support/workbench.ts';

test('a first message makes the session, streams its reply and takes the suggested title', async () => {
  const { page, home, message, say, button, sees } = await openChatPage();
  await checkScreen(page, 'chat-new');
  expect(cliIn(home).json('list').sessions).toEqual([]);
  await say('the cart total', 'You said “the cart total”.');
  await page.getByRole('tab', { name: 'About the cart total' }).waitFor();
  expect(await message.inputValue()).toBe('');

  await message.fill('/s');
  await expectTexts(page.getByRole('listbox', { name: 'Commands' }).locator('code'), [
    '/sessions',
    '/slow',
    '/ask',
    '/resume',
    '/crash',
    '/threads',
  ]);
  await message.press('ArrowDown');
  await checkScreen(page, 'chat-commands');
  await message.press('Enter');
  expect(await message.inputValue()).toBe('/slow ');
  await message.press('Enter');
  await sees('Count 3.');
  await button('Stop').click();
  await sees('Stopped.');
});

test('a permission request flags its tab, and a question takes its answer', async () => {
  const { page, cwd, pane, send, sees, button, newTab } = await openChatPage();
  await send('write');
  await sees('asks permission');
  await checkScreen(page, 'chat-permission');
  await newTab();
  await page.getByRole('tab', { name: /waiting/i }).click();
  await button('Allow').click();
  await sees('I wrote');
  expect(fs.existsSync(path.join(cwd, 'scripted-note.md'))).toBe(true);

  await button('Send').waitFor();
  await send('ask');
  await pane.getByRole('radio', { name: 'SQLite' }).check();
  await pane.getByLabel('Anything else').fill('one file');
  await checkScreen(page, 'chat-question');
  await button('Answer').click();
  await sees('You answered: SQLite, one file.');
});

test('a double click allows one request, and not the next', async () => {
  const { page, cwd, pane, send, button } = await openChatPage({ agents: { scripted: raw() } });
  await send(askingToRun('ls -la', 'rm -rf build'));
  await button('Allow').click();
  await pane.locator('.request').getByText('rm -rf build').waitFor();
  await button('Allow').click({ trial: true });
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
  await button('Stop').click();
  await button('Send').waitFor();
  expect(allowedIn(cwd)).toBe(1);
});

test('a request for permission spells out the characters that would make it read as another', async () => {
  const { pane, send, sees } = await openChatPage({
    agents: { scripted: raw() },
  });
  const toolCall = {
    toolCallId: 'run',
    title: 'title \u202e1',
    rawInput: { command: 'command \u202e2' },
    content: [{ type: 'diff', path: 'notes.md', newText: 'line \u202e3\r\n' }],
  };
  const options = [{ optionId: 'yes', name: 'Yes', kind: 'allow_once' }];
  await send(JSON.stringify([{ request: 'session/request_permission', params: { toolCall, options } }]));
  await sees('asks permission');

  const shown = await pane.locator('.request').textContent();
  for (const text of ['title \\u{202e}1', 'command \\u{202e}2', '+line \\u{202e}3\n'])
    expect(shown).toContain(text);
});

test('a reply goes on with no window, and closing, replacing or deleting it asks first', async () => {
  const { page, visit, send, sees } = await openChatPage({
    agents: { scripted: scripted(), other: scripted() },
  });
  await send('slow');
  await sees('Count 1.');
  await page.close();
  const again = await newPage();
  await visit(again);
  await again.getByText('Count 12.').waitFor();

  const stay = again.getByRole('button', { name: 'Stay' });
  await again.keyboard.press('Alt+W');
  await stay.click();
  await again.getByRole('combobox', { name: 'Agent' }).selectOption('other');
  await stay.click();
  expect(await again.getByRole('combobox', { name: 'Agent' }).inputValue()).toBe('scripted');
  await again.getByRole('button', { name: 'Stop', exact: true }).waitFor();

  await again.getByRole('tab').click({ button: 'right' });
  await again.getByRole('menuitem', { name: /Delete/ }).click();
  await again.getByRole('button', { name: 'Stop and delete' }).click();
  await again.getByText('New session with').waitFor();
  await expectTexts(again.getByRole('tab'), ['New chat']);
});

test('a crash keeps the partial reply and marks the run, and the model is set again', async () => {
  const { page, server, say, send, sees, choose, restart, pane } = await openChatPage();
  await say('one', 'You said');
  await choose('Model', 'Thorough');
  await send('slow');
  await sees('Count 3.');
  await restart(() => server.kill());
  await sees('cut short');
  await sees('Count 3.');
  await page.getByRole('tab', { name: /failed/i }).waitFor();
  await checkScreen(page, 'chat-failed');
  await say('recall', 'I remember “one”, “slow”. Model: thorough.');
  expect(await pane.getByText('You said').count()).toBe(1);
});

test('a restored tab starts no agent until a message is sent', async () => {
  const gate = 'echo >> started; until [ -e go ]; do /bin/sleep 0.05; done; exec "$@"';
  const agents = { scripted: { acp: ['/bin/sh', '-c', gate, 'sh', ...scripted().acp] } };
  const { cwd, say, send, sees, restart } = await openChatPage({ agents }, { 'project/go': '' });
  await say('one', 'You said');
  for (const name of ['go', 'started']) fs.rmSync(path.join(cwd, name));
  await restart();
  await sees('You said “one”');
  expect(fs.existsSync(path.join(cwd, 'started'))).toBe(false);
  await send('recall');
  await sees('Preparing agent...');
  fs.writeFileSync(path.join(cwd, 'go'), '');
  await sees('I remember “one”.');
});

test('a missing adapter and a missing sign-in say what to do, and the message stays', async () => {
  const { page, send, sees, choose, message } = await openChatPage({
    agents: { scripted: scripted('--signed-out') },
  });
  await send('hello');
  await sees('needs you to sign in');
  await sees('Start it without --signed-out.');
  await choose('Agent', 'claude');
  await sees('npm install -g @agentclientprotocol/claude-agent-acp');
  await checkScreen(page, 'chat-install');
  expect(await message.inputValue()).toBe('hello');
});

test('a Chat writes nothing until it is promoted, which keeps its context and cannot be undone', async () => {
  const { page, cwd, pane, say, choose } = await openChatPage();
  await choose('Kind of session', 'chat');
  await say('write', 'no tool that writes');
  expect(fs.readdirSync(cwd)).toEqual(['readme.md']);
  await choose('Kind of session', 'agent');
  await page.getByRole('button', { name: 'Promote' }).click();
  await pane.getByLabel('Kind of session').waitFor({ state: 'detached' });
  await say('recall', 'I remember “write”.');
});

test('attached files are kept as sent, and one that has changed can be attached afresh', async () => {
  const { page, home, cwd, pane, say, sees, button, restart } = await openChatPage();
  await button('Attach').click();
  await page.getByRole('menuitem', { name: /A file of this folder/ }).click();
  await page.getByRole('dialog').getByLabel('Path').fill('readme.md');
  await page.keyboard.press('Enter');
  await button('Remove readme.md').waitFor();
  await pane
    .locator('input[type=file]')
    .setInputFiles({ name: 'dot.png', mimeType: 'image/png', buffer: Buffer.from(PIXEL, 'base64') });
  await button('Remove dot.png').waitFor();
  await restart();
  await say('look', 'and sent readme.md, an image.');
  await pane.getByRole('img', { name: 'Attached image' }).waitFor();

  fs.writeFileSync(path.join(cwd, 'readme.md'), 'second version');
  await sees('Changed since it was attached: readme.md');
  await checkScreen(page, 'chat-changed-file');
  await button('Attach afresh').click();
  await button('Remove readme.md').waitFor();
  await say('again', 'You said “again”, and sent readme.md.');
  const cli = cliIn(home);
  const parts = cli.json('show', cli.json('list').sessions[0].ref).messages.flatMap((one) => one.parts);
  expect(parts.filter(({ type }) => type === 'context').map(({ text }) => text)).toEqual([
    'first version',
    'second version',
  ]);
});

test('a prompt carries the context pack that is shown', async () => {
  const { page, home, cwd, pane, say, sees } = await openChatPage();
  cliIn(home, {}, cwd).json('memory', 'add', 'Prices are in cents.');
  await sees('Context: about');
  await say('one', 'You said “one”, and sent Project memory.');
  await pane.getByRole('button', { name: /Context: about/ }).click();
  await page.getByText('Show the text').first().click();
  await page.getByRole('dialog').getByText('Prices are in cents.').waitFor();
  await checkScreen(page, 'chat-pack');
  await page.getByRole('checkbox', { name: /Project memory/ }).uncheck();
  await page.keyboard.press('Escape');
  await sees('No context');
  await say('two', 'You said “two”.');
});

test('the demo chats with its scripted agent, which says that it is one', async () => {
  const demo = spawn(process.execPath, [BIN, 'demo', '--ui', '--no-open'], { env: cleanEnv(scratchHome()) });
  const ended = once(demo, 'exit');
  onTestFinished(async () => {
    demo.kill('SIGINT');
    await ended;
  });
  const [link] = await once(demo.stdout, 'data');
  const page = await newPage();
  await page.goto(String(link).trim());
  await page.getByRole('button', { name: 'New', exact: true }).click();
  await page.getByPlaceholder('Message scripted').fill('hello');
  await page.keyboard.press('Enter');
  await page.getByText('there is no model here').waitFor();
});

test('a sign-in that is asked for at the prompt gives back the message and its masked file', async () => {
  const { page, cwd, pane, say, send, sees, message } = await openChatPage({
    agents: { scripted: scripted('--sign-in-file=key') },
  });
  fs.writeFileSync(path.join(cwd, 'key'), '');
  await say('one', 'You said “one”');
  fs.rmSync(path.join(cwd, 'key'));
  const buffer = Buffer.from('DB_PASSWORD=hunter2-first');
  await pane.locator('input[type=file]').setInputFiles({ name: '.env', mimeType: 'text/plain', buffer });
  const badge = pane.getByRole('list', { name: 'Attached files' }).getByText('secrets masked');
  await badge.waitFor();
  await send('hello');
  await pane.locator('.chat-notes').getByText('needs you to sign in').waitFor();
  await pane.getByRole('button', { name: 'Send', exact: true }).waitFor();
  await expect.poll(() => message.inputValue()).toBe('hello');
  await badge.waitFor();
  await checkScreen(page, 'chat-sign-in');
  fs.writeFileSync(path.join(cwd, 'key'), '');
  await message.press('Enter');
  await sees('You said “hello”, and sent .env (secrets masked)');
  await expect.poll(() => message.inputValue()).toBe('');
});

test('a profile of a built-in agent is chosen, and starts its own command with its own environment', async () => {
  const elsewhere = scratchHome({});
  const { pane, say, choose } = await openChatPage({
    agents: { scripted: scripted(), work: { base: 'claude', ...scripted(), env: { HOME: elsewhere } } },
  });
  await choose('Agent', 'work');
  await pane.getByText(/New session with .*work/).waitFor();
  await say('hello', 'You said “hello”');
  expect(fs.readdirSync(path.join(elsewhere, '.scripted-agent'))).toHaveLength(1);
});
