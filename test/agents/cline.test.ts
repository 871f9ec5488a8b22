import fs from 'node:fs';
import { expect, test } from 'vitest';
import { cline } from '../../src/core/agents/cline/cline.ts';
import { followChat } from '../support/chat.ts';
import { BIN } from '../support/cli.ts';
import { writeFiles } from '../support/scratch.ts';
import { rooStore } from '../support/stores/cline.ts';
import { chatWith, textIn } from './support/chats.ts';
import { openSandbox } from './support/sandbox.ts';

test('a chat with Cline goes on after a restart, and is listed once', async () => {
  const { chat, model, server, rethread } = await chatWith('cline');
  model.script('Name a wading bird', 'The avocet.');
  expect(await chat.say('Name a wading bird')).toBe('The avocet.');
  await server.stop();
  const again = await followChat(await server.connect(), chat.id);
  await again.say('And one more');
  expect(textIn(model.conversationAt('And one more'))).toMatch(/Name a wading bird[^]*The avocet\./);
  await server.stop();
  expect((await rethread('list')).sessions).toMatchObject([
    { ref: chat.view.ref, title: 'Name a wading bird' },
  ]);
});

test("a task of Roo Code is handed off to Cline's terminal program", async () => {
  const { home, project, model, terminal } = await openSandbox('cline');
  const { id, files } = rooStore(1, ['Why is the walrus late?', 'The tide held it up.'], { cwd: project });
  writeFiles(home, files);
  await terminal(['rethread', 'fork', `roo:${id}`, '--to', 'cline']).waitFor('Noted.', 60_000);
  const sent = textIn(model.conversationAt('The conversation so far'));
  expect(fs.readFileSync(/is in the file (.+)/.exec(sent)[1], 'utf8')).toContain('The tide held it up.');
});

test('Cline offers the thread tools once its settings name them', async () => {
  const sandbox = await openSandbox('cline');
  const { home, env, model } = sandbox;
  const server = { name: 'rethread', command: process.execPath, args: [BIN, 'mcp'], env: {} };
  fs.writeFileSync(cline.mcp.file(env, home), cline.mcp.config(server));
  await sandbox.makeSession('cline', 'Which tools are there?', 'These.');
  expect(model.requests.at(-1).tools).toContainEqual(expect.stringContaining('find_thread'));
});
