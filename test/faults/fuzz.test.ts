import fs from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { messageLines } from '../../src/apps/terminal/message-lines.ts';
import { AGENTS } from '../../src/core/agents/agents.ts';
import { RethreadError } from '../../src/core/base/errors.ts';
import { statsOf } from '../../src/core/history/stats/stats.ts';
import { messageSchema } from '../../src/core/transfer/export/schema.ts';
import { importUpload } from '../../src/core/transfer/import/import.ts';
import { historyOf, saidIn } from '../support/history.ts';
import { scratchHome, writeFiles } from '../support/scratch.ts';
import { STORE_BUILDERS } from '../support/stores/every-agent.ts';
import { exported } from '../support/transfer.ts';
import { pick, spoilFile, withOddBytes, withOddValue } from './support/mutations.ts';
import { collectSeeds, filesIn } from './support/seeds.ts';
import { familySession, workSession } from './support/sessions.ts';
import { inHistory } from './support/state.ts';
import { report, sample, SEED, sized } from './support/trial.ts';

const DRAWS = fc.array(fc.nat(), { minLength: 7, maxLength: 7 });
const FORMATS = AGENTS.flatMap((agent) => agent.formats.map((format) => ({ agent, format })));

/** All that the apps do with a session. Returns how many sessions there were. */
async function useEverything(history, bystander) {
  await history.refresher.refresh();
  expect(history.search('ran77x').sessions).toMatchObject([{ ref: bystander.ref }]);
  statsOf(history, {});
  const sessions = history.list({ all: true }).filter(({ ref }) => ref !== bystander.ref);
  for (const { ref, title, updatedAt } of sessions) {
    expect(Date.parse(updatedAt)).not.toBeNaN();
    history.search(`"${title.replaceAll(/["“”]/g, '')}"`);
    for (const message of history.transcript(ref, { allBranches: true })) {
      messageSchema.parse(JSON.parse(JSON.stringify(message)));
      messageLines(message, { agentLabel: '', isFull: true });
    }
    for (const format of ['md', 'html']) exported(history, { ref, format });
    const backUp = () => exported(history, { ref, full: true });
    // An id that climbs out of a folder is refused by name.
    if (ref.endsWith(':../..')) expect(backUp).toThrow('No import would take the name');
    else backUp();
  }
  return sessions.length;
}

test('no spoilt store of any format stops a refresh, or the use of what is left of it', async () => {
  const seedsOf = collectSeeds();
  const bystander = workSession(77);
  const cases = sample(
    fc.tuple(fc.nat(), fc.array(DRAWS, { minLength: 1, maxLength: 8, size: 'max' })),
    sized(2, 20) * FORMATS.length,
  );
  const failures = [];
  let sessions = 0;
  for (const [at, [choice, changes]] of cases.entries()) {
    const { agent, format } = pick(FORMATS, at);
    // Some formats are another's layout in another place.
    const alike = FORMATS.filter((other) => other.format.reader === format.reader);
    const seeds = [{ agent, format }, ...alike]
      .map((one) => seedsOf(one.agent, one.format))
      .find((some) => some.length > 0);
    if (!seeds) {
      failures.push(`No test of ${agent.name} reads ${format.name}.`);
      continue;
    }
    const home = scratchHome();
    const root = format.root({ HOME: home }, home);
    fs.cpSync(pick(seeds, choice), root, { recursive: true });
    const files = filesIn(root).filter((file) => !/-(?:wal|shm)$/.test(file));
    for (const [which, ...draws] of changes) spoilFile(pick(files, which), draws);
    await inHistory(writeFiles(home, bystander.files), (history) => useEverything(history, bystander)).then(
      (count) => (sessions += count),
      (error) => failures.push(`Case ${at}, ${agent.name} ${format.name}: ${error.stack.slice(0, 700)}`),
    );
    fs.rmSync(home, { recursive: true });
  }
  expect(failures).toEqual([]);
  expect(sessions).toBeGreaterThan(cases.length / 2);
  report('readers', {
    formats: FORMATS.length,
    stores: cases.length,
    changes: cases.flatMap(([, some]) => some).length,
    sessions,
  });
});

const QUERY_PIECES = [
  ...'" “ ” - -- * ( ) [ \\ $ ^ + ? % _ \' ; : / ~ .. \0 \n \ud83d 😀 é 漢 İ c++ 0 9999999999d 2026-02-30'.split(
    ' ',
  ),
  ...'agent: dir: branch: file: in: is: after: before: --here tools claude said1x ran1 turn OR __proto__ constructor'.split(
    ' ',
  ),
  ...Array(8).fill(' '),
];

test('any query is answered, or refused as wrong usage', async () => {
  const { history } = await historyOf([familySession(1), workSession(2)]);
  const pieces = fc.array(fc.constantFrom(...QUERY_PIECES), { maxLength: 12 }).map((some) => some.join(''));
  const repeated = fc.tuple(pieces, fc.nat(400)).map(([text, times]) => text.repeat(times));
  const counts = { answered: 0, refused: 0 };
  const property = fc.property(
    fc.oneof({ arbitrary: pieces, weight: 20 }, fc.string({ unit: 'binary' }), repeated),
    (query) => {
      try {
        for (const { snippet, highlights } of history.search(query).sessions)
          for (const [start, end] of highlights) expect(start <= end && end <= snippet.length).toBe(true);
        counts.answered++;
      } catch (error) {
        if (!(error instanceof RethreadError && error.code === 'usage')) throw error;
        counts.refused++;
      }
    },
  );
  fc.assert(property, { seed: SEED, numRuns: sized(1000, 20_000) });
  report('queries', counts);
  expect(counts.answered).toBeGreaterThan(counts.refused);
});

test('any spoilt export is imported, or refused with nothing imported', async () => {
  const stores = Object.values(STORE_BUILDERS).map((build, n) => build(n + 1, ['Feed the marmot', 'Fed.']));
  const { history: other } = await historyOf([...stores, familySession(20)]);
  const files = other
    .list()
    .flatMap(({ ref }) => [true, false].map((full) => exported(other, { ref, full })));
  const bystander = workSession(77);
  const counts = { imported: 0, refused: 0 };
  for (const [which, way, ...draws] of sample(DRAWS, sized(24, 300))) {
    const text = pick(files, which);
    const content = way % 5 ? withOddValue(text, draws) : withOddBytes(Buffer.from(text), draws).toString();
    const home = scratchHome(bystander.files);
    await inHistory(home, async (history) => {
      const error = await importUpload(history, { name: 'spoilt', content }).then(
        () => undefined,
        (thrown) => thrown,
      );
      if (error && !(error instanceof RethreadError)) throw error;
      const count = await useEverything(history, bystander);
      expect(error ? count : 0).toBe(0);
      expect(saidIn(history, bystander.ref)).toHaveLength(4);
      counts[error ? 'refused' : 'imported']++;
    });
    fs.rmSync(home, { recursive: true });
  }
  report('imports', counts);
  expect(Math.min(counts.imported, counts.refused)).toBeGreaterThan(0);
});
