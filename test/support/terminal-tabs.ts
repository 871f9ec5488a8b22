import path from 'node:path';
import xterm from '@xterm/headless';
import { expect } from 'vitest';
import { fakeAgent } from './fake-agent.ts';
import { scratchHome, writeFiles } from './scratch.ts';
import { serverIn } from './server.ts';

export const PATIENCE = { timeout: 45_000, interval: 25 };

/**
 * Stands in for Claude Code: the same arguments and files, and a reply that lists every prompt it remembers.
 * With a file `~/refuses`, it fails on an argument that starts with that file's text. With `~/silent`, it keeps no note.
 */
const CLAUDE = String.raw`
const [fs, path, { randomUUID }] = ['fs', 'path', 'crypto'].map(require);
const inHome = (...names) => path.join(process.env.HOME, ...names);
const read = (file) => (fs.existsSync(file) ? fs.readFileSync(file, 'utf8') : '');
const write = (file, text) => (fs.mkdirSync(path.dirname(file), { recursive: true }), fs.writeFileSync(file, text));
const after = (flag) => (run.args.includes(flag) ? run.args[run.args.indexOf(flag) + 1] : undefined);
const refused = read(inHome('refuses'));
if (refused && run.args.some((arg) => arg.startsWith(refused))) (console.log('error: no ' + refused), process.exit(1));
let id = after('--resume') ?? after('--session-id') ?? randomUUID();
const log = () => inHome('.claude/projects', run.cwd.replace(/[^A-Za-z0-9]/g, '-'), id + '.jsonl');
const rows = () => read(log()).split('\n').filter(Boolean).map(JSON.parse);
const note = (status) =>
  fs.existsSync(inHome('silent')) ||
  write(inHome('.claude/sessions', process.pid + '.json'), JSON.stringify({ pid: process.pid, sessionId: id, status }));
const add = (role, content) => {
  const links = { uuid: randomUUID(), parentUuid: rows().at(-1)?.uuid ?? null, sessionId: id };
  const row = { type: role, ...links, cwd: run.cwd, timestamp: new Date(), message: { role, content } };
  write(log(), read(log()) + JSON.stringify(row) + '\n');
};
note('idle');
console.log('\x1b[1;35mready\x1b[0m ' + id);
require('readline').createInterface({ input: process.stdin }).on('line', (line) => {
  if (line === '/exit') process.exit(0);
  if (line === '/clear') return (id = randomUUID()), note('idle'), console.log('\x1bccleared');
  if (line.startsWith('/status ')) return note(line.slice(8)), console.log('noted');
  if (line.startsWith('unsaved')) return console.log('lost');
  add('user', line);
  add('assistant', [{ type: 'text', text: 'Noted.' }]);
  console.log('remembers: ' + rows().filter(({ type }) => type === 'user').map(({ message }) => message.content) + '.');
});
`;

const SHELL_ENV = (home) => ({ SHELL: '/bin/sh', PS1: '$ ', PATH: `${home}/bin:/usr/bin:/bin` });

/** A home with a project and that agent. `runs` gives how the agent was started. */
export function terminalHome(files = {}) {
  const home = scratchHome({ 'project/readme.md': '', ...files });
  const runs = fakeAgent(home, 'claude', CLAUDE);
  fakeAgent(
    home,
    'rethread',
    `require(${JSON.stringify(path.resolve(import.meta.dirname, '../../bin/rethread.cjs'))})`,
  );
  return { home, cwd: path.join(home, 'project'), runs, env: SHELL_ENV(home) };
}

export const linesOf = ({ buffer: { active } }) =>
  Array.from({ length: active.length }, (_, row) => active.getLine(row).translateToString(true));

/** Shows a terminal as a window would, but starts nothing. */
export async function viewTerminal(client, id, worktree) {
  const display = new xterm.Terminal({ allowProposedApi: true });
  const viewer = crypto.randomUUID();
  const terminal = {
    id,
    view: undefined,
    tab: undefined,
    call: (name, input = {}) => client.call(`terminal.${name}`, { id, ...input }),
    text: () => linesOf(display).join('\n').trim(),
    screen: () => linesOf(display).slice(-display.rows).join('\n'),
    shows: (text) => expect.poll(terminal.text, PATIENCE).toMatch(text),
    until: (wanted) =>
      expect.poll(() => ({ ...terminal.tab, ...terminal.view }), PATIENCE).toMatchObject(wanted),
    async say(line, reply) {
      await terminal.call('input', { data: `${line}\r` });
      await terminal.shows(reply);
    },
    /** Waits until the tab is bound to a session other than this one, and gives its ref. */
    async bound(other?) {
      await expect.poll(() => terminal.tab.ref ?? other, PATIENCE).not.toBe(other);
      return terminal.tab.ref;
    },
  };
  client.subscribe('terminal.watch', { id }, (view) => (terminal.view = view));
  client.subscribe(
    'workspace.watch',
    { worktree },
    ({ tabs }) => (terminal.tab = tabs.find((tab) => tab.id === id)),
  );
  client.subscribe('terminal.frames', { id, viewer }, ({ cols, rows, data, isWhole }) => {
    if (isWhole) display.reset();
    display.resize(cols, rows);
    display.write(data, () => void terminal.call('taken', { viewer }).catch(() => undefined));
  });
  await terminal.until({ id, phase: expect.any(String) });
  return terminal;
}

export async function openTerminalTab(client, worktree, fields) {
  const { tab } = await client.call('tab.open', { worktree, ...fields });
  const terminal = await viewTerminal(client, tab.id, worktree);
  await terminal.call('start');
  return terminal;
}

/** A server in a `terminalHome`. */
export async function startTerminals(files = {}, variables = {}) {
  const place = terminalHome(files);
  const { home, cwd, env } = place;
  const server = serverIn(home, { cwd, env: { ...env, ...variables } });
  const bench = {
    ...place,
    server,
    client: await server.connect(),
    write: (more) => writeFiles(home, more),
    open: (fields) => openTerminalTab(bench.client, cwd, fields),
    /** A new tab of the agent, after this prompt if one is given. */
    async openAgent(prompt?) {
      const terminal = await bench.open({ kind: 'terminal', profile: 'claude' });
      await terminal.shows('ready');
      if (prompt) await terminal.say(prompt, `remembers: ${prompt}.`).then(() => terminal.bound());
      return terminal;
    },
    /** Ends the server, does something meanwhile, and shows these tabs in a new one. */
    async restart(terminals, { end = server.stop, meanwhile = () => {} } = {}) {
      await end();
      meanwhile();
      bench.client = await server.connect();
      return Promise.all(terminals.map(({ id }) => viewTerminal(bench.client, id, cwd)));
    },
  };
  return bench;
}
