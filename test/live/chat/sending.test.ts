import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { scripted, startChat } from '../../support/chat.ts';

const base64 = (text) => Buffer.from(text).toString('base64');

/** The prompts that the scripted agent was sent. */
function received(home) {
  const folder = path.join(home, '.scripted-agent');
  return fs
    .readdirSync(folder)
    .flatMap((name) => JSON.parse(fs.readFileSync(path.join(folder, name), 'utf8')).turns)
    .map(({ prompt }) => prompt);
}

test('attached text is sent with its secrets masked, and a change to a secret is still a change', async () => {
  const { home, cwd, chat, restart } = await startChat(
    {},
    { 'project/.env': 'DB_PASSWORD=hunter2-first\nPORT=80' },
  );
  await chat.call('attach', { path: '.env' });
  await chat.call('attach', { path: 'readme.md' });
  await chat.call('upload', { name: 'unsaved.env', data: base64('DB_PASSWORD=hunter2-unsaved') });
  await chat.until({ attachments: [{ isMasked: true }, { isMasked: false }, { isMasked: true }] });
  await chat.say('look');
  const [prompt] = received(home);
  expect(prompt).toContain('DB_PASSWORD=[masked]\nPORT=80');
  expect(prompt).not.toContain('hunter2');
  expect(chat.live[0].parts.slice(1).map(({ label }) => label)).toEqual([
    '.env (secrets masked)',
    'readme.md',
    'unsaved.env (secrets masked)',
  ]);

  expect((await restart()).view.changedFiles).toEqual([]);
  fs.writeFileSync(path.join(cwd, '.env'), 'DB_PASSWORD=hunter2-other\nPORT=80');
  expect((await restart()).view.changedFiles).toEqual([{ path: path.join(cwd, '.env'), change: 'changed' }]);
});

test('a message that meets a sign-in at the prompt is given back with its files, and can be sent again', async () => {
  const { home, cwd, client, chat } = await startChat({
    agents: { scripted: scripted('--sign-in-file=key') },
  });
  await chat.call('attach', { path: 'readme.md' });
  await chat.call('upload', { name: 'pasted.txt', data: base64('pasted words') });
  await chat.call('send', { text: 'look' });
  await chat.until({
    state: 'failed',
    isNew: true,
    problem: { kind: 'sign-in' },
    attachments: [{ name: 'readme.md' }, { name: 'pasted.txt' }],
  });
  let shown;
  client.subscribe('workspace.watch', { worktree: cwd }, (workspace) => (shown = workspace));
  await expect.poll(() => JSON.stringify(shown), { timeout: 30_000 }).toContain('"draft":"look"');

  fs.writeFileSync(path.join(cwd, 'key'), '');
  expect(await chat.call('send', { text: 'look' })).toBe(true);
  await chat.hears('You said');
  await chat.until({ state: 'idle', attachments: [] });
  expect(received(home)).toEqual([expect.stringMatching(/^look[^]*first version[^]*pasted words/)]);
});
