import { expect, test } from 'vitest';
import { FIRST, goOn, heard, LATER, WHOLE_MEMORY, withSession, WRITABLE } from './support/carrying-on.ts';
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

test.each(['claude', 'codex', 'opencode', 'pi', 'qwen', 'grok'])(
  "%s: a fork at the end is the agent's own",
  async (name: SetupName) => {
    const { sandbox, ref } = await withSession(name);
    const { messages } = await sandbox.rethread('show', ref);
    const plan = await sandbox.rethread('fork', ref, '--dry-run');
    expect(plan).toMatchObject({
      continuity: 'native',
      steps: [],
    });

    const terminal = sandbox.terminal(['rethread', 'fork', ref]);
    const forks = async () =>
      (await sandbox.rethread('list')).sessions.filter(({ parent }) => parent === ref);
    if (!plan.reason.includes('at its first prompt')) await expect.poll(forks, POLL).toHaveLength(1);
    expect(heard(await goOn(sandbox, name, terminal))).toEqual(WHOLE_MEMORY);
    await expect.poll(forks, POLL).toHaveLength(1);
    expect((await sandbox.rethread('show', ref)).messages).toEqual(messages);
  },
);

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
