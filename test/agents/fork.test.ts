import { expect, test } from 'vitest';
import {
  FIRST,
  goOn,
  heard,
  LATER,
  NEXT,
  WHOLE_MEMORY,
  withSession,
  WRITABLE,
} from './support/carrying-on.ts';
import type { SetupName } from './support/setups.ts';

const POLL = { timeout: 120_000, interval: 500 };
const says = (text) => (message) => message.parts.some((part) => part.text === text);

test.each(WRITABLE)(
  '%s: a fork at a message has the turns up to it, and none after',
  async (name: SetupName) => {
    const { sandbox, ref } = await withSession(name);
    await goOn(sandbox, name, sandbox.terminal(['rethread', 'resume', ref]), LATER);
    await expect
      .poll(async () => (await sandbox.rethread('show', ref)).messages.some(says(LATER.reply)), POLL)
      .toBe(true);
    await sandbox.killAll();
    const { messages } = await sandbox.rethread('show', ref);

    const fork = await sandbox.rethread(
      'fork',
      ref,
      '--at',
      messages.find(says(FIRST.reply)).id,
      '--no-launch',
    );
    expect(fork).toMatchObject({ continuity: 'copied', steps: [{ kind: 'copy-records' }] });
    expect((await sandbox.rethread('list', '--no-refresh')).sessions).toContainEqual(
      expect.objectContaining({ ref: fork.ref, parent: ref }),
    );

    const terminal = sandbox.terminal(['rethread', 'resume', fork.ref]);
    expect(heard(await goOn(sandbox, name, terminal))).toEqual(WHOLE_MEMORY);
    expect((await sandbox.rethread('show', ref)).messages).toEqual(messages);
  },
);

test.each(['claude', 'codex', 'opencode', 'pi', 'qwen', 'grok', 'kilo', 'omp'])(
  "%s: a fork at the end is listed at once, and is the agent's own if that is saved at once",
  async (name: SetupName) => {
    const { sandbox, ref } = await withSession(name);
    const { messages } = await sandbox.rethread('show', ref);
    const plan = await sandbox.rethread('fork', ref, '--dry-run');
    expect(plan).toMatchObject(
      name === 'claude'
        ? { continuity: 'copied', steps: [{ kind: 'copy-records' }] }
        : { continuity: 'native', steps: [] },
    );

    const terminal = sandbox.terminal(['rethread', 'fork', ref]);
    const forks = async () =>
      (await sandbox.rethread('list')).sessions.filter(({ parent }) => parent === ref);
    await expect.poll(forks, POLL).toHaveLength(1);
    expect(heard(await goOn(sandbox, name, terminal))).toEqual(WHOLE_MEMORY);
    await expect.poll(forks, POLL).toHaveLength(1);
    expect((await sandbox.rethread('show', ref)).messages).toEqual(messages);
  },
);

test.each(WRITABLE)('%s: a fork with attached messages has those, and no others', async (name: SetupName) => {
  const { sandbox, ref } = await withSession(name);
  const { messages } = await sandbox.rethread('show', ref);
  const fork = await sandbox.rethread(
    'fork',
    ref,
    '--attach',
    messages.find(says(FIRST.prompt)).id,
    '--no-launch',
  );
  expect(fork.continuity).toBe('attached');

  const terminal = sandbox.terminal(['rethread', 'resume', fork.ref]);
  await terminal.waitFor(
    (screen) => screen.replace(/Last reply: .*/, '').includes('The context is attached'),
    120_000,
  );
  const turns = await sandbox.converse(name, terminal, NEXT.prompt, NEXT.reply);
  expect(heard(turns)).toEqual([`user: ${FIRST.prompt}`, `user: ${NEXT.prompt}`]);
});

test.each([
  ['claude', '--resume'],
  ['codex', 'resume'],
])('%s: a session that is open outside Rethread gets no second writer', async (name: SetupName, resume) => {
  const { sandbox, ref, id } = await withSession(name);
  await goOn(sandbox, name, sandbox.terminal([name, resume, id]), LATER);
  const refused = await sandbox.run(['rethread', 'resume', ref]);
  expect(refused).toMatchObject({ code: 1, stderr: expect.stringMatching(/is open in .*\n.*rethread fork/) });

  // What a killed agent leaves behind does not count.
  await sandbox.killAll();
  expect(await sandbox.rethread('resume', ref, '--dry-run')).toMatchObject({ obstacle: null });
});
