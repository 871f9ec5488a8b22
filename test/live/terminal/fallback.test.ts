import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { cliIn } from '../../support/cli.ts';
import { SETTINGS } from '../../support/history.ts';
import { git, makeRepository } from '../../support/repository.ts';
import { claudeStore } from '../../support/stores/claude.ts';
import { openTerminalTab, PATIENCE, startTerminals, viewTerminal } from '../../support/terminal-tabs.ts';

const because = (text) => ({
  notice: { reason: expect.stringMatching(text) },
  fallback: expect.stringMatching(text),
});

/** A tab that was told "alpha", restored after `change`. */
async function restoredAfter(change) {
  const bench = await startTerminals();
  const before = await bench.openAgent('alpha');
  const { ref } = before.tab;
  const remove = (name) => fs.rmSync(path.join(bench.home, name), { recursive: true });
  const [terminal] = await bench.restart([before], { meanwhile: () => change({ ...bench, remove, ref }) });
  await terminal.call('start');
  return { bench, terminal, ref, remove };
}

test('deleted history gives a fresh session, and can be put back from there', async () => {
  const { terminal, ref } = await restoredAfter(({ home, remove }) => {
    cliIn(home).json('refresh');
    remove('.claude/projects');
  });
  await terminal.until({ ...because(/no longer has this session.*fresh/), formerRef: ref, label: 'alpha' });
  await terminal.say('beta', 'remembers: beta.');
  const fresh = await terminal.bound();
  await terminal.call('take', { offer: 'Put it back and resume' });
  await terminal.say('again', 'remembers: alpha,again.');
  await terminal.until({ ref, formerRef: fresh });
  expect(terminal.view.notice).toBeUndefined();
});

test('a rejected id gives a fresh session with what the agent said, and the next start tries the old one', async () => {
  const { bench, terminal, ref, remove } = await restoredAfter(({ write }) => write({ refuses: '--resume' }));
  await terminal.until({ ...because(/would not open.*error: no --resume/), phase: 'live', formerRef: ref });
  expect(terminal.tab.ref).toBeUndefined();
  const [back] = await bench.restart([terminal], { meanwhile: () => remove('refuses') });
  await back.call('start');
  await back.say('again', 'remembers: alpha,again.');
});

test('a tab that fell back is reopened in its old session', async () => {
  const { bench, terminal, ref, remove } = await restoredAfter(({ write }) => write({ refuses: '--resume' }));
  await terminal.until({ phase: 'live', formerRef: ref });
  await bench.client.call('tab.close', { id: terminal.id, stop: true });
  remove('refuses');
  await bench.client.call('tab.reopen', { worktree: bench.cwd });
  const back = await viewTerminal(bench.client, terminal.id, bench.cwd);
  await back.call('start');
  await back.shows('ready');
  await back.say('again', 'remembers: ');
  expect(back.text()).toContain('remembers: alpha,again.');
});

test('the lost session stays one click away after /clear in the fresh one', async () => {
  const { terminal, ref } = await restoredAfter(({ write }) => write({ refuses: '--resume' }));
  await terminal.until({ phase: 'live', formerRef: ref });
  await terminal.say('beta', 'remembers: beta.');
  const fresh = await terminal.bound();
  await terminal.say('/clear', 'cleared');
  await terminal.say('gamma', 'remembers: gamma.');
  await terminal.bound(fresh);
  expect(terminal.tab).toMatchObject({ formerRef: ref, fallback: expect.stringContaining('would not open') });
});

test('a terminal with neither a session nor an agent says so', async () => {
  const terminal = await (await startTerminals()).open({ kind: 'terminal' });
  await terminal.until(because(/no session and no agent.*a shell/));
});

test('a saved screen that may no longer be kept goes when the server starts', async () => {
  const bench = await startTerminals();
  const { id } = await bench.openAgent();
  const file = path.join(bench.home, '.local/share/rethread/terminals', id, 'screen.json');
  await bench.server.stop();
  expect(fs.existsSync(file)).toBe(true);
  bench.write({ [SETTINGS]: { session: { autoSave: false } } });
  await (await bench.server.connect()).call('server.status');
  expect(fs.existsSync(file)).toBe(false);
});

test('an agent that rejects only the added arguments keeps its session', async () => {
  const { terminal, ref } = await restoredAfter(({ write }) => write({ refuses: '--mcp-config' }));
  await terminal.until({ notice: { reason: expect.stringContaining('without the thread tools') }, ref });
  await terminal.say('again', 'remembers: alpha,again.');
});

test('an unused tab starts afresh, with no warning', async () => {
  const bench = await startTerminals();
  const [terminal] = await bench.restart([await bench.openAgent()]);
  await terminal.call('start');
  await terminal.until({ phase: 'live' });
  expect(terminal.view.notice).toBeUndefined();
  await terminal.say('beta', 'remembers: beta.');
  expect(bench.runs().at(-1).args).not.toContain('--resume');
});

test('a tab says so if its agent had not saved the prompt that was entered', async () => {
  const bench = await startTerminals();
  const agent = await bench.openAgent();
  await agent.say('unsaved words', 'lost');
  const [terminal] = await bench.restart([agent]);
  await terminal.call('start');
  await terminal.until(because(/had not saved/));
});

test('without the program the tab is a shell, until the program is back', async () => {
  const move = (home, from, to) => fs.renameSync(path.join(home, 'bin', from), path.join(home, 'bin', to));
  const { bench, terminal, ref } = await restoredAfter(({ home }) => move(home, 'claude', 'away'));
  await terminal.until({ ...because(/not installed.*npm install.*a shell/), formerRef: ref });
  await terminal.say('echo $((6 * 7))', '42');
  move(bench.home, 'away', 'claude');
  await terminal.call('take', { offer: 'Try again' });
  await terminal.say('again', 'remembers: alpha,again.');
});

test('a session that the agent cannot resume gives a fresh one', async () => {
  const { terminal, ref } = await restoredAfter(({ home, remove, write, cwd, ref }) => {
    remove('.claude/projects');
    // Only its prompts are left, as for a session that was deleted before its originals were kept.
    for (const name of fs.readdirSync(path.join(home, '.local/share/rethread')))
      if (/^(?:originals|index)/.test(name)) remove(`.local/share/rethread/${name}`);
    const prompt = { display: 'alpha', timestamp: 1_700_000_000_000, project: cwd, sessionId: ref.slice(7) };
    write({ '.claude/history.jsonl': [prompt] });
  });
  await terminal.until({ ...because(/only its prompts are left.*fresh/), formerRef: ref });
  await terminal.say('beta', 'remembers: beta.');
});

test('a deleted worktree gives a fresh session elsewhere, and offers other folders', async () => {
  const { bench, terminal, ref } = await restoredAfter(({ remove }) => remove('project'));
  await terminal.until({ ...because(/project, is missing.*fresh session in /), formerRef: ref });
  await terminal.shows('ready');
  await terminal.say('beta', 'remembers: beta.');
  expect(bench.runs().at(-1).cwd).toBe(bench.home);
  expect(terminal.view.notice.offers.map(({ label }) => label)).toEqual([
    'Work in another folder',
    'Work in the home folder',
  ]);
});

test('a shell stays in its worktree when a subfolder goes, and returns to a worktree that comes back', async () => {
  const { home, cwd, server, client } = await startTerminals();
  const worktree = path.join(home, 'checkout');
  git(makeRepository(cwd), 'worktree', 'add', '-b', 'checkout', worktree);
  fs.mkdirSync(path.join(worktree, 'src/old'), { recursive: true });
  const shell = await openTerminalTab(client, worktree, {
    kind: 'shell',
    state: { cwd: path.join(worktree, 'src/old') },
  });
  await shell.until({ phase: 'live' });
  let round = 0;
  async function expectRestartIn(folder, meanwhile) {
    await server.stop();
    meanwhile();
    const again = await viewTerminal(await server.connect(), shell.id, worktree);
    await again.call('start');
    await again.say(`echo "${++round}:$PWD."`, `${round}:${folder}.`);
    return again.view.notice?.reason;
  }
  await expectRestartIn(path.join(worktree, 'src'), () => fs.rmdirSync(path.join(worktree, 'src/old')));
  await expectRestartIn(cwd, () => git(cwd, 'worktree', 'remove', '--force', worktree));
  expect(await expectRestartIn(cwd, () => {})).toMatch('checkout/src is gone');
  await expectRestartIn(worktree, () => git(cwd, 'worktree', 'add', worktree, 'checkout'));
});

test('a session that is open elsewhere starts nothing, and asks', async () => {
  const { id, ref, files } = claudeStore(1, ['alpha', 'Noted.'], { cwd: '/' });
  const bench = await startTerminals({
    ...files,
    [`.claude/sessions/${process.pid}.json`]: { pid: process.pid, sessionId: id },
  });
  const terminal = await bench.open({ kind: 'terminal', ref });
  await terminal.until({ phase: 'blocked', ref, notice: { reason: expect.stringContaining('two writers') } });
  expect(bench.runs()).toEqual([]);
});

test('deleting a session ends its agent, and leaves no screen or closed tab of it', async () => {
  const bench = await startTerminals();
  const library = path.join(bench.home, '.local/share/rethread');
  const screens = () =>
    fs
      .readdirSync(library, { recursive: true, encoding: 'utf8' })
      .filter((file) => file.endsWith('screen.json'));
  const [open, closed] = [await bench.openAgent('alpha'), await bench.openAgent('beta')];
  const refs = [open.tab.ref, closed.tab.ref];
  await bench.client.call('tab.close', { id: closed.id, stop: true });
  await expect.poll(screens, PATIENCE).toHaveLength(1);
  cliIn(bench.home).json('delete', ...refs, '--yes');
  await open.until({ phase: 'ended' });
  await expect.poll(() => [screens(), open.text(), open.tab.ref], PATIENCE).toEqual([[], '', undefined]);
  await bench.client.call('tab.reopen', { worktree: bench.cwd });
  expect((await bench.client.call('server.status')).tabs).toHaveLength(1);
});

test('a folder that does not exist is refused, and the agent goes on', async () => {
  const { terminal } = await restoredAfter(({ cwd }) => fs.rmSync(cwd, { recursive: true }));
  await terminal.until({
    phase: 'live',
    notice: { offers: expect.arrayContaining([expect.objectContaining({ asksFolder: true })]) },
  });
  const { label } = terminal.view.notice.offers.find(({ asksFolder }) => asksFolder);
  await expect(terminal.call('take', { offer: label, cwd: '~/nowhere' })).rejects.toThrow(
    'There is no folder',
  );
  await terminal.say('beta', 'remembers: beta.');
});
