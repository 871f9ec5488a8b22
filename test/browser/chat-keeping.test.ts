// Nothing that is typed or carried in a chat is lost, and the page says what happened and what to do next.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { askingToRun, PIXEL, raw, scripted } from '../support/chat.ts';
import { cliIn } from '../support/cli.ts';
import { writeFiles } from '../support/scratch.ts';
import { claudeStore } from '../support/stores/claude.ts';
import { terminalHome } from '../support/terminal-tabs.ts';
import { openChatPage } from './support/chat.ts';
import { activePane, expectScreen, openFromMenu } from './support/terminals.ts';
import { checkScreen, expectTexts, openWorkbench } from './support/workbench.ts';

const agents = { scripted: scripted(), other: scripted(), bare: { acp: scripted().acp } };
const textFile = (name, text) => ({ name, mimeType: 'text/plain', buffer: Buffer.from(text) });
const expectDraft = (message, text) => expect.poll(() => message.inputValue()).toBe(text);
const saying = (text) => ({
  update: { sessionUpdate: 'agent_message_chunk', content: { type: 'text', text } },
});

/** All that the scripted agents were sent, in any session. */
const received = (home) =>
  fs
    .readdirSync(path.join(home, '.scripted-agent'))
    .map((name) => fs.readFileSync(path.join(home, '.scripted-agent', name), 'utf8'));

async function fork({ page, send, sees }, to = '') {
  await send(`/fork ${to} `);
  await page
    .getByRole('dialog')
    .getByRole('button', { name: /^(Fork|Hand off)$/ })
    .click();
  await sees('is given the conversation above');
}

test.each(['handoff', 'reset'])(
  'a %s whose first prompt is refused takes the conversation along on Retry',
  async (how) => {
    const chat = await openChatPage({ agents: { ...agents, other: scripted('--sign-in-file=key') } });
    const { page, home, cwd, say, send, sees, choose, button, message } = chat;
    await say('the plover', 'You said');
    if (how === 'handoff') await fork(chat, 'other');
    else {
      await choose('Agent', 'other');
      await button('All').click();
      await sees(/2 messages, about/);
    }
    await send('go on');
    await sees('needs you to sign in');
    await expectDraft(message, 'go on');
    await sees('Your message starts a new session');
    if (how === 'handoff') await checkScreen(page, 'chat-refused');

    fs.writeFileSync(path.join(cwd, 'key'), '');
    await button('Retry').click();
    await sees('You said “go on”, and sent');
    await expectDraft(message, '');
    expect(received(home).find((session) => session.includes('go on'))).toContain('the plover');
    expect(cliIn(home).json('list').sessions).toHaveLength(2);
  },
);

test('keys that are typed while the agent starts, or while the server is down, are kept', async () => {
  const gate = 'until [ -e go ] || [ ! -e readme.md ]; do /bin/sleep 0.05; done; exec "$@"';
  const { page, cwd, server, send, sees, message, restart } = await openChatPage({
    agents: { scripted: { acp: ['/bin/sh', '-c', gate, 'sh', ...scripted().acp] } },
  });
  await send('first');
  await sees('Sending: first');
  await page.keyboard.type('second');
  await restart(async () => {
    await server.kill();
    await page.getByText('The server has stopped').waitFor();
    await page.keyboard.type(' and third');
    // Its length tells when the last key is in it: the nonce and the tag add 28 bytes.
    const kept = async () =>
      Buffer.from(
        (await page.context().cookies()).find(({ name }) => name.includes('draft'))?.value ?? '',
        'base64',
      );
    await expect.poll(async () => (await kept()).length).toBe('first\nsecond and third'.length + 28);
    expect((await kept()).includes('third')).toBe(false);
  });
  await expectDraft(message, 'first\nsecond and third');

  await send('one');
  await sees('Preparing agent...');
  await page.keyboard.type('two');
  fs.writeFileSync(path.join(cwd, 'go'), '');
  await sees('You said “one”');
  await restart();
  await expectDraft(message, 'two');
});

test('a pending fork, the Chat kind and the chosen messages outlast a change of agent and a reload', async () => {
  const chat = await openChatPage({ agents });
  const { page, pane, say, sees, choose, button } = chat;
  await choose('Kind of session', 'chat');
  await say('one', 'You said');
  await fork(chat);
  await choose('Agent', 'bare');
  await sees('bare offers no Chat');
  await button('Last 2').click();
  await sees(/2 messages, about/);
  await page.reload();
  await sees(/2 messages, about/);
  await choose('Agent', 'scripted');
  await sees('is given the conversation above');
  expect(await pane.getByLabel('Kind of session').inputValue()).toBe('chat');
  await say('recall', 'I remember “one”.');
});

test('good files outlast a refused one and the closing of their tab, and a paste keeps its text', async () => {
  const { page, pane, message, button, say } = await openChatPage();
  const pdf = { name: 'paper.pdf', mimeType: 'application/pdf', buffer: Buffer.from([37, 80, 0, 255]) };
  await pane.locator('input[type=file]').setInputFiles([pdf, textFile('good.txt', 'words')]);
  await page.getByText('paper.pdf is neither text').waitFor();
  await button('Remove good.txt').waitFor();
  await message.fill('x');
  await button('Send').click({ trial: true, timeout: 4000 });

  await page.context().grantPermissions(['clipboard-read', 'clipboard-write']);
  await page.evaluate(`navigator.clipboard.write([new ClipboardItem({
    'text/plain': new Blob(['a caption'], { type: 'text/plain' }),
    'image/png': new Blob([Uint8Array.from(atob('${PIXEL}'), (char) => char.charCodeAt(0))], { type: 'image/png' }),
  })])`);
  await message.fill('');
  await message.press('ControlOrMeta+V');
  await button('Remove image.png').waitFor();
  await expectDraft(message, 'a caption');

  await page.keyboard.press('Alt+W');
  await page.getByRole('tab').waitFor({ state: 'detached' });
  await page.keyboard.press('Alt+Shift+R');
  await button('Remove good.txt').waitFor();
  await say('look', 'and sent good.txt, an image.');
});

test('a handoff carries attached files, flags one that changes, and names who wrote each reply', async () => {
  const chat = await openChatPage({ agents });
  const { home, cwd, client, pane, say, sees, button, restart } = chat;
  const [{ id }] = (await client.call('server.status')).tabs;
  await client.call('chat.attach', { id, path: 'readme.md' });
  await client.call('chat.upload', { id, name: 'dot.png', data: PIXEL });
  await button('Remove dot.png').waitFor();
  await say('one', 'You said');
  await fork(chat, 'other');
  fs.writeFileSync(path.join(cwd, 'readme.md'), 'second version');
  await sees('Changed since it was attached: readme.md');
  await say('two', 'You said “two”, and sent Handed over.');
  await sees('Not carried: 1 image.');
  expect(received(home).find((session) => session.includes('Handed over'))).toContain('first version');

  await restart();
  await sees('Changed since it was attached: readme.md');
  await expectTexts(pane.locator('.message-heading strong'), ['You', 'scripted', 'You', 'other']);
});

test('a crash offers Retry, and gives back a message that had no reply', async () => {
  const { pane, send, sees, button, message, choose } = await openChatPage({
    agents: { ...agents, raw: raw() },
  });
  await send('crash');
  await sees('stopped with exit code 3');
  await button('Retry').click();
  await expect.poll(() => pane.getByText('stopped with exit code 3').count(), { timeout: 30_000 }).toBe(2);
  await button('Retry').waitFor();
  await expectDraft(message, '');

  await choose('Agent', 'raw');
  await sees('raw will');
  await send(JSON.stringify([saying('Here.')]));
  await sees(/^Here\.$/);
  await button('Send').waitFor();
  const unheard = JSON.stringify([{ exit: 4 }]);
  await send(unheard);
  await sees('stopped with exit code 4');
  await expectDraft(message, unheard);
});

test('what the agent does by itself is shown and kept, and a compaction is marked', async () => {
  const { home, send, sees, button, restart } = await openChatPage({ agents: { scripted: raw() } });
  const later = [
    { update: { sessionUpdate: 'tool_call', toolCallId: 'c', title: 'Read the log', status: 'completed' } },
    saying('The build passed.'),
    { update: { sessionUpdate: 'compaction_update', compactionId: 'k', status: 'completed' } },
    { update: { sessionUpdate: 'usage_update', used: 1, size: 9, cost: { amount: 1, currency: 'USD' } } },
  ];
  await send(JSON.stringify([saying('Started.'), { later }]));
  await sees('scripted went on by itself.');
  await sees(/^The build passed\.$/);
  await sees('The session was compacted');
  await button('Send').waitFor();
  await restart();
  await sees(/^Read the log$/);
  await sees('Earlier turns were summarised');
  expect(cliIn(home).json('list').sessions).toHaveLength(1);
});

test('a script keeps its lines in a request, and Esc stops the run from outside the composer', async () => {
  const { page, pane, send, sees } = await openChatPage({ agents: { scripted: raw() } });
  await send(askingToRun('cd build\nrm -rf *'));
  await expectTexts(pane.locator('.request pre'), ['cd build\nrm -rf *']);
  await page.keyboard.press('ControlOrMeta+K');
  await page.getByRole('dialog').waitFor();
  await page.keyboard.press('Escape');
  await page.getByRole('dialog').waitFor({ state: 'detached' });
  await pane.locator('.request').click({ position: { x: 4, y: 4 } });
  await page.keyboard.press('Escape');
  await sees('Stopped.');
});

test('a message that starts with a path is no command, even in a Chat', async () => {
  const { page, pane, send, say, choose, button } = await openChatPage();
  await choose('Kind of session', 'chat');
  await pane.locator('input[type=file]').setInputFiles(textFile('df.txt', '100%'));
  await button('Remove df.txt').waitFor();
  await say('/tmp is full, why?', /You said “\/tmp is full, why\?”, and sent .*df\.txt/);
  await send('/write a note');
  await page.getByText("A Chat does not run the agent's commands").waitFor();
});

test('an agent is offered once it is installed', async () => {
  const { page, home, pane } = await openChatPage({
    agents: {
      scripted: scripted(),
      claude: { command: '~/bin/claude' },
      late: { acp: ['late-agent'], env: { PATH: '~/bin' } },
    },
  });
  const ready = pane.getByRole('combobox', { name: 'Agent' }).locator('> option');
  await expectTexts(ready, ['scripted']);
  fs.mkdirSync(path.join(home, 'bin'), { recursive: true });
  for (const name of ['claude', 'late-agent'])
    fs.writeFileSync(path.join(home, 'bin', name), '', { mode: 0o755 });
  await expect.poll(() => ready.allInnerTexts(), { timeout: 30_000 }).toContain('late');
  await page.getByRole('button', { name: 'Other kinds of tab' }).click();
  await page.getByRole('menuitem', { name: 'Claude Code in a terminal' }).waitFor();
});

test('a reply that only the chat log has is found, and the hit opens on it', async () => {
  const { page, home, cwd, client, send, sees } = await openChatPage({
    agents: { claude: scripted(), scripted: scripted() },
  });
  const { id, ref, files } = claudeStore(1, ['Hello', 'Hi'], { cwd });
  writeFiles(home, { ...files, [`.scripted-agent/${id}.json`]: { sessionId: id, cwd, turns: [] } });
  await expect.poll(() => client.call('history.list', { limit: 1 }), { timeout: 30_000 }).toHaveLength(1);
  await send(`/resume ${ref}`);
  await sees('Hello');
  await send('crash');
  await sees('exit code 3');
  await send('/threads "process is going"');
  await page
    .getByRole('dialog')
    .locator('[aria-current=true]')
    .getByText('This process is going to end.')
    .waitFor();
  const [hit] = cliIn(home).json('search', '"process is going"').sessions;
  expect(hit).toMatchObject({ ref, matchedIn: 'reply', matchedBranch: null });
});

test('a mistyped folder leaves its dialog open, with the text', async () => {
  const { page } = await openChatPage({}, { 'notes/a.md': '' });
  await page.keyboard.press('ControlOrMeta+K');
  await page.getByRole('option', { name: 'Add a project' }).click();
  const folder = page.getByRole('textbox', { name: 'Folder' });
  await folder.fill('~/note');
  await folder.press('Enter');
  await page
    .getByRole('dialog')
    .getByText(/no folder|not a folder/)
    .waitFor();
  await folder.pressSequentially('s');
  await folder.press('Enter');
  await page.getByRole('dialog').waitFor({ state: 'detached' });
});

test('a terminal tab that was never used comes back without a warning', async () => {
  const { home, cwd, env } = terminalHome();
  const { page, server, visit } = await openWorkbench({ home, cwd, env });
  await openFromMenu(page, 'Claude Code in a terminal');
  await expectScreen(activePane(page), 'ready');
  await server.stop();
  await visit(page);
  await activePane(page).locator('[data-phase=live]').waitFor();
  expect(await activePane(page).locator('.banner').count()).toBe(0);
});
