import { spawn, spawnSync } from 'node:child_process';
import { createInterface } from 'node:readline';
import { expect, onTestFinished, test } from 'vitest';
import { threadServerForAcp } from '../../src/core/context/thread-server.ts';
import { BIN, cleanEnv, cliIn } from '../support/cli.ts';
import { connectMcp, mcpServerIn } from '../support/mcp.ts';
import { git, makeRepository } from '../support/repository.ts';
import { scratchHome, writeFiles } from '../support/scratch.ts';
import { claudeStore } from '../support/stores/claude.ts';
import { codexStore } from '../support/stores/codex.ts';

function twoProjects() {
  const home = scratchHome();
  const [shop, bank] = ['shop', 'bank'].map((name) => makeRepository(`${home}/${name}`));
  git(shop, 'worktree', 'add', '../shop-fix');
  const ours = codexStore(1, ['Which password rule?', 'We chose marker PELICAN-41.'], {
    cwd: `${home}/shop-fix`,
  });
  const theirs = codexStore(2, ['Plan the vault', 'We chose marker WALRUS-77.'], { cwd: bank });
  writeFiles(home, { ...ours.files, ...theirs.files });
  return { home, shop, bank, ours, theirs };
}

test.each(['legacy', 'auto'])(
  'the official client (%s handshake) reads this project and no other',
  async (mode) => {
    const { home, shop, ours, theirs } = twoProjects();
    const { client, call } = await connectMcp(mcpServerIn(home, shop), { versionNegotiation: { mode } });
    expect((await client.listTools()).tools).toMatchObject([
      { name: 'find_thread', annotations: { readOnlyHint: true, openWorldHint: false } },
      { name: 'read_thread', annotations: { readOnlyHint: true }, inputSchema: { required: ['ref'] } },
      { name: 'list_work', annotations: { readOnlyHint: true } },
      { name: 'blame_thread', annotations: { readOnlyHint: true } },
    ]);

    const found = await call('find_thread', { query: 'marker', agent: 'codex' });
    expect(found.text).toContain(ours.ref);
    expect(found.text).toMatch(
      /<quoted-history>[^]*message 2 of 2, assistant.*PELICAN-41[^]*<\/quoted-history>/,
    );
    expect((await call('read_thread', { ref: ours.ref })).text).toContain('PELICAN-41');

    for (const query of [
      'marker',
      'WALRUS',
      'walrsu',
      'marker walrsu pelican',
      'dir:bank',
      `dir:${home}`,
      '',
    ])
      expect((await call('find_thread', { query })).text).not.toMatch(/walrus|vault|bank/i);
    const refused = await call('read_thread', { ref: theirs.ref });
    expect(refused.isError).toBe(true);
    expect(refused).toEqual(await call('read_thread', { ref: 'codex:none' }));
    // A start that both refs share is not ambiguous, or it would tell that the other exists.
    expect((await call('read_thread', { ref: 'codex:0' })).text).toContain('PELICAN-41');
  },
);

test('--all-projects reads every project, and sessions that began after the server', async () => {
  const { home, shop, bank, theirs } = twoProjects();
  const { call } = await connectMcp(mcpServerIn(home, shop, '--all-projects'));
  expect((await call('read_thread', { ref: theirs.ref })).text).toContain('WALRUS-77');
  writeFiles(home, claudeStore(3, ['About the heron', 'Done.'], { cwd: bank }).files);
  expect((await call('find_thread', { query: 'heron' })).text).toContain('About the heron');
});

test('a session that was read before is read with what has been added since', async () => {
  const talk = ['About the heron', 'It is grey.', 'And the egret?', 'It is white.'];
  const { ref, files } = claudeStore(1, talk.slice(0, 2));
  const home = scratchHome(files);
  const { call } = await connectMcp(mcpServerIn(home, home, '--all-projects'));
  expect((await call('read_thread', { ref })).text).toContain('2 messages');
  writeFiles(home, claudeStore(1, talk).files);
  expect((await call('read_thread', { ref })).text).toContain('It is white.');
});

test('bad input is an error that the model can read, and the server goes on', async () => {
  const { home, shop, ours } = twoProjects();
  const { call } = await connectMcp(mcpServerIn(home, shop));
  for (const [input, cause] of [
    [{ max_tokens: 1 }, 'max_tokens'],
    [{ cursor: 'x' }, 'not a cursor'],
    [{ page: 9 }, '1 page'],
    [{ around: 9 }, '2 messages'],
  ] as const)
    expect(await call('read_thread', { ref: ours.ref, ...input })).toEqual({
      isError: true,
      text: expect.stringContaining(cause),
    });
  expect((await call('find_thread', { after: 'soonish' })).isError).toBe(true);
});

test('the description for ACP serves its folder, wherever the agent starts it', async () => {
  const { home, shop, bank } = twoProjects();
  const { command, args, env } = threadServerForAcp(shop, cleanEnv(home));
  const variables = Object.fromEntries(env.map(({ name, value }) => [name, value]));
  const { call } = await connectMcp({ command, args, cwd: bank, env: { ...cleanEnv(bank), ...variables } });
  const { text } = await call('find_thread', { query: 'marker' });
  expect(text).toContain('PELICAN-41');
  expect(text).not.toContain('WALRUS');
});

test('the server ends with its input, having printed nothing', () => {
  const home = scratchHome();
  const outcome = spawnSync(process.execPath, [BIN, 'mcp'], {
    env: cleanEnv(home),
    cwd: home,
    input: '',
    encoding: 'utf8',
    timeout: 50_000,
  });
  expect(outcome).toMatchObject({ status: 0, stdout: '' });
});

test('--print-config prints settings that start the server', async () => {
  const { home, shop } = twoProjects();
  const { stdout, stderr } = cliIn(home).run('mcp', '--print-config', 'claude', '--all-projects');
  expect(stderr).toContain('~/.claude.json');
  const { call } = await connectMcp({
    ...JSON.parse(stdout).mcpServers.rethread,
    cwd: shop,
    env: cleanEnv(home),
  });
  expect((await call('find_thread', { query: 'marker' })).text).toContain('WALRUS-77');
  expect(cliIn(home).run('mcp', '--print-config', 'nobody')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('claude, codex'),
  });
});

test.each([
  ['2024-11-05', '2024-11-05'],
  ['2025-06-18', '2025-06-18'],
  ['1999-01-01', '2025-11-25'],
])('a client of version %s gets %s, and the protocol’s own errors', async (asked, agreed) => {
  const home = scratchHome();
  const { command, args, ...options } = mcpServerIn(home, home);
  const server = spawn(command, args, options);
  onTestFinished(() => void server.kill());
  const lines = createInterface({ input: server.stdout })[Symbol.asyncIterator]();
  async function request(method, params = {}) {
    server.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', id: method, method, params })}\n`);
    const { result, error } = JSON.parse((await lines.next()).value);
    return result ?? error.code;
  }
  const hello = { protocolVersion: asked, capabilities: {}, clientInfo: { name: 'test', version: '1' } };
  const { protocolVersion, capabilities } = await request('initialize', hello);
  expect([protocolVersion, capabilities]).toEqual([agreed, { tools: { listChanged: false } }]);
  expect(await request('ping')).toEqual({});
  expect(await request('tools/list')).not.toHaveProperty('nextCursor');
  expect(await request('tools/call', { name: 'missing' })).toBe(-32_602);
  expect(await request('resources/list')).toBe(-32_601);
  expect(await request('tools/call', { name: 'find_thread' })).not.toHaveProperty('isError', true);
});
