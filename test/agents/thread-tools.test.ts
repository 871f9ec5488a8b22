import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { findAgent } from '../../src/core/agents/agents.ts';
import { threadServerForLaunch } from '../../src/core/context/thread-server.ts';
import { makeRepository } from '../support/repository.ts';
import { writeFiles } from '../support/scratch.ts';
import { codexStore } from '../support/stores/codex.ts';
import { openSandbox } from './support/sandbox.ts';
import { SETUPS } from './support/setups.ts';

/** Runs one prompt with what Rethread adds to a launch. */
async function launch(sandbox, name, args) {
  const { agent } = SETUPS[name];
  const added = threadServerForLaunch(
    { name: agent, agent: findAgent(agent), args: [], env: {} },
    sandbox.env,
  );
  Object.assign(sandbox.env, added.env);
  const { code, stdout, stderr } = await sandbox.run([agent, ...added.args, ...args]);
  expect(code, stdout + stderr).toBe(0);
}

test('Claude Code finds and reads a Codex session of its project, and none of another', async () => {
  const sandbox = await openSandbox('claude', 'codex');
  const { model } = sandbox;
  await sandbox.makeSession('codex', 'Name the shop marker', 'The marker is PELICAN-41.');
  const bank = makeRepository(path.join(sandbox.home, 'bank'));
  model.script('Name the bank marker', 'The marker is WALRUS-77.');
  await sandbox.run(['codex', ...SETUPS.codex.headless('Name the bank marker')], bank);
  const refOf = async (word) => (await sandbox.rethread('search', word)).sessions[0].ref;
  const [ours, theirs] = [await refOf('PELICAN'), await refOf('WALRUS')];

  const call = (tool, input) => ({ call: { name: `mcp__rethread__${tool}`, input } });
  const steps = [
    call('find_thread', { query: '"marker is"' }),
    call('read_thread', { ref: ours }),
    call('read_thread', { ref: theirs }),
  ];
  model.script('What did we settle on?', ...steps, 'Found it.');
  await launch(sandbox, 'claude', ['What did we settle on?', '-p', '--allowedTools', 'mcp__rethread']);

  const results = model
    .conversationAt('What did we settle on?')
    .filter(({ role }) => role === 'tool')
    .map(({ text }) => text);
  expect(results).toEqual([
    expect.stringMatching(/^1 session\.[^]*PELICAN-41/),
    expect.stringContaining('assistant\nThe marker is PELICAN-41.'),
    expect.stringContaining('No session of this project'),
  ]);
  expect(results.join()).not.toContain('WALRUS');
});

test.each([
  ['opencode', 'rethread_find_thread'],
  ['kilo', 'rethread_find_thread'],
  ['copilot', 'rethread-find_thread'],
  ['pi', 'mcp__rethread__find_thread'],
  ['qwen', 'mcp__rethread__find_thread'],
] as const)('%s gets the tools for one launch', async (name, tool) => {
  const sandbox = await openSandbox(name);
  writeFiles(
    sandbox.home,
    codexStore(1, ['Name the marker', 'It is PELICAN-41.'], { cwd: sandbox.project }).files,
  );
  sandbox.model.script('Look it up', { call: { name: tool, input: { query: 'PELICAN' } } }, 'Found it.');
  await launch(sandbox, name, SETUPS[name].headless('Look it up'));
  expect(JSON.stringify(sandbox.model.conversationAt('Look it up').slice(-2))).toContain('PELICAN-41');
});

// These offer MCP tools only inside a namespace or a script, so the server's own description is looked for.
test.each(['codex', 'opencode2'] as const)('%s connects to the server for one launch', async (name) => {
  const sandbox = await openSandbox(name);
  sandbox.model.script('Look it up', { call: SETUPS[name].shell('sleep 3') }, 'Done.');
  await launch(sandbox, name, SETUPS[name].headless('Look it up'));
  expect(sandbox.model.received("Finds and reads the user's earlier sessions")).toBe(true);
});

test.each(['claude', 'codex', 'gemini', 'grok', 'hermes', 'opencode'] as const)(
  '%s accepts what --print-config prints',
  async (name) => {
    const sandbox = await openSandbox(name);
    const { file, config } = await sandbox.rethread('mcp', '--print-config', name);
    const target = file.replace('~', sandbox.home);
    const before = fs.readFileSync(target, 'utf8');
    const merged = file.endsWith('.json')
      ? JSON.stringify({ ...JSON.parse(before), ...JSON.parse(config) })
      : `${before}\n${config}\n`;
    fs.writeFileSync(target, merged);
    const { stdout, stderr } = await sandbox.run([name, 'mcp', 'list']);
    expect(stdout + stderr).toMatch(/rethread +mcp/);
  },
);

test.each([
  ['claude', 'CLAUDE_CONFIG_DIR'],
  ['codex', 'CODEX_HOME'],
  ['opencode', 'XDG_CONFIG_HOME'],
] as const)('%s reads the file that --print-config names when %s moves it', async (name, variable) => {
  const sandbox = await openSandbox(name);
  sandbox.env[variable] = `${sandbox.home}/moved`;
  const { file, config } = await sandbox.rethread('mcp', '--print-config', name);
  writeFiles(sandbox.home, { [file.replace('~/', '')]: config });
  const { stdout, stderr } = await sandbox.run([name, 'mcp', 'list']);
  expect(stdout + stderr).toMatch(/rethread +mcp/);
});
