import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { createDemoHome } from '../../../src/apps/demo/demo-home.ts';
import { diagnose } from '../../../src/core/history/diagnosis.ts';
import { History } from '../../../src/core/history/history.ts';
import { BIN, cleanEnv, cliIn } from '../../support/cli.ts';
import { selects } from '../../support/picker.ts';
import { scratchFolder, scratchHome } from '../../support/scratch.ts';
import { claudeStore } from '../../support/stores/claude.ts';
import { KEYS, openTerminal } from '../../support/terminal.ts';

/** A user who has sessions, an agent and variables of their own, none of which the demo may use. */
function user() {
  const home = scratchHome({
    ...claudeStore(1, ['My own work', 'Yes.']).files,
    'bin/claude': '#!/bin/sh\necho real agent\n',
  });
  fs.chmodSync(path.join(home, 'bin/claude'), 0o755);
  const env = {
    TMPDIR: scratchFolder(),
    CLAUDE_CONFIG_DIR: path.join(home, '.claude'),
    RETHREAD_HOME: path.join(home, 'data'),
  };
  const leftBehind = () => [
    ...fs.readdirSync(env.TMPDIR),
    ...fs.readdirSync(home).filter((name) => !['.claude', 'bin'].includes(name)),
  ];
  const open = () => openTerminal([process.execPath, BIN, 'demo'], { env: cleanEnv(home, env) });
  return { home, env, leftBehind, open };
}

test('resuming in the demo says what would run, and leaves nothing behind', async () => {
  const { open, leftBehind } = user();
  const picker = open();
  await picker.waitFor('made-up sessions');
  picker.type(`rollback${KEYS.enter}`);
  expect(await picker.exitCode()).toBe(0);
  expect(picker.screen()).toMatch(/no agent starts[^]*claude --mcp-config=\.\.\. --resume [\da-f-]{36}/);
  expect(picker.output()).not.toContain('real agent');
  expect(leftBehind()).toEqual([]);
});

test('the demo is removed after a deletion and a hang-up too', async () => {
  const { open, leftBehind } = user();
  const picker = open();
  await picker.waitFor(selects('claude'));
  picker.type(`${KEYS.tab}dy`);
  await picker.waitFor('Deleted:');
  expect(leftBehind()).toHaveLength(1);
  process.kill(picker.pid, 'SIGHUP');
  expect(await picker.exitCode()).toBe(129);
  expect(leftBehind()).toEqual([]);
});

test('off a terminal the demo prints its list', () => {
  const { home, env, leftBehind } = user();
  const { stdout, status } = cliIn(home, env).run('demo');
  expect(status).toBe(0);
  expect(stdout.trim().split('\n').length).toBeGreaterThanOrEqual(12);
  expect(stdout).not.toContain('My own work');
  expect(leftBehind()).toEqual([]);
});

test('the readers find every kind of thing in the made-up sessions, and no damage', async () => {
  const demo = await createDemoHome({});
  const history = new History(demo.env);
  onTestFinished(() => {
    history.close();
    demo.remove();
  });
  const sessions = history.list({ all: true });
  const partsOf = (agent) =>
    sessions
      .flatMap((session) => (session.agent === agent ? [...history.transcript(session.ref)] : []))
      .flatMap(({ parts }) => parts);
  expect(diagnose(history).damaged).toEqual([]);
  expect(new Set(sessions.map(({ relation }) => relation))).toEqual(new Set([null, 'fork', 'subagent']));
  expect(sessions.filter(({ sourceGone }) => sourceGone)).toHaveLength(1);
  expect(new Set(partsOf('claude').map(({ type }) => type))).toEqual(
    new Set(['text', 'reasoning', 'tool', 'plan']),
  );
  for (const agent of ['claude', 'codex', 'gemini', 'pi'])
    expect(
      partsOf(agent).some(({ diff }) => diff),
      agent,
    ).toBe(true);
});
