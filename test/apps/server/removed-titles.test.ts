import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { cliIn } from '../../support/cli.ts';
import { scratchHome } from '../../support/scratch.ts';
import { serverIn } from '../../support/server.ts';
import { claudeStore } from '../../support/stores/claude.ts';
import { codexStore } from '../../support/stores/codex.ts';

test('a deleted session has its title, folder and date while its agent has it, with secrets masked', async () => {
  const token = `ghp_${'a1B2c3'.repeat(6)}`;
  const options = { cwd: '/work/shop', start: '2025-03-04T11:00:00Z' };
  const stores = [
    claudeStore(1, [`Fix the cart with ${token}`, 'Yes.'], options),
    codexStore(2, ['Empty the cart', 'Done.'], options),
    claudeStore(3, ['Write a post', 'Yes.'], options),
  ];
  const home = scratchHome(Object.assign({}, ...stores.map(({ files }) => files)));
  const refs = stores.map(({ ref }) => ref);
  cliIn(home).json('delete', '--yes', '--last-copies', ...refs);
  for (const file of Object.keys(stores[2].files)) fs.rmSync(path.join(home, file));

  const titles = await (await serverIn(home).connect()).call('history.removedTitles', { refs });
  const place = { cwd: '/work/shop', updatedAt: expect.stringMatching(/^2025-03-04/) };
  expect(titles).toEqual({
    [refs[0]]: { title: expect.stringMatching(/^Fix the cart/), ...place },
    [refs[1]]: { title: 'Empty the cart', ...place },
  });
  expect(JSON.stringify(titles)).not.toContain('a1B2c3a1B2c3');
});
