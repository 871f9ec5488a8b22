import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { version } from '../../../package.json';
import { copyOfBundles } from '../../support/bundles.ts';
import { chatHome, openChat } from '../../support/chat.ts';
import { BIN, cliIn } from '../../support/cli.ts';
import { serverIn } from '../../support/server.ts';
import { openTerminal } from '../../support/terminal.ts';

/** Starts this very server, in a copy that gives another version. */
function startAs(otherVersion) {
  const { home, cwd } = chatHome();
  const copy = copyOfBundles();
  const server = serverIn(home, { cwd });
  fs.mkdirSync(path.join(copy, 'web'));
  for (const name of fs.readdirSync(copy).filter((file) => file.endsWith('.cjs'))) {
    const code = fs.readFileSync(path.join(copy, name), 'utf8');
    fs.writeFileSync(
      path.join(copy, name),
      code.replace(`version:"${version}"`, `version:"${otherVersion}"`),
    );
  }
  execFileSync(process.execPath, [path.join(copy, 'cli.cjs'), 'ui', '--no-open'], server.caller);
  const cli = cliIn(home);
  expect(cli.json('status').version).toBe(otherVersion);
  return { cli, server, cwd };
}

test.each([
  ['0.0.9', version],
  ['100.0.0', '100.0.0'],
])('an idle server of version %s gives way only to a newer client', (running, after) => {
  const { cli } = startAs(running);
  cli.json('ui', '--no-open');
  expect(cli.json('status').version).toBe(after);
});

test('a busy old server is restarted only when the user agrees, and keeps its tabs', async () => {
  const { cli, server, cwd } = startAs('0.0.9');
  const chat = await openChat(await server.connect(), cwd, { profile: 'scripted' });
  await chat.call('send', { text: '/ask' });
  await chat.until({ state: 'waiting' });
  expect(cli.run('ui', '--no-open').stderr).toContain('It is left running');
  expect(cli.json('status')).toMatchObject({ version: '0.0.9', isBusy: true });

  async function answer(keys) {
    const terminal = openTerminal([process.execPath, BIN, 'ui', '--no-open'], server.caller);
    await terminal.waitFor('Stop these and restart it?');
    terminal.type(keys);
    expect(await terminal.exitCode()).toBe(0);
  }
  await answer('\x04');
  expect(cli.json('status')).toMatchObject({ version: '0.0.9', isBusy: true });
  await answer('y\r');
  expect(cli.json('status')).toMatchObject({ version, isBusy: false, tabs: [{ id: chat.id }] });
});
