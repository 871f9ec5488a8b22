import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { openSandbox } from './support/sandbox.ts';
import { SETUPS, type SetupName } from './support/setups.ts';

const FIRST = { prompt: 'Why is the walrus late?', reply: 'The tide held it up.' };
const NEXT = { prompt: 'And the penguin?', reply: 'It walked.' };
// Computed by the shell, so that only a command that really ran can produce it.
const TOOL = { command: 'echo tide-$((6*7))', output: 'tide-42' };

const turn = (role, text) => ({ role, text: expect.stringContaining(text) });
const textParts = (message) => message.parts.filter((part) => part.type === 'text');

function saidIn(messages) {
  return messages
    .filter(({ role }) => role === 'user' || role === 'assistant')
    .flatMap((message) => textParts(message).map((part) => part.text));
}

/** The size and time of every file in a home, but for Rethread's own and SQLite's side files. */
function agentFiles(home) {
  return fs
    .readdirSync(home, { recursive: true, encoding: 'utf8' })
    .filter((name) => !/(^|\/)rethread\/|-(shm|wal)$/.test(name))
    .map((name) => ({ name, stat: fs.lstatSync(path.join(home, name)) }))
    .filter(({ stat }) => stat.isFile())
    .map(({ name, stat }) => `${name} ${stat.size} ${stat.mtimeMs}`);
}

/** The model got the whole earlier exchange, in order, before the new prompt. */
function expectRemembered(turns) {
  const expected = [
    turn('user', FIRST.prompt),
    turn('tool', TOOL.output),
    turn('assistant', FIRST.reply),
    turn('user', NEXT.prompt),
  ];
  const marks = [FIRST.prompt, TOOL.output, FIRST.reply, NEXT.prompt];
  expect(turns.filter(({ text }) => marks.some((mark) => text.includes(mark)))).toMatchObject(expected);
}

/** The session to find, then a newer one, so that opening the latest would be wrong. */
async function sandboxWithHistory(name: SetupName) {
  const sandbox = await openSandbox(name);
  const thinkAndCall = { reasoning: 'Ask the almanac.', call: SETUPS[name].shell(TOOL.command) };
  await sandbox.makeSession(name, FIRST.prompt, thinkAndCall, FIRST.reply);
  await sandbox.makeSession(name, 'Count the otters.', 'There are nine.');
  return sandbox;
}

test.each(Object.keys(SETUPS).filter((name) => SETUPS[name].ready))(
  '%s: a session is read, found and resumed from another folder',
  async (name: SetupName) => {
    const sandbox = await sandboxWithHistory(name);
    await sandbox.killAll();
    const before = agentFiles(sandbox.home);
    expect(await sandbox.run(['rethread', 'refresh'])).toMatchObject({ code: 0 });
    expect(agentFiles(sandbox.home)).toEqual(before);

    const { sessions } = await sandbox.rethread('search', `in:tools ${TOOL.output}`);
    expect(sessions).toMatchObject([{ agent: SETUPS[name].agent, cwd: sandbox.project }]);
    const [{ ref }] = sessions;

    const terminal = sandbox.terminal(['rethread', 'resume', ref], sandbox.home);
    // Gemini takes input before it draws the earlier turns, which then replace what is on the screen.
    if (name === 'gemini') await terminal.waitFor(FIRST.reply, 90_000);
    expectRemembered(await sandbox.converse(name, terminal, NEXT.prompt, NEXT.reply));

    // The new turn joins the same session, which is read while the agent still has it open.
    await expect
      .poll(async () => saidIn((await sandbox.rethread('show', ref)).messages), {
        timeout: 30_000,
        interval: 500,
      })
      .toEqual([FIRST.prompt, FIRST.reply, NEXT.prompt, NEXT.reply]);
    expect((await sandbox.rethread('list')).sessions).toHaveLength(2);
  },
);

// Resuming needs its maker's service, but a headless fork loads the same files.
test('droid: a session is found and put back, and a fork of it remembers it', async () => {
  const sandbox = await sandboxWithHistory('droid');
  await sandbox.rethread('refresh');
  const [{ ref }] = (await sandbox.rethread('search', `in:tools ${TOOL.output}`)).sessions;
  fs.rmSync(path.join(sandbox.home, '.factory/sessions'), { recursive: true });
  await sandbox.rethread('put-back', ref);
  const { command, cwd } = await sandbox.rethread('resume', ref, '--dry-run');
  expect([command.at(-2), cwd]).toEqual(['--resume', sandbox.project]);

  sandbox.model.script(NEXT.prompt, NEXT.reply);
  await sandbox.run(['droid', ...SETUPS.droid.headless(NEXT.prompt), '--fork', command.at(-1)]);
  expectRemembered(sandbox.model.conversationAt(NEXT.prompt));
  expect((await sandbox.rethread('list')).sessions[0]).toMatchObject({ parent: ref, relation: 'fork' });
});

test.each(['claude', 'codex'])(
  '%s: a word and Enter in the picker lead back into the session',
  async (name: SetupName) => {
    const sandbox = await sandboxWithHistory(name);
    const terminal = sandbox.terminal(['rethread'], sandbox.home);
    await terminal.waitFor('otters');
    terminal.type('walrus');
    await terminal.waitFor((screen) => screen.includes(FIRST.prompt) && !screen.includes('otters'));
    terminal.press('enter');
    expectRemembered(await sandbox.converse(name, terminal, NEXT.prompt, NEXT.reply));
  },
);
