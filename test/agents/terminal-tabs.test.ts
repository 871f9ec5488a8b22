import { expect, test, vi } from 'vitest';
import { SETTINGS } from '../support/history.ts';
import { writeFiles } from '../support/scratch.ts';
import { serverIn } from '../support/server.ts';
import { openTerminalTab, viewTerminal } from '../support/terminal-tabs.ts';
import { openSandbox } from './support/sandbox.ts';
import { type SetupName, SETUPS } from './support/setups.ts';
import { promptIn, sendIn } from './support/tabs.ts';

/** The command with which each moves to a new session. */
const NEW_SESSION = {
  claude: '/clear',
  codex: '/new',
  pi: '/new',
  gemini: '/clear',
  opencode: '/new',
  opencode2: '/new',
  copilot: '/new',
  qwen: '/clear',
  grok: '/new',
} satisfies Partial<Record<SetupName, string>>;

const keyboardOf = (terminal) => ({
  screen: async () => terminal.screen(),
  paste: (text) => terminal.call('input', { data: `\x1b[200~${text}\x1b[201~` }),
  enter: () => terminal.call('input', { data: '\r' }),
  clearLine: () => terminal.call('input', { data: '\x15' }),
});

test.for(Object.entries(NEW_SESSION))(
  '%s is followed through %s, and resumed there',
  async ([name, command]) => {
    const { home, env, project, model, killAll } = await openSandbox(name);
    const server = serverIn(home, { env, cwd: project });
    const terminal = await openTerminalTab(await server.connect(), project, {
      kind: 'terminal',
      profile: SETUPS[name].agent,
    });
    await terminal.call('fit', { size: { cols: 120, rows: 50 } });
    const keyboard = keyboardOf(terminal);
    await promptIn(model, name, keyboard, 'Remember the avocet');
    const first = await terminal.bound();
    expect(terminal.view.notice).toBeUndefined();

    await expect.poll(() => terminal.tab.activity, { timeout: 30_000 }).toBeUndefined();
    const before = terminal.screen();
    await keyboard.paste(command);
    await terminal.shows(command);
    const isCleared = () => !terminal.screen().includes('avocet') || terminal.tab.ref !== first;
    await vi.waitFor(
      async () => {
        if (isCleared()) return;
        await keyboard.enter();
        throw new Error(`No new session:\n${before}\n${terminal.screen()}`);
      },
      { timeout: 30_000, interval: 2000 },
    );
    await promptIn(model, name, keyboard, 'Remember the dunlin');
    await terminal.bound(first);

    await killAll();
    const back = await viewTerminal(await server.connect(), terminal.id, project);
    await back.call('fit', { size: { cols: 120, rows: 50 } });
    await back.call('start');
    const sent = await promptIn(model, name, keyboardOf(back), 'Which bird was it');
    expect([sent.includes('dunlin'), sent.includes('avocet'), back.view.notice]).toEqual([
      true,
      false,
      undefined,
    ]);
  },
);

const ESCALATED = { cmd: 'touch made', sandbox_permissions: 'require_escalated', justification: 'Make it?' };

test.for([
  ['claude', ['--permission-mode', 'default'], SETUPS.claude.shell('touch made')],
  ['codex', ['--ask-for-approval', 'on-request'], { name: 'exec_command', input: ESCALATED }],
] as const)(
  '%s is waiting while it asks for permission, and running while it answers',
  async ([name, args, call]) => {
    const { home, env, project, model } = await openSandbox(name);
    writeFiles(home, { [SETTINGS]: { agents: { [name]: { args } } } });
    const client = await serverIn(home, { env, cwd: project }).connect();
    const terminal = await openTerminalTab(client, project, { kind: 'terminal', profile: name });
    await terminal.call('fit', { size: { cols: 120, rows: 50 } });
    const keyboard = keyboardOf(terminal);
    await terminal.shows(/for shortcuts|shift\+tab/);
    model.scriptSlowly('Take your time', 'Slowly. '.repeat(80));
    await sendIn(model, keyboard, 'Take your time');
    await terminal.until({ activity: 'running' });
    await expect.poll(() => terminal.tab.activity, { timeout: 60_000 }).toBeUndefined();
    model.script('Make a file', { call }, 'Made.');
    await sendIn(model, keyboard, 'Make a file');
    await terminal.until({ activity: 'waiting' });
  },
);
