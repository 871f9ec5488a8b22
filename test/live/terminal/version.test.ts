import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { fakeAgent } from '../../support/fake-agent.ts';
import { SETTINGS } from '../../support/history.ts';
import { scratchHome } from '../../support/scratch.ts';
import { serverIn } from '../../support/server.ts';
import { PATIENCE } from '../../support/terminal-tabs.ts';

const SLOW_TO_SAY = `
if (!run.args.includes('--version')) setInterval(() => {}, 1000);
else setInterval(() => require('node:fs').existsSync('go') && (console.log('2.0.1'), process.exit()), 20);`;

test('the server answers while an agent is slow to say its version, and asks it once', async () => {
  const home = scratchHome({
    [SETTINGS]: { agents: { opencode: { command: 'wrapper', args: ['opencode'] } } },
  });
  const runs = fakeAgent(home, 'wrapper', SLOW_TO_SAY);
  const client = await serverIn(home, { cwd: home }).connect();
  const { tab } = await client.call('tab.open', { worktree: home, kind: 'terminal', profile: 'opencode' });
  const started = client.call('terminal.start', { id: tab.id });
  await expect.poll(runs, PATIENCE).toMatchObject([{ args: ['opencode', '--version'] }]);
  await client.call('server.status');
  fs.writeFileSync(path.join(home, 'go'), '');
  await started;
  // Only version 2 is given an id, so the answer came before the wait for it ran out.
  await expect.poll(runs, PATIENCE).toMatchObject([{}, { args: expect.arrayContaining(['--session']) }]);
});
