import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { storageOf } from '../../../src/core/history/history.ts';
import { deleteSessions } from '../../../src/core/history/organise/delete.ts';
import { planDeletion } from '../../../src/core/history/organise/deletion-plan.ts';
import { statsOf } from '../../../src/core/history/stats/stats.ts';
import { exportToFile } from '../../../src/core/transfer/export/export.ts';
import { BIN, cleanEnv, cliIn } from '../../support/cli.ts';
import { foundIds, historyOf, saidIn, SETTINGS } from '../../support/history.ts';
import { scratchFolder, scratchHome, writeFiles } from '../../support/scratch.ts';
import { claudeCall, claudeResult, claudeSpending, claudeStore } from '../../support/stores/claude.ts';
import { exported, importInto, keptFiles } from '../../support/transfer.ts';

const TEXTS = ['about pelicans', 'they dive'];
const session = claudeStore(1, TEXTS);
const other = claudeStore(2, ['about walruses', 'they swim']);
const fresh = async (...stores) => (await historyOf(stores)).history;
const backupOf = (history) => exported(history, { full: true });
const outcomes = ({ sessions }) => sessions.map(({ outcome }) => outcome);
const originalsOf = (history, ref) => storageOf(history).library.originalsFile(history.locate(ref).source);

/** A history whose agent's file held each of these conversations in turn. */
async function historyThrough(versions) {
  const { home, history } = await historyOf([]);
  for (const texts of versions) {
    writeFiles(home, claudeStore(1, texts).files);
    await history.refresher.refresh();
  }
  return { home, history };
}

const everythingSaid = (history) =>
  history.list({ all: true }).flatMap(({ ref }) =>
    history
      .transcript(ref)
      .revisions()
      .flatMap(({ revision }) => saidIn(history, ref, { revision })),
  );

test.each([true, false])('a copy that differs only in tool text is added beside (full: %s)', async (full) => {
  const start = ['go', claudeCall('t', 'Bash', { command: 'ls' })];
  const from = await fresh(claudeStore(1, [...start, claudeResult('t', 'laptop'), 'done']));
  const to = await fresh();
  await importInto(
    to,
    exported(await fresh(claudeStore(1, [...start, claudeResult('t', 'desk'), 'done'])), { full }),
  );
  expect(outcomes(await importInto(to, exported(from, { full })))).toEqual(['added']);
  expect(outcomes(await importInto(to, exported(from, { full })))).toEqual(['present']);
  await to.refresher.refresh({ rebuild: true });
  expect([foundIds(to, 'laptop'), foundIds(to, 'desk')]).toEqual([[session.id], [session.id]]);
});

test.each([true, false])(
  "further tool text is not hidden by the agent's own copy (full: %s)",
  async (full) => {
    const from = await fresh(claudeStore(1, ['go', claudeCall('t', 'Bash', { command: 'ocelot' })]));
    const to = await fresh(claudeStore(1, ['go']));
    await importInto(to, exported(from, { full }));
    expect(foundIds(to, 'ocelot')).toEqual([session.id]);
  },
);

test('whatever two machines ever kept of a session is there after an import, and after a backup of that', async () => {
  const version = fc
    .array(fc.constantFrom('a', 'b'), { maxLength: 3 })
    .map((steps) => ['start', ...steps.map((_, at) => `w${steps.slice(0, at + 1).join('')}q`)]);
  const versions = fc.array(version, { minLength: 1, maxLength: 3 });
  await fc.assert(
    fc.asyncProperty(versions, versions, fc.boolean(), async (there, here, isGone) => {
      const [from, to, third] = [await historyThrough(there), await historyThrough(here), await fresh()];
      if (isGone) fs.rmSync(path.join(to.home, session.file));
      await importInto(to.history, backupOf(from.history));
      expect(outcomes(await importInto(to.history, backupOf(from.history)))).toEqual(['present']);
      await importInto(third, backupOf(to.history));
      for (const history of [to.history, third]) {
        const texts = new Set([...there, ...here].flat());
        expect(new Set(everythingSaid(history))).toEqual(texts);
        for (const text of texts) expect(foundIds(history, `"${text}"`), text).toContain(session.id);
      }
    }),
    { seed: 1, numRuns: 12 },
  );
});

test('a side file that only the backup has is kept', async () => {
  const side = `file-history/${session.id}/a@v1`;
  const to = await fresh(session);
  await importInto(to, backupOf(await fresh(session, { files: { [`.claude/${side}`]: 'before' } })));
  expect(keptFiles(to, session.ref).at(-1)[side]).toBe('before');
});

test.each([true, false])('a grown export stores only its growth (full: %s)', async (full) => {
  const to = await fresh();
  const texts = Array.from({ length: 12 }, (_, at) => `text ${at}`);
  for (const length of [4, 8, 12])
    await importInto(to, exported(await fresh(claudeStore(1, texts.slice(0, length))), { full }));
  expect(saidIn(to, session.ref)).toEqual(texts);
  expect(foundIds(to, '"text 11"')).toEqual([session.id]);
  expect([storageOf(to).library.listOriginals().length, keptFiles(to, session.ref).length]).toEqual([1, 1]);
});

test('a chat log here gets the turns that it lacks', async () => {
  const [from, to] = [await fresh(session), await fresh(session)];
  for (const [history, id] of [
    [from, 'there'],
    [to, 'here'],
  ] as const) {
    const log = history.chatLog(session.ref);
    log.append({ type: 'session', version: 1, cwd: '/home/dev/shop', time: '2026-03-02T10:00:00.000Z' });
    log.append({
      type: 'prompt',
      message: { id, role: 'user', parts: [{ type: 'text', text: id }] },
      files: [],
    });
  }
  for (const _ of [1, 2]) await importInto(to, backupOf(from));
  const turns = to.chatLog(session.ref).turns();
  expect(turns.map(({ prompt }) => prompt.id)).toEqual(['here', 'there']);
});

test('notes come over, once', async () => {
  const [from, to] = [await fresh(), await fresh()];
  const [theirs, ours] = [from, to].map((history) => history.notes(history.projects.of('/shop')));
  const note = theirs!.add('Never deploy on Friday', { ref: session.ref, messageId: 'm' });
  expect((await importInto(to, backupOf(from))).notes).toBe(1);
  expect((await importInto(to, backupOf(from))).notes).toBe(0);
  expect(ours!.list()).toEqual([note]);
});

test('a deletion spares work that the deleted copy never had, even from before the backup', async () => {
  const from = await fresh(session, other);
  await deleteSessions(from, planDeletion(from, [session.ref, other.ref]));
  const to = await fresh(claudeStore(1, [...TEXTS, 'more']), other);
  expect((await importInto(to, backupOf(from))).deleted).toEqual([other.ref]);
  expect(saidIn(to, session.ref)).toEqual([...TEXTS, 'more']);
});

test('a deletion also spares newer work that arrives after the import', async () => {
  const from = await fresh(session, other);
  await deleteSessions(from, planDeletion(from, [session.ref, other.ref]));
  const { home, history } = await historyOf([]);
  await importInto(history, backupOf(from));
  writeFiles(home, { ...claudeStore(1, [...TEXTS, 'more']).files, ...other.files });
  await history.refresher.catchUp();
  expect(history.list().map(({ ref }) => ref)).toEqual([session.ref]);
});

test('a backup has the evicted sessions that can still be brought back', async () => {
  const { home, history } = await historyOf([session, other]);
  writeFiles(home, { [SETTINGS]: { session: { maxSessions: 1 } } });
  history.reloadSettings();
  await history.refresher.refresh();
  const to = await fresh();
  await importInto(to, backupOf(history));
  expect([history.list().length, to.list().length]).toEqual([1, 2]);
});

test('a session whose last revision has no conversation is imported as the one before', async () => {
  const file = JSON.parse(backupOf(await fresh(session)));
  const { revisions } = file.sessions[0].originals;
  revisions.push({
    ...revisions[0],
    files: [{ ...revisions[0].files[0], pieces: [{ block: 0, length: 9 }] }],
  });
  const to = await fresh();
  await importInto(to, file);
  expect(outcomes(await importInto(to, file))).toEqual(['present']);
  expect(saidIn(to, session.ref)).toEqual(TEXTS);
});

test('imported messages keep their tokens on their own days', async () => {
  const days = ['2026-03-02', '2026-03-05', '2026-04-01'];
  const from = await fresh(
    claudeSpending(
      1,
      days.map((day, at) => [`${day}T12:00:00Z`, 100 + at]),
    ),
  );
  const [second, third] = [await fresh(), await fresh()];
  await importInto(second, exported(from));
  await importInto(third, backupOf(second));
  const tokensByDay = (history) => statsOf(history).days.map(({ day, tokens }) => [day, tokens]);
  expect(tokensByDay(from)).toHaveLength(3);
  for (const history of [second, third]) expect(tokensByDay(history)).toEqual(tokensByDay(from));
});

const HARMS = {
  lost: (file) => fs.rmSync(file),
  damaged(file) {
    const bytes = fs.readFileSync(file);
    bytes[bytes.indexOf('RTHB') + 20]! ^= 1;
    fs.writeFileSync(file, bytes);
  },
};

test.each(Object.entries(HARMS))(
  'a %s original stops no backup, and an earlier backup mends it',
  async (_, harm) => {
    const third = claudeStore(3, ['about otters', 'they float']);
    const { home, history } = await historyOf([session, other, third]);
    const cli = cliIn(home);
    const backUp = (file) => cli.run('export', '--all', '--full', '-o', file);
    backUp('earlier.json');
    fs.rmSync(path.join(home, session.file));
    await history.refresher.refresh();
    for (const { ref } of [session, third]) harm(originalsOf(history, ref));

    expect(backUp('later.json')).toMatchObject({ status: 1, stderr: expect.stringContaining(session.ref) });
    const to = await fresh();
    await importInto(to, fs.readFileSync(path.join(home, 'later.json')));
    expect(
      to
        .list()
        .map(({ ref }) => ref)
        .sort(),
    ).toEqual([other.ref, third.ref]);

    expect(backUp('earlier.json').stderr).toMatch(/not replaced. This export is in .*earlier-\d{4}.*\.json/);
    await importInto(history, fs.readFileSync(path.join(home, 'earlier.json')));
    expect(saidIn(history, session.ref)).toEqual(TEXTS);
  },
);

test('a large session that fails late is closed in the file, and not imported', async () => {
  const noise = fc.sample(fc.uint8Array({ minLength: 4096, maxLength: 4096 }), { seed: 1, numRuns: 1 })[0]!;
  const file = `.claude/file-history/${session.id}/a\\b`;
  const content = Buffer.concat(
    Array.from({ length: 1200 }, (_, at) =>
      noise.map((byte, place) => byte * (at + 1) + ((at * place) >> 5)),
    ),
  );
  const backup = backupOf(await fresh(session, other, { files: { [file]: content } }));
  expect(backup).toContain('"failure"');
  expect((await importInto(await fresh(), backup)).sessions).toEqual([{ ref: other.ref, outcome: 'added' }]);
});

test('a backup is replaced unasked only by an export that has all its sessions and their originals', async () => {
  const file = path.join(scratchFolder(), 'backup.json');
  const backup = { format: 'json', full: true } as const;
  const both = await fresh(session, other);
  await exportToFile(await fresh(session), backup, file);
  await exportToFile(both, backup, file);
  const reformatted = JSON.stringify(JSON.parse(fs.readFileSync(file, 'utf8')), null, 2);
  for (const content of [fs.readFileSync(file), Buffer.from(`\ufeff${reformatted}`, 'utf16le')]) {
    fs.writeFileSync(file, content);
    for (const [history, request] of [
      [await fresh(), backup],
      [await fresh(session, claudeStore(3, TEXTS)), backup],
      [both, { format: 'json' }],
      [both, { format: 'md', ref: session.ref }],
    ] as const)
      await expect(exportToFile(history, request, file)).rejects.toThrow('was not replaced');
    expect([fs.readFileSync(file).equals(content), fs.readdirSync(path.dirname(file))]).toEqual([
      true,
      ['backup.json'],
    ]);
  }
  expect(cliIn(scratchHome()).run('export', '--all', '--full', '--force', '-o', file).status).toBe(0);
  expect(fs.readFileSync(file, 'utf8')).not.toContain(session.ref);
});

test('"import -" reads standard input', async () => {
  const home = scratchHome();
  const options = { env: cleanEnv(home), input: backupOf(await fresh(session)), stdio: 'pipe' } as const;
  expect(execFileSync(process.execPath, [BIN, 'import', '-'], options).toString()).toBe(`${session.ref}\n`);
});
