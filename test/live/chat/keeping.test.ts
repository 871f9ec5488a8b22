import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { openChat, scripted, startChat } from '../../support/chat.ts';
import { cliIn } from '../../support/cli.ts';
import { eventsOf, serverIn } from '../../support/server.ts';

/** The files of Rethread's own that hold this text. */
const holding = (home, text) =>
  ['.local', '.cache', '.config']
    .map((folder) => path.join(home, folder))
    .filter((folder) => fs.existsSync(folder))
    .flatMap((folder) => fs.readdirSync(folder, { recursive: true, withFileTypes: true }))
    .filter((entry) => entry.isFile())
    .map((entry) => path.join(entry.parentPath, entry.name))
    .filter((file) => fs.readFileSync(file).includes(text));

test('deleting a session leaves nothing of its chat', async () => {
  const { home, server, chat } = await startChat();
  await chat.say('quokka');
  await server.stop();
  expect(holding(home, 'quokka')).not.toEqual([]);
  cliIn(home).json('delete', chat.view.ref, '--yes');
  expect(holding(home, 'quokka')).toEqual([]);
  expect(cliIn(home).json('refresh').problems).toEqual([]);
});

test('without autoSave a log lasts until its tab closes, unless it is a favorite', async () => {
  const { home, cwd, client, chat, restart, server } = await startChat({ session: { autoSave: false } });
  const kept = await openChat(client, cwd);
  await chat.say('passing');
  await kept.say('lasting');
  const cli = cliIn(home);
  cli.json('favorite', kept.view.ref);
  await (await restart()).until({ earlierCount: 2 });
  for (const { id } of [chat, kept]) await (await server.connect()).call('tab.close', { id });
  expect(cli.json('list').sessions).toMatchObject([{ ref: kept.view.ref, sourceGone: false }]);
});

test('an agent gets the environment of the command that asked, which is not stored', async () => {
  const wrapper = ['/bin/sh', '-c', 'echo "$TOKEN" > seen; exec "$@"', 'sh', ...scripted().acp];
  const { home, cwd, server } = await startChat({ agents: { scripted: { acp: wrapper } } });
  const later = await serverIn(home, { env: { TOKEN: 'wombat-value' }, cwd }).connect();
  await (await openChat(later, cwd)).say('hello');
  await server.stop();
  expect(fs.readFileSync(path.join(cwd, 'seen'), 'utf8')).toBe('wombat-value\n');
  expect(holding(home, 'wombat-value')).toEqual([]);
});

test('stopping the server ends its agents and what they started', async () => {
  const wrapper = ['/bin/sh', '-c', '/bin/sleep 600 & echo $$ $! > pids; exec "$@"', 'sh', ...scripted().acp];
  const { cwd, server, chat } = await startChat({ agents: { scripted: { acp: wrapper } } });
  await chat.call('send', { text: 'slow' });
  const pids = fs.readFileSync(path.join(cwd, 'pids'), 'utf8').trim().split(' ');
  const running = () =>
    pids.filter((pid) =>
      /^[^Z]/.test(spawnSync('ps', ['-o', 'stat=', '-p', pid], { encoding: 'utf8' }).stdout),
    );
  expect(running()).toEqual(pids);
  await server.stop();
  await expect.poll(running).toEqual([]);
});

test("the agent's list has every page, is kept with its time, and finds by title what has no transcript", async () => {
  const elsewhere = [1, 2, 3, 4, 5].map((n) => [
    `.scripted-agent/s${n}.json`,
    {
      sessionId: `s${n}`,
      cwd: `/elsewhere/${n % 2}`,
      title: `Topic ${n}`,
      turns: [{ prompt: 'ibis', reply: '' }],
    },
  ]);
  const { cwd, server, chat, restart } = await startChat({}, Object.fromEntries(elsewhere));
  const listed = async (filter = {}) => {
    const events = eventsOf(await server.connect(), 'agentList.watch', { profile: 'scripted', ...filter });
    await expect.poll(() => events.length).toBeGreaterThan(0);
    return events.at(-1);
  };
  expect((await listed()).fetchedAt).toBeUndefined();
  await chat.say('ibis');
  await expect.poll(async () => (await listed()).total).toBe(6);
  const { fetchedAt } = await listed();
  await restart();
  expect(await listed()).toMatchObject({ total: 6, fetchedAt, hasSeveralFolders: true });
  expect((await listed({ query: 'scripted model' })).rows).toMatchObject([{ ref: chat.view.ref }]);
  expect((await listed({ query: 'topic 4' })).rows).toMatchObject([{ ref: 'scripted:s4' }]);
  expect((await listed({ within: '/elsewhere/0' })).rows).toHaveLength(2);

  const restored = await openChat(await server.connect(), cwd, { ref: 'scripted:s4', profile: 'scripted' });
  expect(await restored.say('recall')).toContain('I remember “ibis”.');
});
