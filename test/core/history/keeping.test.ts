import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { storageOf } from '../../../src/core/history/history.ts';
import { BIN, cleanEnv, cliIn } from '../../support/cli.ts';
import { foundIds, historyOf, openHistory, saidIn, SETTINGS } from '../../support/history.ts';
import { jsonLines, scratchHome, uuid, writeFiles } from '../../support/scratch.ts';
import { claudeCall, claudeResult, claudeStore } from '../../support/stores/claude.ts';
import { codexStore } from '../../support/stores/codex.ts';

const TALK = ['Feed the marmot', 'Fed it.', 'Now the stoat', 'Fed that too.'];

/** The kept files of a session, by their path in the store. */
function keptFiles(history, ref) {
  const originals = storageOf(history).library.openOriginals(history.locate(ref).source);
  const read = (file) => originals.bytes(file).read(0, Infinity).toString('latin1');
  const files = Object.fromEntries(
    [...originals.latest.files.values()].map((file) => [file.path, read(file)]),
  );
  originals.close();
  return files;
}

const keptSize = (history, ref) =>
  fs.statSync(storageOf(history).library.originalsFile(history.locate(ref).source)).size;
const noise = (seed, words) => fc.sample(fc.nat(), { seed, numRuns: words }).join(' ');

test('a session whose source is gone stays listed, readable and searchable, also after a rebuild', async () => {
  const spill = `projects/-home-dev-shop/${claudeStore(1, []).id}/tool-results/big.txt`;
  const store = claudeStore(1, [
    ...TALK.slice(0, 3),
    claudeCall('c', 'Bash', {}),
    claudeResult('c', `<persisted-output>Saved to /old/home/.claude/${spill}`),
  ]);
  const files = {
    [store.file]: `${jsonLines(store.rows)}{"unfinished`,
    [`.claude/${spill}`]: 'a weasel',
    [`.claude/tasks/${store.id}/1.json`]: '{}',
  };
  const { history, home } = await historyOf([], files);
  fs.rmSync(path.join(home, '.claude'), { recursive: true });
  for (const rebuild of [false, true]) {
    await history.refresher.refresh({ rebuild });
    expect(history.list()).toMatchObject([{ ref: store.ref, sourceGone: true }]);
    expect(saidIn(history, store.ref)).toEqual(TALK.slice(0, 3));
    expect(foundIds(history, 'marmot weasel')).toEqual([store.id]);
    expect(keptFiles(history, store.ref)).toEqual(
      Object.fromEntries(Object.entries(files).map(([file, text]) => [file.slice('.claude/'.length), text])),
    );
  }
  writeFiles(home, files);
  await history.refresher.refresh();
  expect(history.list()).toMatchObject([{ sourceGone: false }]);
});

test('the originals alone bring everything back', async () => {
  const store = codexStore(1, TALK);
  const { history, home } = await historyOf([store], {
    '.codex/session_index.jsonl': [{ id: store.id, thread_name: 'Zoo' }],
  });
  const other = scratchHome();
  fs.cpSync(path.join(history.folder, 'originals'), path.join(other, '.local/share/rethread/originals'), {
    recursive: true,
  });
  fs.rmSync(path.join(home, '.codex'), { recursive: true });
  expect(cliIn(other).json('show', store.ref)).toMatchObject({
    session: { title: 'Zoo', sourceGone: true },
    messages: { length: 4 },
  });
});

test('a side file is kept when it comes or changes by itself, and stays when it vanishes', async () => {
  const store = claudeStore(1, TALK);
  const { history, home } = await historyOf([store]);
  const task = `tasks/${store.id}/1.json`;
  for (const content of ['"pending"', '"done"']) {
    writeFiles(home, { [`.claude/${task}`]: content });
    await history.refresher.refresh();
    expect(keptFiles(history, store.ref)[task]).toBe(content);
  }
  fs.rmSync(path.join(home, '.claude/tasks'), { recursive: true });
  await history.refresher.refresh();
  expect(keptFiles(history, store.ref)[task]).toBe('"done"');
});

test('a fork keeps what it needs of its ancestor, and goes on without it', async () => {
  const parent = codexStore(1, TALK, { ordinal: 0 });
  const inherited = jsonLines(parent.rows.slice(0, 5));
  const meta = {
    forked_from_id: parent.id,
    history_base: { thread_id: parent.id, end_ordinal_exclusive: 5, end_byte_offset: inherited.length },
  };
  const fork = codexStore(2, ['And the vole', 'Fed.', 'More', 'Done.'], { ordinal: 5, meta });
  const { history, home } = await historyOf([parent], { [fork.file]: fork.rows.slice(0, 5) });
  fs.rmSync(path.join(home, parent.file));
  writeFiles(home, fork.files);
  await history.refresher.refresh({ rebuild: true });
  expect(saidIn(history, fork.ref)).toEqual([TALK[0], TALK[1], 'And the vole', 'Fed.', 'More', 'Done.']);
  expect(keptFiles(history, fork.ref)[parent.file.slice('.codex/'.length)]).toBe(inherited);
});

test('an append adds only itself, and a rewrite keeps the earlier revision and shares its blocks', async () => {
  const store = claudeStore(
    1,
    Array.from({ length: 40 }, (_, at) => `turn${at}x ${noise(at, 2000)}`),
  );
  const { history, home } = await historyOf([], { [store.file]: store.rows.slice(0, 39) });
  const size = keptSize(history, store.ref);
  fs.appendFileSync(path.join(home, store.file), jsonLines(store.rows.slice(39)));
  expect(await history.refresher.refresh()).toEqual({ changed: 1, problems: [] });
  expect(history.transcript(store.ref).revisions()).toHaveLength(1);

  writeFiles(home, { [store.file]: store.rows.slice(0, 30) });
  await history.refresher.refresh();
  expect(saidIn(history, store.ref)).toHaveLength(30);
  expect(saidIn(history, store.ref, { revision: 1 })).toHaveLength(40);
  expect(history.search('"turn35x"').sessions).toMatchObject([{ matchedBranch: 'earlier' }]);
  expect(keptSize(history, store.ref)).toBeLessThan(size * 1.1);
  expect(await history.refresher.refresh()).toEqual({ changed: 0, problems: [] });
});

test('a change in the middle that keeps the size is seen', async () => {
  const store = claudeStore(1, [noise(1, 40_000), 'a brown hare', noise(2, 40_000), noise(3, 40_000)]);
  const { history, home } = await historyOf([store]);
  writeFiles(home, { [store.file]: jsonLines(store.rows).replace('brown', 'white') });
  await history.refresher.refresh();
  expect(foundIds(history, '"white hare"')).toEqual([store.id]);
  expect(saidIn(history, store.ref, { revision: 1 })[1]).toBe('a brown hare');
});

test('reading in steps, cut at any byte, equals reading whole', async () => {
  const turn = fc.record({
    padding: fc.constantFrom(0, 0, 90_000, 300_000),
    back: fc.constantFrom(0, 0, 0, 2, 4),
    isTool: fc.boolean(),
  });
  const property = fc.asyncProperty(
    fc.array(turn, { minLength: 2, maxLength: 8 }),
    fc.array(fc.nat(1000), { maxLength: 4 }),
    async (turns, cuts) => {
      const texts = turns.flatMap(({ padding, isTool }, at) => {
        const text = `word${at}é ${'. '.repeat(padding / 2)}`;
        return isTool
          ? [`ask${at}`, claudeCall(`c${at}`, 'Bash', {}), claudeResult(`c${at}`, text), 'ok']
          : [`ask${at}`, text];
      });
      const store = claudeStore(1, texts);
      turns.forEach(({ back }, at) => {
        const row = texts.indexOf(`ask${at}`);
        if (row > back) store.rows[row].parentUuid = store.rows[row - 1 - back].uuid;
      });
      const bytes = Buffer.from(jsonLines(store.rows));
      const [whole, stepped] = [await historyOf([store]), await historyOf([], { [store.file]: '' })];
      const file = path.join(stepped.home, store.file);
      for (const cut of [...cuts.sort((a, b) => a - b), 1000]) {
        fs.appendFileSync(
          file,
          bytes.subarray(fs.statSync(file).size, Math.floor((bytes.length * cut) / 1000)),
        );
        await stepped.history.refresher.refresh();
      }
      const view = ({ history }) => ({
        list: history.list(),
        messages: [...history.transcript(store.ref, { allBranches: true })],
        hits: turns.map((_, at) => history.search(`word${at}e`).sessions),
        kept: keptFiles(history, store.ref),
        revisions: history.transcript(store.ref).revisions().length,
      });
      expect(view(stepped)).toEqual(view(whole));
    },
  );
  await fc.assert(property, { seed: 7, numRuns: 12 });
});

test(
  'a refresh that is killed loses nothing, and the next one finishes the work',
  { timeout: 240_000 },
  async () => {
    const stores = Array.from({ length: 24 }, (_, n) =>
      claudeStore(n + 1, [
        `ask${n}x`,
        claudeCall('c', 'Bash', {}),
        claudeResult('c', `out${n}x ${`${noise(n, 500)} `.repeat(150)}`),
      ]),
    );
    const home = scratchHome(Object.assign({}, ...stores.map(({ files }) => files)));
    const library = path.join(home, '.local/share/rethread');
    for (const [sign, delay] of [
      ['conversation.lock', 0],
      ['conversation.lock', 400],
      ['originals', 0],
      ['originals', 300],
    ] as const) {
      const child = spawn(process.execPath, [BIN, 'refresh'], { env: cleanEnv(home), stdio: 'ignore' });
      const exited = once(child, 'exit');
      await vi.waitUntil(() => fs.existsSync(path.join(library, sign)), { timeout: 60_000, interval: 5 });
      await sleep(delay);
      child.kill('SIGKILL');
      await exited;
    }
    expect(cliIn(home).json('refresh')).toMatchObject({ sessions: 24, complete: true, problems: [] });
    const history = openHistory(home);
    for (const [n, store] of stores.entries()) {
      expect(foundIds(history, `ask${n}x out${n}x`)).toEqual([store.id]);
      expect(Object.values(keptFiles(history, store.ref))).toEqual([jsonLines(store.rows)]);
    }
  },
);

test('a kept file that a crash cut short is mended by the next copy', async () => {
  const store = claudeStore(1, TALK);
  const { history, home } = await historyOf([], { [store.file]: store.rows.slice(0, 2) });
  const file = storageOf(history).library.originalsFile(history.locate(store.ref).source);
  fs.appendFileSync(file, fs.readFileSync(file).subarray(0, 40));
  writeFiles(home, store.files);
  await history.refresher.refresh();
  expect(Object.values(keptFiles(history, store.ref))).toEqual([jsonLines(store.rows)]);
});

test('a reading command answers first, and a background process finishes the rest', async () => {
  const store = claudeStore(1, [
    'Hello',
    claudeCall('c', 'Bash', {}),
    claudeResult('c', `${'pad '.repeat(1e6)}ermine`),
  ]);
  const { json } = cliIn(scratchHome(store.files));
  expect(json('list')).toMatchObject({ sessions: [{ id: store.id }], complete: false });
  await vi.waitUntil(() => json('list', '--no-refresh').complete, { timeout: 50_000, interval: 300 });
  expect(json('search', '--no-refresh', 'ermine').sessions).toHaveLength(1);
});

test('with autoSave off, only a favorite outlasts its source', async () => {
  const [plain, favorite] = [claudeStore(1, TALK), claudeStore(2, TALK)];
  const { history, home } = await historyOf([plain, favorite], {
    [SETTINGS]: { session: { autoSave: false } },
  });
  expect(saidIn(history, plain.ref)).toEqual(TALK);
  expect(storageOf(history).library.listOriginals()).toEqual([]);
  history.marks.set(favorite.ref, { favorite: true });
  await history.refresher.refresh();
  fs.rmSync(path.join(home, '.claude/projects'), { recursive: true });
  await history.refresher.refresh();
  expect(history.list()).toMatchObject([{ ref: favorite.ref, sourceGone: true }]);
});

test('everything that Rethread writes is private to the user', async () => {
  const { history } = await historyOf([claudeStore(1, TALK)]);
  const { folder } = storageOf(history).library;
  const names = ['', ...fs.readdirSync(folder, { recursive: true, encoding: 'utf8' })];
  expect(names.length).toBeGreaterThan(5);
  expect(names.filter((name) => fs.statSync(path.join(folder, name)).mode & 0o077)).toEqual([]);
});

test('spilled output that changes by itself is copied again, and so is a copy that was lost', async () => {
  const store = claudeStore(1, TALK);
  const spilled = `${path.dirname(store.file)}/${uuid(2)}/tool-results/long.txt`;
  const home = scratchHome({ [spilled]: 'first' });
  const result = `<persisted-output>\nFull output saved to: ${path.join(home, spilled)}\n</persisted-output>`;
  writeFiles(
    home,
    claudeStore(1, ['Run it', claudeCall('t1', 'Bash', {}), claudeResult('t1', result)]).files,
  );
  const history = openHistory(home);
  const keptOutput = async () => {
    await history.refresher.refresh();
    return keptFiles(history, store.ref)[spilled.replace('.claude/', '')];
  };
  expect(await keptOutput()).toBe('first');
  writeFiles(home, { [spilled]: 'second' });
  expect(await keptOutput()).toBe('second');
  fs.rmSync(storageOf(history).library.originalsFile(history.locate(store.ref).source));
  expect(await keptOutput()).toBe('second');
});
