import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { filesOf, FIRST, goOn, heard, WHOLE_MEMORY, withSession, WRITABLE } from './support/carrying-on.ts';
import { SETUPS, type SetupName } from './support/setups.ts';

const STORES = {
  claude: '.claude/projects',
  codex: '.codex/sessions',
  gemini: '.gemini/tmp',
  copilot: '.copilot/session-state',
  pi: '.pi/agent/sessions',
  qwen: '.qwen/projects',
  grok: '.grok/sessions',
  kimi: '.kimi-code/sessions',
  omp: '.omp/agent/sessions',
};

async function remove(sandbox, name: SetupName, id: string) {
  if (name in STORES) fs.rmSync(path.join(sandbox.home, STORES[name]), { recursive: true });
  else expect(await sandbox.run([SETUPS[name].agent, 'session', 'delete', id])).toMatchObject({ code: 0 });
  await sandbox.killAll();
  expect((await sandbox.rethread('list')).sessions).toMatchObject([{ sourceGone: true }]);
}

test.each([...WRITABLE, 'qwen', 'grok', 'kilo', 'kimi', 'omp'])(
  '%s: resume offers to put back a deleted session, which the agent then remembers',
  async (name: SetupName) => {
    const { sandbox, ref, id } = await withSession(name);
    await remove(sandbox, name, id);

    const terminal = sandbox.terminal(['rethread', 'resume', ref], sandbox.home);
    await terminal.waitFor('1. Put it back and resume');
    terminal.press('enter');
    expect(heard(await goOn(sandbox, name, terminal))).toEqual(WHOLE_MEMORY);
    expect((await sandbox.rethread('list')).sessions).toMatchObject([{ ref, sourceGone: false }]);
  },
);

test.each(WRITABLE)('%s: a session is put back for a folder that has moved', async (name: SetupName) => {
  const { sandbox, ref, id } = await withSession(name);
  await remove(sandbox, name, id);
  // Within the project, which every agent trusts.
  const moved = path.join(sandbox.project, 'moved');
  fs.mkdirSync(moved);

  expect(await sandbox.rethread('put-back', ref, '--cwd', moved)).toMatchObject({ continuity: 'native' });
  const terminal = sandbox.terminal(['rethread', 'resume', ref], sandbox.home);
  const turns = await goOn(sandbox, name, terminal);
  expect(heard(turns)).toEqual(WHOLE_MEMORY);
  expect(terminal.screen() + JSON.stringify(turns)).toContain('project/moved');
  expect((await sandbox.rethread('list')).sessions).toMatchObject([{ ref, cwd: moved, sourceGone: false }]);
});

test('gemini: a session that it expired is put back, and survives a second launch', async () => {
  const { sandbox, ref, id } = await withSession('gemini');
  const [file] = filesOf(sandbox.home, id);
  const aged = new Date(Date.now() - 40 * 86_400_000).toISOString().slice(0, 10);
  fs.writeFileSync(file, fs.readFileSync(file, 'utf8').replace(/"\d{4}-\d\d-\d\dT/g, `"${aged}T`));
  await sandbox.rethread('refresh');
  await sandbox.makeSession('gemini', 'Count the otters.', 'There are nine.');
  expect(fs.existsSync(file)).toBe(false);

  const { warnings } = await sandbox.rethread('put-back', ref);
  expect(warnings).toContainEqual({ kind: 'differs', text: expect.stringContaining('recorded date') });
  await sandbox.makeSession('gemini', 'Count the seals.', 'There are two.');
  expect(fs.readFileSync(file, 'utf8')).toContain(FIRST.reply);

  const terminal = sandbox.terminal(['rethread', 'resume', ref]);
  expect(heard(await goOn(sandbox, 'gemini', terminal))).toEqual(WHOLE_MEMORY);
});

test('codex: a fork is put back with the ancestor that holds its earlier turns', async () => {
  const { sandbox, ref, id } = await withSession('codex');
  expect(await sandbox.run(['codex', 'exec', 'fork', id, 'Count the otters.'])).toMatchObject({ code: 0 });
  await sandbox.rethread('refresh');
  const fork = (await sandbox.rethread('list')).sessions.find(({ parent }) => parent === ref);
  fs.rmSync(path.join(sandbox.home, STORES.codex), { recursive: true });

  const terminal = sandbox.terminal(['rethread', 'resume', '--put-back', fork.ref]);
  expect(heard(await goOn(sandbox, 'codex', terminal))).toEqual(WHOLE_MEMORY);
});

test('codex: an archived session is unarchived, if the user agrees', async () => {
  const { sandbox, ref, id } = await withSession('codex');
  expect(await sandbox.run(['codex', 'archive', id])).toMatchObject({ code: 0 });
  const terminal = sandbox.terminal(['rethread', 'resume', ref]);
  await terminal.waitFor('1. Unarchive it and resume');
  terminal.press('enter');
  expect(heard(await goOn(sandbox, 'codex', terminal))).toEqual(WHOLE_MEMORY);
});
