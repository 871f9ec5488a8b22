import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { writeFiles } from '../support/scratch.ts';
import { claudeStore } from '../support/stores/claude.ts';
import { vscodeStore } from '../support/stores/vscode.ts';
import { FIRST, goOn, heard, LATER, NEXT, TOOL, withSession, WRITABLE } from './support/carrying-on.ts';
import { openSandbox } from './support/sandbox.ts';
import { SETUPS, type SetupName } from './support/setups.ts';

const SECRET = ['ghp', 'R7kq2Lm9Xv4Tz8Wb1Nc6Yd3Hs5Jf0Pa2Ge7U'].join('_');
const REASONING = 'Ask the almanac.';

/** A real session of another agent, with a secret in the prompt, the command, its output and the reply. */
async function withSecret(target: SetupName) {
  const source = target === 'pi' ? 'claude' : 'pi';
  const sandbox = await openSandbox(source, target);
  const call = SETUPS[source].shell(`${TOOL.command} ${SECRET}`);
  await sandbox.makeSession(
    source,
    `${FIRST.prompt} Use ${SECRET}`,
    { reasoning: REASONING, call },
    `${FIRST.reply} I used ${SECRET}`,
  );
  const [{ ref }] = (await sandbox.rethread('list')).sessions;
  sandbox.model.requests.length = 0;
  return { sandbox, ref };
}

async function expectLinked(sandbox, name: SetupName, parent: string) {
  const latest = async () => (await sandbox.rethread('list')).sessions[0];
  await expect
    .poll(latest, { timeout: 30_000, interval: 500 })
    .toMatchObject({ agent: SETUPS[name].agent, parent, relation: 'handoff' });
  expect((await latest()).title).not.toContain('rethread-context');
}

test.each(WRITABLE)('%s: a handoff arrives as earlier turns, without the secret', async (name: SetupName) => {
  const { sandbox, ref } = await withSecret(name);
  const terminal = sandbox.terminal(['rethread', 'fork', '--last', '--to', SETUPS[name].agent]);
  expect(heard(await goOn(sandbox, name, terminal))).toEqual([
    `user: ${FIRST.prompt}`,
    `assistant: ${TOOL.output}`,
    `assistant: ${FIRST.reply}`,
    `user: ${NEXT.prompt}`,
  ]);
  expect(terminal.output()).toContain('copied: ');
  expect([SECRET, REASONING].filter(sandbox.model.received)).toEqual([]);
  await expectLinked(sandbox, name, ref);
});

test('a chat of VS Code is carried into Claude Code', async () => {
  const sandbox = await openSandbox('claude');
  const store = vscodeStore(1, [FIRST.prompt, FIRST.reply], { cwd: sandbox.project });
  writeFiles(sandbox.home, store.files);
  const terminal = sandbox.terminal(['rethread', 'resume', store.ref]);
  await terminal.waitFor(/1\. Hand off to Claude Code[^]*Choose a number/);
  terminal.type('1\r');
  expect(heard(await goOn(sandbox, 'claude', terminal))).toEqual([
    `user: ${FIRST.prompt}`,
    `assistant: ${FIRST.reply}`,
    `user: ${NEXT.prompt}`,
  ]);
  await expectLinked(sandbox, 'claude', store.ref);
});

test('copied: the model gets nothing that the plan says is left out', async () => {
  const sandbox = await openSandbox('gemini');
  const long = `${LATER.reply} ${'It dives and dives. '.repeat(500)}`;
  const store = claudeStore(1, [FIRST.prompt, long, LATER.prompt, long, '/etc/tides is wrong', FIRST.reply], {
    cwd: sandbox.project,
  });
  writeFiles(sandbox.home, store.files);
  const fork = await sandbox.rethread('fork', store.ref, '--to', 'gemini', '--budget', '1000', '--no-launch');
  expect(fork.warnings).toMatchObject([{ kind: 'left-out', text: expect.stringContaining('2 messages') }]);

  const turns = await goOn(sandbox, 'gemini', sandbox.terminal(['rethread', 'resume', fork.ref]));
  expect(heard(turns)).toEqual([
    `user: ${FIRST.prompt}`,
    `user: ${LATER.prompt}`,
    `assistant: ${FIRST.reply}`,
    `user: ${NEXT.prompt}`,
  ]);
  expect([fork.warnings[0].text, '/etc/tides is wrong'].every(sandbox.model.received)).toBe(true);
});

test('attached: Qwen Code is sent the file with its first prompt, without the secret', async () => {
  const { sandbox, ref } = await withSecret('qwen');
  const plan = await sandbox.rethread('fork', ref, '--to', 'qwen', '--dry-run');
  expect(plan.continuity).toBe('attached');
  expect(plan.command.join(' ')).not.toContain(FIRST.prompt);

  const terminal = sandbox.terminal(['rethread', 'fork', ref, '--to', 'qwen']);
  await terminal.waitFor('Noted.', 120_000);
  expect(heard(await sandbox.converse('qwen', terminal, NEXT.prompt, NEXT.reply))).toEqual(
    [FIRST.prompt, TOOL.output, FIRST.reply, NEXT.prompt].map((text) => `user: ${text}`),
  );
  expect([SECRET, REASONING].filter(sandbox.model.received)).toEqual([]);
  await expectLinked(sandbox, 'qwen', ref);
});

test.each(['grok', 'kilo', 'omp'] as const)('attached: %s is told where the file is', async (name) => {
  const { sandbox, ref } = await withSecret(name);
  const terminal = sandbox.terminal(['rethread', 'fork', ref, '--to', name]);
  await terminal.waitFor('Noted.', 120_000);
  const sent = sandbox.model.conversationAt('The conversation so far').map(({ text }) => text);
  const attached = fs.readFileSync(/is in the file (.+)/.exec(sent.join('\n'))[1], 'utf8');
  expect(attached).toContain(FIRST.reply);
  expect(attached).not.toContain(SECRET);
  // These pick their own id, so the session is linked only once they have left.
  if (name !== 'grok') terminal.press('ctrlD');
  await expectLinked(sandbox, name, ref);
});

test('fresh: the model gets nothing of a session of which only the prompts are left', async () => {
  const { sandbox, ref, id } = await withSession('claude');
  for (const folder of ['.claude/projects', '.local/share/rethread'])
    fs.rmSync(path.join(sandbox.home, folder), { recursive: true });
  const prompt = { display: FIRST.prompt, timestamp: Date.now(), project: sandbox.project, sessionId: id };
  writeFiles(sandbox.home, { '.claude/history.jsonl': [prompt] });
  expect(await sandbox.rethread('resume', ref, '--dry-run')).toMatchObject({ continuity: 'fresh' });

  const terminal = sandbox.terminal(['rethread', 'resume', ref, '--fresh']);
  expect(heard(await sandbox.converse('claude', terminal, NEXT.prompt, NEXT.reply))).toEqual([
    `user: ${NEXT.prompt}`,
  ]);
});
