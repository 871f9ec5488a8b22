import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { findServer, stopServer } from '../../src/apps/client/find-server.ts';
import { Database } from '../../src/core/base/sqlite.ts';
import { MIGRATIONS } from '../../src/core/library/migrations.ts';
import { textOf } from '../../src/core/session/model.ts';
import { sync } from '../../src/core/transfer/sync/sync.ts';
import { chatHome, followChat } from '../support/chat.ts';
import { BIN, cliIn } from '../support/cli.ts';
import { fakeAgent } from '../support/fake-agent.ts';
import { filesIn, machine } from '../support/machines.ts';
import { releasedHome } from '../support/release.ts';
import { jsonLines, scratchFolder, scratchHome, writeFiles } from '../support/scratch.ts';
import { serverIn } from '../support/server.ts';
import { claudeCall, claudeResult, claudeStore } from '../support/stores/claude.ts';
import { hermesStore } from '../support/stores/hermes.ts';
import { tracesOf } from '../support/traces.ts';
import { momentAmong, startTraced } from './support/killing.ts';
import { familySession, filesOf, keptHome, wordsOf, workSession } from './support/sessions.ts';
import { inHistory, libraryIn, settledState } from './support/state.ts';
import { report, sample, sized } from './support/trial.ts';

const KILLS = sized(2, 25);
const WORDS = wordsOf(6);
const SERVER = path.resolve(import.meta.dirname, '../../dist/server.cjs');

/** Returns a function that puts these folders of the home back as they are now. */
function snapshot(home, folders = ['.local']) {
  const saved = scratchFolder();
  const present = folders.filter((folder) => fs.existsSync(path.join(home, folder)));
  for (const folder of present) execFileSync('cp', ['-a', path.join(home, folder), saved]);
  // With a copy of this file, the home would be a new device.
  const seal = path.join(home, '.local/state/rethread/device.seal');
  const isSealed = fs.existsSync(seal);
  return () => {
    if (isSealed) fs.renameSync(seal, path.join(saved, 'seal'));
    for (const folder of folders) fs.rmSync(path.join(home, folder), { recursive: true, force: true });
    for (const folder of present) execFileSync('cp', ['-a', path.join(saved, folder), home]);
    if (isSealed) fs.renameSync(path.join(saved, 'seal'), seal);
  };
}

/**
 * Runs the work once to its end, to learn its calls and the right outcome, and then kills it again and again.
 * Threads do not repeat their calls exactly, so a kill may come before the first change or not at all. Those do not count.
 */
async function killRepeatedly(name, { reset, run, outcome, check }) {
  const { changes } = await run();
  const clean = await outcome?.();
  const hit = [];
  let runs = 0;
  for (const draws of sample(fc.tuple(fc.nat(), fc.nat()), KILLS * 3 + 10)) {
    if (hit.length === KILLS) break;
    reset();
    const moment = momentAmong(changes, draws);
    const result = await run(moment);
    runs++;
    if (result.isKilled && result.changes.length > 1) hit.push(result.changes.at(-1).kind);
    await check(clean, result).catch((cause) => {
      throw Object.assign(cause, { message: `Killed at ${JSON.stringify(moment)}: ${cause.message}` });
    });
  }
  report(`kills in ${name}`, {
    calls: changes.length,
    runs,
    killsInside: hit.length,
    kinds: new Set(hit).size,
  });
  expect(hit).toHaveLength(KILLS);
}

/** For a command: `between` looks at what the kill left, and finishes the job as a user would. */
const killCommand = (name, home, args, { folders, between = async (_clean) => {} } = {}) =>
  killRepeatedly(name, {
    reset: snapshot(home, folders),
    run: (moment?) => startTraced(home, [BIN, ...args], moment).ended,
    outcome: () => settledState(home, WORDS),
    async check(clean, { isKilled }) {
      if (isKilled) await between(clean);
      expect(await settledState(home, WORDS)).toEqual(clean);
    },
  });

test('a first refresh, which creates the library and runs in threads', async () => {
  // Threads start at 16 MB.
  const long = claudeStore(4, [
    'said4x',
    claudeCall('c', 'Bash', {}),
    claudeResult('c', '='.repeat(sized(1000, 17e6))),
  ]);
  const stores = [long, ...[1, 2, 3].map((n) => workSession(n, { turns: 6, outputBytes: 50_000 }))];
  await killCommand(
    'a first refresh',
    scratchHome(filesOf([...stores, hermesStore(1, ['said1x', 'Yes.'])])),
    ['refresh'],
  );
});

test.each([
  ['a later refresh', []],
  ['a rebuild', ['--rebuild']],
])('%s, after an append, a rewrite, a deletion and a new session', async (name, flags) => {
  const [grown, rewritten, deleted] = [2, 3, 4].map((n) =>
    workSession(n, { turns: 3, outputBytes: 100_000 }),
  );
  const { home, only } = keptHome([{ files: { [grown.file]: grown.rows.slice(0, 8) } }, rewritten, deleted]);
  fs.appendFileSync(path.join(home, grown.file), jsonLines(grown.rows.slice(8)));
  writeFiles(home, { [rewritten.file]: rewritten.rows.slice(0, 4), ...familySession(5).files });
  fs.rmSync(path.join(home, deleted.file));
  await killCommand(name, home, ['refresh', ...flags]);
  const { sessions } = await settledState(home);
  expect([only, deleted, rewritten].map(({ ref }) => sessions[ref])).toMatchObject([
    { title: 'Only here', sourceGone: true },
    { messages: { length: 9 }, sourceGone: true },
    { kept: { length: 2 } },
  ]);
});

test('an import adds every session or none', async () => {
  const other = cliIn(scratchHome(filesOf([familySession(3), workSession(4), workSession(5)])));
  const file = path.join(scratchFolder(), 'backup.json');
  other.json('favorite', workSession(4).ref);
  expect(other.run('export', '--all', '--full', '--output', file).status).toBe(0);
  const { home, cli } = keptHome([workSession(2)]);
  const before = await settledState(home, WORDS);
  await killCommand('an import', home, ['import', file], {
    async between(clean) {
      expect([before, clean]).toContainEqual(await settledState(home, WORDS));
      cli.json('import', file);
    },
  });
});

test('a deletion takes all of a session or nothing, and leaves no trace', async () => {
  const family = familySession(3);
  const { home, cli } = keptHome([workSession(2), family]);
  const before = await settledState(home, WORDS);
  expect(tracesOf('said3x', home)).not.toEqual([]);
  await killCommand('a deletion', home, ['delete', family.ref, '--yes'], {
    async between(clean) {
      const state = await settledState(home, WORDS);
      expect([before, clean]).toContainEqual(state);
      if (state.sessions[family.ref]) cli.json('delete', family.ref, '--yes');
      expect([...tracesOf('said3x', home), ...tracesOf('ran3x', home)]).toEqual([]);
    },
  });
});

function filesUnder(folder) {
  const files = fs
    .readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile());
  const paths = files.map((entry) => path.join(entry.parentPath, entry.name));
  return Object.fromEntries(paths.map((file) => [file, fs.readFileSync(file, 'utf8')]));
}

test('putting back shows the agent whole files only, and doing it again gives it all of them', async () => {
  const family = familySession(3, { cwd: scratchFolder() });
  const { home, cli } = keptHome([workSession(2), family]);
  const store = path.join(home, '.claude');
  const whole = filesUnder(store);
  fakeAgent(home, 'claude');
  fs.rmSync(path.dirname(path.join(home, family.file)), { recursive: true });
  cli.json('refresh');
  await killCommand('putting back', home, ['put-back', family.ref], {
    folders: ['.local', '.claude'],
    async between() {
      expect(whole).toMatchObject(filesUnder(store));
      cli.run('put-back', family.ref);
      expect(filesUnder(store)).toEqual(whole);
    },
  });
});

function contentOf(file) {
  const db = new Database(file);
  // The command goes on to remember a store, which is no part of the migration.
  const tables = db.all<{ name: string }>(
    "SELECT name FROM sqlite_schema WHERE type = 'table' AND name <> 'stores'",
  );
  // A device that is killed while it is being made gets another id.
  const rowsOf = (table) =>
    db.all<object>(`SELECT * FROM ${table}`).map((row) => ({ ...row, device: undefined }));
  const content = {
    check: db.value('PRAGMA integrity_check'),
    version: db.value('PRAGMA user_version'),
    rows: Object.fromEntries(tables.map(({ name }) => [name, rowsOf(name)])),
  };
  db.close();
  return content;
}

test('the migration of a library of 0.1 leaves the old format, or the new one with its backup', async () => {
  const home = releasedHome();
  const file = path.join(libraryIn(home), 'library.db');
  const backup = path.join(libraryIn(home), `backups/before-format-${MIGRATIONS.length}.db`);
  const opening = ['list', '--no-refresh'];
  const old = contentOf(file);
  expect(old).toMatchObject({ check: 'ok', version: 1, rows: { notes: { length: 1 } } });
  await killRepeatedly('a migration', {
    reset: snapshot(home),
    run: (moment?) => startTraced(home, [BIN, ...opening], moment).ended,
    outcome: () => contentOf(file),
    async check(migrated) {
      expect(migrated.version).toBe(MIGRATIONS.length);
      const left = contentOf(file);
      expect(left).toEqual(left.version === 1 ? old : migrated);
      expect(cliIn(home).run(...opening).status).toBe(0);
      expect([contentOf(file), contentOf(backup)]).toEqual([migrated, old]);
    },
  });
});

/** Chats until the server goes, and notes what it was told or shown by then. */
async function chatUntilKilled(server, caller, seen) {
  let client;
  while (server.isRunning() && !(client = await findServer(caller).catch(() => undefined))) await sleep(20);
  if (!client) return;
  const talk = async () => {
    const { tab } = await client.call('tab.open', {
      worktree: caller.cwd,
      kind: 'chat',
      profile: 'scripted',
    });
    seen.tab = tab.id;
    let wake;
    client.subscribe('chat.watch', { id: tab.id }, ({ view, from, messages }) => {
      seen.messages = [...seen.messages.slice(0, from), ...messages];
      if (view.state === 'idle' && seen.messages.length === seen.prompts.length * 2) wake?.();
    });
    for (const text of ['first', 'second', 'third']) {
      if (await client.call('chat.send', { id: tab.id, text })) seen.prompts.push(text);
      await new Promise((resolve) => (wake = resolve));
    }
    await stopServer(client);
  };
  // A call fails when the connection ends. Any other failure leaves the server running, and the trial times out.
  await Promise.race([talk(), client.closed]).catch(() => client.closed);
}

test('a chat keeps its tab, every prompt that was taken and every word that was shown', async () => {
  const { home, cwd } = chatHome();
  const next = serverIn(home, { cwd });
  cliIn(home).json('refresh');
  await killRepeatedly('a chat', {
    reset: snapshot(home),
    async run(moment?) {
      const server = startTraced(home, [SERVER], moment);
      const seen = { tab: undefined, prompts: [], messages: [] };
      await chatUntilKilled(server, next.caller, seen);
      const { changes, isKilled } = await server.ended;
      // The work begins with the first prompt, not with the server.
      const first = changes.findIndex(({ kind }) => kind.startsWith('write') && kind.endsWith('jsonl'));
      return { isKilled, changes: first < 0 ? [] : changes.slice(first - 1), seen };
    },
    async check(_clean, { seen }) {
      const shown = seen.messages.map(({ parts }) => expect.stringContaining(textOf(parts)));
      if (seen.tab) {
        const chat = await followChat(await next.connect(), seen.tab);
        // A tab's earlier messages appear when the new server's first refresh has read them.
        await expect.poll(async () => (await chat.said()).slice(0, shown.length)).toEqual(shown);
        const said = await chat.said();
        expect(said.filter((text) => seen.prompts.includes(text))).toEqual(seen.prompts);
        await next.stop();
      }
      const state = await settledState(home, seen.prompts);
      for (const prompt of seen.prompts) expect(state.found[prompt]).toHaveLength(1);
      await inHistory(home, (history) => history.refresher.refresh({ rebuild: true }));
      expect(await settledState(home, seen.prompts)).toEqual(state);
    },
  });
});

test.for(['a first sync', 'a later sync'])('%s, which sends and receives', async (name) => {
  const home = scratchHome(filesOf([1, 2].map((n) => workSession(n))));
  const store = path.join(home, 'store');
  const other = await machine('other', store);
  other.write(workSession(3), workSession(4));
  other.history.marks.set(workSession(3).ref, { title: 'said3x renamed' });
  await other.sync();
  const here = await machine('here', store, other.key, {}, home);
  if (name === 'a later sync') {
    await here.sync();
    await other.sync();
    await Promise.all([other.remove(workSession(1).ref), here.remove(workSession(4).ref)]);
    other.write(workSession(3, { turns: 3 }));
    here.write(workSession(2, { turns: 3 }));
    await other.sync();
  }
  here.history.close();

  /** Once the next sync has run: what is here, what a new machine gets, and how much the store holds. */
  async function outcome() {
    expect((await inHistory(home, sync)).problems).toEqual([]);
    const packs = filesIn(store).filter((file) => /\/data\/\w+$/.test(file)).length;
    const copy = path.join(scratchFolder(), 'store');
    fs.cpSync(store, copy, { recursive: true });
    const newcomer = await machine('new', copy, other.key);
    expect((await newcomer.sync()).problems).toEqual([]);
    newcomer.history.close();
    return {
      packs,
      here: await settledState(home, WORDS),
      newcomer: await settledState(newcomer.home, WORDS),
    };
  }
  await killRepeatedly(name, {
    reset: snapshot(home, ['.local', 'store']),
    run: (moment?) => startTraced(home, [BIN, 'sync'], moment).ended,
    outcome,
    check: async (clean) => expect(await outcome()).toEqual(clean),
  });
});
