import { execFile } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { BIN, cleanEnv } from '../../support/cli.ts';
import { historyOf, openHistory, saidIn } from '../../support/history.ts';
import { jsonLines, scratchHome } from '../../support/scratch.ts';
import { claudeCall, claudeResult, claudeStore } from '../../support/stores/claude.ts';
import { codexStore } from '../../support/stores/codex.ts';
import { copilotStore } from '../../support/stores/copilot.ts';
import { geminiStore } from '../../support/stores/gemini.ts';
import { piStore } from '../../support/stores/pi.ts';
import { qwenStore } from '../../support/stores/qwen.ts';

const TALK = ['Feed the marmot', 'Fed it.', 'Now the stoat', 'Fed that too.'];

/** The record with its nth value, at any depth, replaced. */
function withValue(record, n, value) {
  let count = 0;
  return JSON.stringify(record, (key, old) => (key && count++ === n ? value : old));
}

test.each(Object.entries({ claudeStore, codexStore, copilotStore, geminiStore, piStore, qwenStore }))(
  'records of %s with any value in any place cost nothing of what came before',
  async (_name, build) => {
    const odd = fc.oneof(
      fc.jsonValue({ maxDepth: 2 }),
      fc.constantFrom(-1, 1e308, '', '__proto__', '\0', '\ud83d', [[]], { length: 1e9 }),
    );
    const changes = fc.sample(fc.array(fc.tuple(fc.nat(), fc.nat(14), odd), { minLength: 8 }), {
      seed: 5,
      numRuns: 40,
    });
    const stores = changes.map((some, n) => {
      const { files, file, rows } = build(n + 1, TALK);
      const more = build(n + 1, [...TALK, 'More', 'Yes', 'And more', 'No']).rows.slice(rows.length);
      const mutants = some.map(([row, place, value]) => withValue(more[row % more.length], place, value));
      return { files: { ...files, [file]: [...rows, ...mutants] } };
    });
    const { history } = await historyOf(stores);
    expect(await history.refresher.refresh()).toEqual({ changed: 0, problems: [] });
    const sessions = history.list({ all: true });
    expect(sessions).toHaveLength(stores.length);
    for (const { ref } of sessions)
      expect(saidIn(history, ref, { allBranches: true }).slice(0, 4)).toEqual(TALK);
  },
);

test('a record past the limit, or nested without end, is noted, and the rest of its session is there', async () => {
  const store = claudeStore(1, [
    ...TALK.slice(0, 2),
    'x'.repeat(65 * 2 ** 20),
    claudeCall('c', 'Bash', 'DEEP'),
    claudeResult('c', 'done'),
    TALK[3],
  ]);
  const deep = `${'['.repeat(100_000)}${']'.repeat(100_000)}`;
  const { history } = await historyOf([], { [store.file]: jsonLines(store.rows).replace('"DEEP"', deep) });
  expect(history.locate(store.ref).summary.damaged).toBe(1);
  expect(saidIn(history, store.ref)).toEqual([TALK[0], TALK[1], TALK[3]]);
  expect(JSON.stringify([...history.transcript(store.ref)])).toContain('nested more than 64 levels');
});

test(
  'eight processes read and write while an agent appends, and nothing is locked out, doubled or lost',
  { timeout: 240_000 },
  async () => {
    const stores = Array.from({ length: 8 }, (_, n) =>
      claudeStore(
        n + 1,
        Array.from({ length: 8 }, (_, at) => `said${n}x${at}x`),
      ),
    );
    const home = scratchHome(Object.fromEntries(stores.map(({ file, rows }) => [file, rows.slice(0, 4)])));
    const rethread = (...args) =>
      promisify(execFile)(process.execPath, [BIN, ...args], { env: cleanEnv(home) });
    await Promise.all(
      stores.map(async ({ ref, file, rows }, n) => {
        await rethread('rename', ref, `Title ${n}`);
        for (const at of [4, 6]) {
          fs.appendFileSync(path.join(home, file), jsonLines(rows.slice(at, at + 2)));
          if (n === 0) await rethread('refresh', '--rebuild');
          const { stdout, stderr } = await rethread('search', '--json', `"said${n}x${at}x"`);
          expect({ stderr, ...JSON.parse(stdout) }).toMatchObject({ stderr: '', sessions: [{ ref }] });
        }
      }),
    );
    const history = openHistory(home);
    await history.refresher.refresh();
    expect(history.list().map(({ title, messageCount }) => [title, messageCount])).toEqual(
      stores.map((_, n) => [`Title ${n}`, 8]),
    );
  },
);
