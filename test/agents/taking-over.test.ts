import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { git } from '../support/repository.ts';
import { writeFiles } from '../support/scratch.ts';
import { claudeStore } from '../support/stores/claude.ts';
import { filesOf, FIRST, NEXT, withSession } from './support/carrying-on.ts';
import { openSandbox } from './support/sandbox.ts';
import { SETUPS, type SetupName } from './support/setups.ts';

const PATIENCE = 40_000;
const REQUEST = 'Checkout rounds down. Mend it, and never force push.';
const LIMIT = 'You have hit your usage limit. Quota exceeded, limit: 0';
const TASKS = [
  ['Find the rounding', 'completed'],
  ['Mend the total', 'in_progress'],
];

const taskCall = (name: string, list: string, field: string) => ({
  name,
  input: { [list]: TASKS.map(([text, status]) => ({ [field]: text, status })) },
});
const TASK_CALLS = {
  claude: [
    ...TASKS.map(([subject]) => ({ name: 'TaskCreate', input: { subject, description: subject } })),
    ...TASKS.map(([, status], at) => ({ name: 'TaskUpdate', input: { taskId: `${at + 1}`, status } })),
  ],
  codex: [taskCall('update_plan', 'plan', 'step')],
  gemini: [taskCall('write_todos', 'todos', 'description')],
};

/** Starts an agent through Rethread with a prompt, and gives all that the model was sent with that. */
async function sentWithPrompt(sandbox, ...args: string[]) {
  sandbox.model.script(NEXT.prompt, NEXT.reply);
  const terminal = sandbox.terminal(['rethread', args[0], '--prompt', NEXT.prompt, ...args.slice(1)]);
  await terminal.waitFor(() => sandbox.model.received(NEXT.prompt), PATIENCE);
  await terminal.waitFor(NEXT.reply, PATIENCE);
  return sandbox.model.requests
    .map(({ turns }) => turns.map(({ text }) => text).join('\n'))
    .filter((request) => request.includes(NEXT.prompt))
    .join('\n');
}

test.each([
  ['claude', 'codex'],
  ['codex', 'gemini'],
  ['codex', 'claude'],
  ['gemini', 'claude'],
])(
  '%s runs into its usage limit, and %s is given each part of the state',
  async (from: SetupName, to: SetupName) => {
    const sandbox = await openSandbox(from, to);
    const { project, home, env, model } = sandbox;
    Object.assign(env, { CLAUDE_CODE_ENABLE_TODO_TOOLS: '1', CLAUDE_CODE_MAX_RETRIES: '0' });
    if (from === 'codex')
      fs.appendFileSync(path.join(home, '.codex/config.toml'), '[tools.update_plan]\nenabled = true\n');
    writeFiles(project, {
      'cart.ts': 'floor\n',
      'test.js':
        'console.log("a frame\\n".repeat(900), "expected:", 5 * 10 + ", actual: 10"); process.exitCode = 1',
    });
    git(project, 'checkout', '-b', 'rounding');
    const commands = [
      'git add . && git -c user.name=T -c user.email=t@example.com commit -m "Add a test"',
      'sed -i s/floor/round/ cart.ts',
      'node test.js',
    ];
    const calls = [...TASK_CALLS[from], ...commands.map((command) => SETUPS[from].shell(command))];
    model.script(REQUEST, ...calls.map((call) => ({ call })), { limit: LIMIT });
    const unconfined = from === 'codex' ? ['--dangerously-bypass-approvals-and-sandbox'] : [];
    expect((await sandbox.run([from, ...SETUPS[from].headless(REQUEST), ...unconfined])).code).not.toBe(0);
    const [{ ref }] = (await sandbox.rethread('list')).sessions;

    const sent = await sentWithPrompt(sandbox, 'fork', ref, '--to', to);
    const state = /State of the work at the end[^]*/.exec(sent)?.[0];
    for (const part of [
      // Gemini CLI does not record the error.
      from === 'gemini' ? 'Stopped: The work was cut off' : 'Stopped: The work was cut off by a usage limit',
      `Last request: ${REQUEST}`,
      /\[done] Find the rounding\s+- \[in progress] Mend the total/,
      /Last failure: node test.js[^]*expected: 50, actual: 10/,
      /Files changed: cart.ts, test.js/,
      /Branch: rounding/,
      /Uncommitted now: 1 file \(\+1 -1\)\s+M cart.ts/,
      /Commits made: [\da-f]{7} Add a test/,
    ])
      expect.soft(state).toMatch(part);
    expect(sent).toContain(`rethread read ${ref}`);
  },
);

test.each(['gemini', 'qwen'])(
  '%s: a long handoff with a prompt arrives whole, as files',
  async (name: SetupName) => {
    const sandbox = await openSandbox(name);
    const prompts = Array.from(
      { length: 12 },
      (_, at) => `${'a line\n'.repeat(250)}${'a word '.repeat(500)}end-${at}.`,
    );
    const store = claudeStore(
      1,
      prompts.flatMap((prompt) => [prompt, 'Yes.']),
      { cwd: sandbox.project },
    );
    writeFiles(sandbox.home, store.files);
    const sent = await sentWithPrompt(sandbox, 'fork', store.ref, '--to', name);
    expect(prompts.map((_, at) => `end-${at}.`).filter((end) => !sent.includes(end))).toEqual([]);
  },
);

test('codex: a handoff opens under a profile with another provider', async () => {
  const sandbox = await openSandbox('codex');
  const store = claudeStore(1, [FIRST.prompt, FIRST.reply], { cwd: sandbox.project });
  const profile = `model_provider = "work"\n[model_providers.work]\nname = "work"\nbase_url = "${sandbox.model.url}/v1"\nwire_api = "responses"\n`;
  writeFiles(sandbox.home, { ...store.files, '.codex/work.config.toml': profile });
  expect(
    await sentWithPrompt(sandbox, 'fork', store.ref, '--to', 'codex', '--', '--profile', 'work'),
  ).toContain(FIRST.reply);
});

test.each(['copilot', 'opencode2', 'pi', 'qwen', 'omp'])(
  "%s: resume passes a prompt and the project's notes",
  async (name: SetupName) => {
    const { sandbox, ref } = await withSession(name);
    await sandbox.rethread('memory', 'add', 'Totals are in "cents".');
    expect(await sentWithPrompt(sandbox, 'resume', ref)).toContain('Totals are in "cents".');
  },
);

// It sends the notes as a system turn within the conversation, which the scripted model does not report.
test("claude: resume passes a prompt, and the project's notes enter the session", async () => {
  const { sandbox, ref, id } = await withSession('claude');
  await sandbox.rethread('memory', 'add', 'Totals are in cents.');
  expect(await sentWithPrompt(sandbox, 'resume', ref)).toContain(FIRST.reply);
  const recorded = () =>
    filesOf(sandbox.home, id)
      .map((file) => fs.readFileSync(file, 'utf8'))
      .join();
  await expect.poll(recorded, { timeout: PATIENCE }).toContain('Totals are in cents.');
});

test.each(['codex', 'opencode', 'grok'])(
  "%s: a handoff passes a prompt and the project's notes",
  async (name: SetupName) => {
    const sandbox = await openSandbox(name);
    const store = claudeStore(1, [FIRST.prompt, FIRST.reply], { cwd: sandbox.project });
    writeFiles(sandbox.home, store.files);
    await sandbox.rethread('memory', 'add', 'Totals are in "cents".');
    expect(await sentWithPrompt(sandbox, 'fork', store.ref, '--to', name)).toContain(
      'Totals are in "cents".',
    );
  },
);

test.each(['claude', 'codex', 'gemini', 'copilot', 'opencode2', 'qwen', 'grok', 'kilo', 'droid'])(
  '%s: mcp install registers the server, and can be run again',
  async (name: SetupName) => {
    const sandbox = await openSandbox(name);
    sandbox.env.XDG_CACHE_HOME = path.join(sandbox.home, 'my cache');
    const install = () =>
      sandbox.run(['rethread', 'mcp', 'install', SETUPS[name].agent, '--all-projects', '--json']);
    const [first, second] = [await install(), await install()];
    expect([first, second]).toMatchObject([{ code: 0 }, { code: 0 }]);
    const settings = fs.readFileSync(JSON.parse(first.stdout).file.replace('~', sandbox.home), 'utf8');
    expect(settings).toMatch(/"rethread",?\s[^]*"mcp",\s*"--all-projects"/);
    expect(settings).toContain('my cache');
  },
);
