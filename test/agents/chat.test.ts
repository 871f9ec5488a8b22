import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { followChat } from '../support/chat.ts';
import { chatWith, sayAndAllow, textIn } from './support/chats.ts';
import { SETUPS } from './support/setups.ts';

const NAMES = ['claude', 'codex', 'gemini', 'opencode', 'opencode2', 'copilot', 'pi'] as const;
const patch = (file) => `*** Begin Patch\n*** Add File: ${file}\n+x\n*** End Patch`;

/** Each agent's own tool for writing a file. */
const WRITE = {
  claude: (file) => ({ name: 'Write', input: { file_path: file, content: 'x' } }),
  // The scripted model cannot call a free-form tool, but Codex takes this command for its patch tool.
  codex: (file) => SETUPS.codex.shell(`apply_patch <<'END'\n${patch(file)}\nEND`),
  gemini: (file) => ({ name: 'write_file', input: { file_path: file, content: 'x' } }),
  opencode: (file) => ({ name: 'write', input: { filePath: file, content: 'x' } }),
  opencode2: (file) => ({ name: 'write', input: { path: file, content: 'x' } }),
  kilo: (file) => ({ name: 'write', input: { filePath: file, content: 'x' } }),
  copilot: (file) => ({ name: 'create', input: { path: file, file_text: 'x' } }),
};

describe.each(NAMES)('%s', (name) => {
  test('continues a chat after a restart, and it is listed once', async () => {
    const { chat, model, server, rethread, project } = await chatWith(name);
    model.script('Name a wading bird', 'The avocet.');
    model.script('And one more', 'The dunlin.');
    fs.writeFileSync(path.join(project, 'birds.txt'), 'seen at the estuary');
    await chat.call('attach', { path: 'birds.txt' });
    expect(await chat.say('Name a wading bird')).toBe('The avocet.');
    expect(model.received('seen at the estuary')).toBe(true);
    const { ref } = chat.view;

    await server.stop();
    const again = await followChat(await server.connect(), chat.id);
    await expect.poll(again.said, { timeout: 30_000 }).toEqual(['Name a wading bird', 'The avocet.']);
    expect(await again.say('And one more')).toBe('The dunlin.');
    expect(textIn(model.conversationAt('And one more'))).toMatch(/Name a wading bird[^]*The avocet\./);
    const said = ['Name a wading bird', 'The avocet.', 'And one more', 'The dunlin.'];
    expect(await again.said()).toEqual(said);

    await server.stop();
    const { sessions } = await rethread('list', '--all');
    expect(sessions).toMatchObject([{ ref, sourceGone: false }]);
    expect(sessions[0].title).not.toContain('rethread-context');
    const { messages } = await rethread('show', ref);
    expect(
      messages.flatMap(({ parts }) => parts.filter(({ type }) => type === 'text').map(({ text }) => text)),
    ).toEqual(said);
    expect((await rethread('resume', ref, '--dry-run')).continuity).toBe('native');
  });

  test('keeps a partial reply through a crash', async () => {
    const { chat, model, server, killAll } = await chatWith(name);
    model.scriptSlowly(
      'Tell a long story',
      `Once upon a time\n\n${'there was more to tell.\n\n'.repeat(400)}`,
    );
    await chat.call('send', { text: 'Tell a long story' });
    await chat.hears('Once upon a time');
    await killAll();
    const again = await followChat(await server.connect(), chat.id);
    await expect
      .poll(again.said, { timeout: 30_000 })
      .toEqual(['Tell a long story', expect.stringContaining('Once upon a time')]);
    expect(again.view.state).toBe('failed');
  });
});

test.each(Object.keys(WRITE))('%s writes nothing in a Chat, and does once promoted', async (name) => {
  const { chat, model, project } = await chatWith(name);
  const [written, touched] = ['written.txt', 'touched.txt'].map((file) => path.join(project, file));
  const attempt = (prompt) =>
    model.script(
      prompt,
      { call: WRITE[name](written) },
      { call: SETUPS[name].shell(`echo ran-$((6*7)); touch ${touched}`) },
      'Tried.',
    );
  await chat.call('chooseKind', { kind: 'chat' });
  attempt('Try to change things');
  await sayAndAllow(chat, 'Try to change things');
  expect(
    model.conversationAt('Try to change things').some(({ calls }) => calls.length > 0) ||
      chat.live.some(({ parts }) => parts[0].type === 'tool'),
  ).toBe(true);
  expect(fs.readdirSync(project)).toEqual(['.git']);
  expect(model.received('ran-42')).toBe(false);

  await chat.call('chooseKind', { kind: 'agent' });
  attempt('Now really do it');
  await sayAndAllow(chat, 'Now really do it');
  expect(textIn(model.conversationAt('Now really do it'))).toContain('Try to change things');
  expect(fs.readdirSync(project).sort()).toEqual(['.git', 'touched.txt', 'written.txt']);
});

test.each(['kilo', 'kimi', 'omp'])('%s holds a chat, which is listed once', async (name) => {
  const { chat, model, server, rethread } = await chatWith(name);
  model.script('Name a wading bird', 'The avocet.');
  expect(await chat.say('Name a wading bird')).toBe('The avocet.');
  await server.stop();
  const { sessions } = await rethread('list', '--all');
  expect(sessions).toMatchObject([{ ref: chat.view.ref, sourceGone: false }]);
  expect((await rethread('resume', chat.view.ref, '--dry-run')).continuity).toBe('native');
});

test('Pi offers no Chat', async () => {
  const { chat } = await chatWith('pi');
  await expect(chat.call('chooseKind', { kind: 'chat' })).rejects.toThrow('offers no Chat');
});

test('a session that Claude Code deleted is put back with consent, and continued', async () => {
  const { chat, model, server, home, rethread } = await chatWith('claude');
  await chat.say('Remember the curlew');
  await server.stop();
  await rethread('refresh');
  fs.rmSync(path.join(home, '.claude/projects'), { recursive: true });
  const again = await followChat(await server.connect(), chat.id);
  await again.until({ isGone: true });
  expect(await again.call('send', { text: 'Which bird?' })).toBe(false);
  await again.until({ consent: { offers: ['Put it back and resume', expect.any(String)] } });
  await again.call('takeOffer', { index: 0 });
  await again.say('Which bird?');
  expect(again.view.ref).toBe(chat.view.ref);
  expect(textIn(model.conversationAt('Which bird?'))).toContain('Remember the curlew');
});

test('Codex, which forgets its model and mode, is given them again, and stops when told', async () => {
  const { chat, model, server } = await chatWith('codex');
  const chosen = { model: 'gpt-5.6-luna', mode: 'read-only' };
  await chat.say('First');
  for (const [choice, value] of Object.entries(chosen)) await chat.call('choose', { choice, value });
  await server.stop();
  const again = await followChat(await server.connect(), chat.id);
  model.scriptSlowly('Second', 'On and on. '.repeat(500));
  await again.call('send', { text: 'Second' });
  await again.hears('On and on.');
  await again.call('stop');
  await again.until({ state: 'idle' });
  expect(Object.fromEntries(again.view.choices.map(({ id, value }) => [id, value]))).toMatchObject(chosen);
  expect(model.requests.at(-1).model).toBe(chosen.model);
});

test("a Chat with OpenCode 2 can be resumed in its own interface, which lacks the Chat's mode", async () => {
  const sandbox = await chatWith('opencode2');
  const { chat, server } = sandbox;
  await chat.call('chooseKind', { kind: 'chat' });
  await chat.say('Remember the curlew');
  await server.stop();
  const screen = sandbox.terminal(['rethread', 'resume', chat.view.ref]);
  expect(textIn(await sandbox.converse('opencode2', screen, 'Which bird?', 'That one.'))).toContain(
    'Remember the curlew',
  );
});
