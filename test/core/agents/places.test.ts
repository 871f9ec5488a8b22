import path from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { conversations } from '../../../src/core/agents/kiro/database.ts';
import { cliIn } from '../../support/cli.ts';
import { scratchHome } from '../../support/scratch.ts';
import { piStore } from '../../support/stores/pi.ts';
import { qwenStore } from '../../support/stores/qwen.ts';

test.each([
  ['QWEN_HOME', '.qwen', qwenStore],
  ['PI_CODING_AGENT_DIR', '.pi/agent', piStore],
])('a relative %s starts from the current folder', (variable, usual, build) => {
  const store = build(1, ['hello', 'hi']);
  const home = scratchHome({ [store.file.replace(usual, 'work/state')]: store.rows });
  const { json } = cliIn(home, { [variable]: 'state' }, path.join(home, 'work'));
  expect(json('list').sessions).toMatchObject([{ id: store.id }]);
});

test.each([
  ['linux', '/data/kiro-cli'],
  ['darwin', '/home/dev/Library/Application Support/kiro-cli'],
] as const)("with XDG_DATA_HOME set on %s, Kiro's database is in %s", (system, folder) => {
  const platform = vi.spyOn(process, 'platform', 'get').mockReturnValue(system);
  onTestFinished(() => platform.mockRestore());
  expect(conversations.root({ XDG_DATA_HOME: '/data' }, '/home/dev')).toBe(folder);
});
