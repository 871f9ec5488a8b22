import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { BIN, cleanEnv, cliIn } from '../../support/cli.ts';
import { machines } from '../../support/machines.ts';
import { scratchHome } from '../../support/scratch.ts';
import { serverIn } from '../../support/server.ts';
import { claudeStore } from '../../support/stores/claude.ts';
import { openTerminal } from '../../support/terminal.ts';

test('set-up asks for the key on a terminal, shows it nowhere, and takes it from no argument', async () => {
  const all = await machines('laptop');
  const [{ key }] = all;
  const home = scratchHome();
  const { run } = cliIn(home);
  expect(run('sync')).toMatchObject({ status: 1, stderr: expect.stringContaining('not set up') });
  const refused = run('sync', 'setup', all.store, '--key-file', key);
  expect([refused.status, refused.stderr.includes(key)]).toEqual([2, false]);

  const terminal = openTerminal([process.execPath, BIN, 'sync', 'setup', all.store], { env: cleanEnv(home) });
  await terminal.waitFor('Key (not shown):');
  terminal.type(`${key}\r`);
  expect(await terminal.exitCode()).toBe(0);
  expect(terminal.output()).not.toContain(key.slice(-20));
  expect(run('sync', 'key').stdout).toBe(`${key}\n`);
  const file = path.join(home, '.local/state/rethread/sync.json');
  expect(fs.statSync(file).mode & 0o777).toBe(0o600);
  expect(run('sync', 'off').status).toBe(0);
  expect(fs.existsSync(file)).toBe(false);
});

test('the server syncs by itself', async () => {
  const [laptop, box] = await machines('laptop', 'box');
  const session = claudeStore(1, ['marmot', 'yes']);
  laptop.write(session);
  await laptop.sync();
  await serverIn(box.home).connect();
  await expect.poll(box.refs, { timeout: 50_000 }).toEqual([session.ref]);
});
