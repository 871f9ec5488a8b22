import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { findAgent } from '../../../src/core/agents/agents.ts';
import { shellLine } from '../../../src/core/continuity/shell-line.ts';
import { cleanEnv, cliIn } from '../../support/cli.ts';
import { fakeAgent, withoutTools } from '../../support/fake-agent.ts';
import { scratchFolder, writeFiles } from '../../support/scratch.ts';
import { claudeStore } from '../../support/stores/claude.ts';
import { STORE_BUILDERS } from '../../support/stores/every-agent.ts';

const FOLDER = 'it\'s "a" $(touch owned) `touch owned`; -x';

/** The store's files, with another id of the same length in every name and byte. */
function withId({ id, files }, other) {
  const swapped = (content) =>
    content instanceof Uint8Array
      ? Buffer.from(Buffer.from(content).toString('latin1').replaceAll(id, other), 'latin1')
      : JSON.parse(JSON.stringify(content).replaceAll(id, other));
  return Object.fromEntries(
    Object.entries(files).map(([name, content]) => [swapped(name), swapped(content)]),
  );
}

const RESUMABLE = Object.entries(STORE_BUILDERS).filter(([name]) => 'resume' in findAgent(name));

test.each(RESUMABLE)('an id that starts with - is no option to %s', (agent, build) => {
  const home = scratchFolder();
  const store = build(1, ['Feed the marmot', 'Fed.'], { cwd: home });
  const id = `-${store.id.slice(1)}`;
  const cli = cliIn(writeFiles(home, withId(store, id)));
  for (const action of ['resume', 'fork']) {
    const { command } = cli.json(action, `${agent}:${id}`, '--dry-run');
    const options = command.includes('--') ? command.slice(0, command.indexOf('--')) : command;
    expect(options).not.toContain(id);
    if (action === 'resume') expect(command.join(' ')).toContain(id);
  }
});

test('a folder with quotes and substitutions reaches the agent as it is, directly and through a shell', () => {
  const home = scratchFolder();
  const cwd = path.join(home, FOLDER);
  fs.mkdirSync(cwd);
  const store = claudeStore(1, ['Feed the marmot', 'Fed.'], { cwd });
  const runs = withoutTools(fakeAgent(writeFiles(home, store.files), 'claude'));
  cliIn(home).run('resume', store.ref, '--', FOLDER);
  const args = ['--resume', store.id, FOLDER];
  const line = shellLine({ cwd, command: ['claude', ...args], env: { CLAUDE_CONFIG_DIR: FOLDER } });
  execFileSync('/bin/sh', ['-c', line], { env: cleanEnv(home), cwd: home });
  expect(runs()).toMatchObject([
    { cwd, args },
    { cwd, args, env: { CLAUDE_CONFIG_DIR: FOLDER } },
  ]);
});
