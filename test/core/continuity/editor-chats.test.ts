import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { cliIn } from '../../support/cli.ts';
import { fakeAgent } from '../../support/fake-agent.ts';
import { pickerHome } from '../../support/picker.ts';
import { scratchHome, writeFiles } from '../../support/scratch.ts';
import { bubblesOf, composerRowsOf, CURSOR_STATE, STATE_SCHEMA } from '../../support/stores/cursor-editor.ts';
import { databaseBytes } from '../../support/stores/database.ts';
import { fileUri, vscodeStore } from '../../support/stores/vscode.ts';

const TALK = ['Feed the marmot', 'Fed.'];

function withChats(...programs) {
  const home = scratchHome({ 'shop/a': '' });
  const cwd = path.join(home, 'shop');
  const store = vscodeStore(1, TALK, { cwd });
  const rows = composerRowsOf('chat', bubblesOf(TALK), { workspaceIdentifier: { uri: fileUri(cwd) } });
  writeFiles(home, { ...store.files, [CURSOR_STATE]: databaseBytes(STATE_SCHEMA, rows) });
  const runs = programs.map((name) => fakeAgent(home, name));
  const cli = cliIn(home);
  const offers = (...args) => cli.json(...args, '--dry-run').obstacle.choices.map(({ label }) => label);
  return { ...store, home, cwd, runs, cli, offers };
}

test("an editor's chat is offered to the installed agents and to its own editor", async () => {
  const { ref, cwd, runs, cli, offers } = withChats('code', 'cursor', 'claude');
  expect(offers('resume', ref)).toEqual(['Hand off to Claude Code', 'Open the folder in VS Code']);
  expect(offers('resume', 'cursor:chat')).toEqual(['Hand off to Claude Code', 'Open the folder in Cursor']);
  expect(offers('fork', ref)).toEqual(['Hand off to Claude Code']);
  expect(cli.run('resume', ref).stderr).toContain(`rethread resume ${ref} --editor`);
  expect(cli.run('resume', ref, '--editor').status).toBe(0);
  await expect.poll(runs[0], { timeout: 30_000 }).toMatchObject([{ args: [cwd] }]);
});

test('with its folder gone a chat is still handed off, and it is never said to be put back', () => {
  const { ref, home, file, cwd, cli, offers } = withChats('code', 'claude');
  cli.json('refresh');
  for (const gone of [cwd, path.join(home, file)]) fs.rmSync(gone, { recursive: true });
  expect(offers('resume', ref)).toEqual(['Hand off to Claude Code']);
  expect(cli.run('resume', ref, '--editor').stderr).toContain('is missing');
  expect(cli.run('put-back', ref).stderr).toContain('cannot put a session back');
});

test('an agent that is only read is started for nothing', () => {
  const { ref, cli } = withChats();
  expect(cli.run('resume', ref).stderr).toContain('No agent that could take it over is installed');
  expect(cli.run('resume', ref, '--editor').stderr).toContain('whose launcher is on PATH');
  expect(cli.run('fork', 'cursor:chat', '--to', 'zed').stderr).toContain('cannot start a session of Zed');
  expect(cli.run('mcp', 'install', 'vscode').stderr).toMatch(/must be one of (?!.*vscode)/);
});

test('Enter in the picker hands a chat off', async () => {
  const { opened } = pickerHome((_, { shop }) => [vscodeStore(1, TALK, { cwd: shop })]);
  const picker = await opened();
  picker.press('enter');
  await picker.waitFor('Hand off to Claude Code');
  picker.press('enter');
  await picker.waitFor('Hand off?');
  picker.press('enter');
  await picker.waitFor('agent claude in shop with --resume');
});
