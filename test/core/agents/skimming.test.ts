import fc from 'fast-check';
import { expect, test } from 'vitest';
import { transcriptReader } from '../../../src/core/agents/claude/reader.ts';
import { rolloutReader } from '../../../src/core/agents/codex/reader.ts';
import { RawLine } from '../../../src/core/agents/toolkit/raw-line.ts';
import { decodeChunk, firstCheckpoint } from '../../../src/core/reading/chunks.ts';
import { skimLine } from '../../../src/core/reading/skim.ts';
import { expectSameWhenSkimmed, outlined } from '../../support/read-store.ts';
import { claudeResult, claudeStore } from '../../support/stores/claude.ts';
import { codexRow } from '../../support/stores/codex.ts';

const SPILLED = '<persisted-output>\nSaved to /h/.claude/projects/a/b/tool-results/c.txt';
const TRAPS = [
  '"',
  '\\',
  '\\\\"',
  '\n',
  '\x1b[0m',
  'é→日本',
  '"content":"',
  ',"stdout":"',
  '{"output":',
  SPILLED,
  '<tool_use_error>',
  "The user doesn't want to proceed, the user said:\n",
  'User has answered your questions: "Which?"="This". You can now',
];
const text = fc
  .tuple(
    fc.array(fc.oneof(fc.constantFrom(...TRAPS), fc.string()), { maxLength: 5 }),
    fc.constantFrom(0, 1, 40, 400),
  )
  .map(([pieces, times]) => pieces.join('') + `${pieces.at(-1)} filler`.repeat(times));
const blocks = fc.array(
  fc.oneof(
    text.map((value) => ({ type: 'text', text: value })),
    text.map((data) => ({ type: 'image', source: { data }, image_url: data })),
  ),
  { maxLength: 3 },
);
const result = fc.oneof(text, blocks).map((content) => claudeResult('call', content)[0]);
const details = fc.record(
  {
    stdout: text,
    content: text,
    task: fc.record({ id: text, output: text }),
    file: fc.record({ filePath: text, content: text }),
    agentId: text,
    questions: fc.constant([]),
    answers: fc.record({ content: text }),
    persistedOutputPath: text,
  },
  { requiredKeys: [] },
);

const claudeRow = fc.record({
  type: fc.constantFrom('user', 'user', 'user', 'assistant', 'system'),
  message: fc.record({
    content: fc
      .tuple(result, fc.oneof(fc.constant([]), fc.array(result, { maxLength: 1 }), blocks))
      .map((all) => all.flat()),
  }),
  uuid: fc.uuid(),
  cwd: text,
  content: text,
  subtype: fc.constantFrom(undefined, 'local_command'),
  isCompactSummary: fc.constantFrom(undefined, undefined, true),
  toolUseResult: details,
});

const codexLine = fc
  .tuple(
    fc.constantFrom('response_item', 'response_item', 'event_msg'),
    fc.record({
      name: fc.constant('read_output'),
      type: fc.constantFrom('function_call_output', 'function_call_output', 'message', 'custom_tool_call'),
      role: fc.constant('assistant'),
      call_id: text,
      content: blocks,
      output: fc.oneof(
        text,
        blocks,
        fc.record({ content: text }),
        text.map((answer) => JSON.stringify({ answers: { q: { answers: [answer] } } })),
      ),
    }),
  )
  .map(([type, payload]) => codexRow(type, payload));

/** Overwrites, inserts or cuts at a few places, as crashes and editors do. */
const harms = fc.array(
  fc.tuple(
    fc.nat(),
    fc.constantFrom(0, 0, 1, 5000),
    fc.constantFrom('', '\0', '\t', '\\', '"', '\xff', '\\u12'),
  ),
  {
    maxLength: 2,
  },
);

function logOf(rows, damage) {
  let log = Buffer.from(rows.map((row) => `${JSON.stringify(row)}\n`).join('')).toString('latin1');
  for (const [place, length, inserted] of damage)
    log = log.slice(0, place % log.length) + inserted + log.slice((place % log.length) + length);
  return Buffer.from(log, 'latin1');
}

test.each([
  ['Claude Code', transcriptReader, claudeRow],
  ['Codex', rolloutReader, codexLine],
])('skimming a log of %s gives what parsing it whole gives, damaged or not', (_, reader, row) => {
  let skimmed = 0;
  const property = fc.property(fc.array(row, { minLength: 1, maxLength: 3 }), harms, (rows, damage) => {
    const log = logOf(rows, damage);
    expectSameWhenSkimmed(reader, firstCheckpoint(reader, { id: 's', key: 's' }), 'lines', log);
    if (skimLine(log, 0, log.indexOf('\n'), reader.skim, 'skeleton')) skimmed++;
  });
  fc.assert(property, { seed: 8, numRuns: 1500 });
  expect(skimmed).toBeGreaterThan(100);
});

test('a skeleton is made without decoding long output, and a page with it', () => {
  const output = 'a "quoted" line → \\\n'.repeat(200);
  const log = logOf(claudeStore(1, [claudeResult('call', output)]).rows, []);
  const outputAt = (depth) =>
    decodeChunk(
      transcriptReader,
      firstCheckpoint(transcriptReader, { id: 's', key: 's' }),
      'lines',
      log,
      depth,
    ).entries.at(-1).output;
  expect([outputAt('skeleton'), outputAt('whole')]).toEqual(['...', output]);
});

/** Claude Code has written these fields in both orders. */
const progressRow = fc
  .tuple(fc.uuid(), fc.option(fc.uuid()), fc.boolean(), text, fc.oneof(text, claudeRow), fc.boolean())
  .map(([uuid, parentUuid, isSidechain, cwd, message, isRecent]) => {
    const progress = { type: 'progress', data: { message } };
    const ids = isRecent
      ? { parentToolUseID: 'a', toolUseID: 'b', timestamp: 't', uuid }
      : { toolUseID: 'b', parentToolUseID: 'a', uuid, timestamp: 't' };
    return {
      parentUuid,
      isSidechain,
      ...(!isRecent && { cwd }),
      ...progress,
      ...ids,
      ...(isRecent && { cwd }),
    };
  });
const start = firstCheckpoint(transcriptReader, { id: 's', key: 's' });

const crash = fc.tuple(fc.nat(), fc.nat(), fc.constantFrom('none', 'stump', 'hole'));

function afterCrash(first, second, [cut, resumed, kind]) {
  const [a, b] = [first, second].map((row) => logOf([row], []));
  const stump = a.subarray(0, cut % (a.length - 1));
  const pieces = {
    none: [a, b],
    stump: [stump, b],
    hole: [stump, Buffer.alloc(9), b.subarray(resumed % b.length)],
  };
  return Buffer.concat(pieces[kind]);
}

test('a row of progress is read from its two ends, unless a crash has joined it to another', () => {
  let picked = 0;
  const property = fc.property(
    progressRow,
    fc.oneof(progressRow, claudeRow),
    crash,
    (first, second, harm) => {
      expectSameWhenSkimmed(transcriptReader, start, 'lines', afterCrash(first, second, harm));
      const line = logOf([first], []);
      if (skimLine(line, 0, line.length - 1, transcriptReader.skim, 'whole')?.type === 'progress') picked++;
    },
  );
  fc.assert(property, { seed: 9, numRuns: 1000 });
  expect(picked).toBeGreaterThan(200);
});

const patch = fc.array(
  text.map((line) => ({ oldStart: 1, oldLines: 1, newStart: 1, newLines: 1, lines: [line] })),
  { maxLength: 2 },
);
const toolDetails = fc
  .tuple(text, text, patch, fc.constantFrom('/a.ts', '/größe.ts', 'C:\\a.ts'))
  .chain(([one, other, structuredPatch, filePath]) =>
    fc.constantFrom(
      { stdout: one, stderr: other },
      { type: 'text', file: { filePath, content: one } },
      { filePath, oldString: one, originalFile: other, structuredPatch, replaceAll: false },
      { type: 'update', filePath, content: one, structuredPatch, originalFile: other },
      { questions: [], answers: { which: one } },
      { worktreePath: filePath, message: one },
      { status: 'completed', agentId: 'a1', content: one },
      one,
    ),
  );

/** With its fields in the order of older versions, or of recent ones. */
const resultRow = fc
  .tuple(
    fc.uuid(),
    fc.uuid(),
    result,
    fc.oneof({ weight: 4, arbitrary: fc.constant([]) }, blocks),
    toolDetails,
    fc.boolean(),
  )
  .map(([uuid, parentUuid, first, others, toolUseResult, isRecent]) => ({
    parentUuid,
    isSidechain: false,
    ...(!isRecent && { cwd: '/größe' }),
    type: 'user',
    message: { role: 'user', content: [first, ...others] },
    uuid,
    toolUseResult,
    ...(isRecent && { sandboxed: false }),
    sourceToolAssistantUUID: parentUuid,
    ...(isRecent && { cwd: '/größe', gitBranch: 'topic' }),
  }));

test("a result is read without its tool's details, unless a crash has joined it to another row", () => {
  let shortened = 0;
  const property = fc.property(
    resultRow,
    fc.oneof(resultRow, progressRow, claudeRow),
    crash,
    (first, second, harm) => {
      expectSameWhenSkimmed(transcriptReader, start, 'lines', afterCrash(first, second, harm));
      const line = logOf([first], []);
      if (transcriptReader.skim.unneeded(new RawLine(line, 0, line.length - 1), true)) shortened++;
    },
  );
  fc.assert(property, { seed: 10, numRuns: 1000 });
  expect(shortened).toBeGreaterThan(200);
});

test('however a result is damaged, a page has the entries that its skeleton has', () => {
  const property = fc.property(resultRow, harms, (row, damage) => {
    const at = (depth) =>
      outlined(decodeChunk(transcriptReader, start, 'lines', logOf([row], damage), depth));
    expect(at('whole')).toEqual(at('skeleton'));
  });
  fc.assert(property, { seed: 11, numRuns: 1500 });
});
