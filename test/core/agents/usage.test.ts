import { describe, expect, test } from 'vitest';
import { findAgent } from '../../../src/core/agents/agents.ts';
import { cliIn } from '../../support/cli.ts';
import { readStore } from '../../support/read-store.ts';
import { scratchHome, uuid } from '../../support/scratch.ts';
import { claudeSpending, claudeStore } from '../../support/stores/claude.ts';
import { codexRow, codexStore } from '../../support/stores/codex.ts';
import { copilotEvent, copilotStore } from '../../support/stores/copilot.ts';
import { geminiStore } from '../../support/stores/gemini.ts';
import { piStore } from '../../support/stores/pi.ts';
import { qwenStore } from '../../support/stores/qwen.ts';

const read = (agent, files) => readStore(findAgent(agent), scratchHome(files));
const TALK = ['Count', 'Three.'];

test('a request has its model, time, hour-long cache writes and recorded cost', () => {
  const [claude, pi] = [claudeStore(1, TALK), piStore(1, TALK)];
  const usage = { cache_creation_input_tokens: 9, cache_creation: { ephemeral_1h_input_tokens: 4 } };
  Object.assign(claude.rows[1], { costUSD: 0.5, message: { ...claude.rows[1].message, usage } });
  Object.assign(pi.rows[2].message.usage, { cacheWrite: 9, cacheWrite1h: 4, cost: { total: 0.5 } });
  const timed = (model) => [{ model, time: expect.any(Number) }];
  const priced = (model) => [{ ...timed(model)[0], cacheWriteHour: 4, cost: 0.5 }];
  expect(read('claude', claude.files)[0].usage).toMatchObject(priced('demo'));
  expect(read('pi', pi.files)[0].usage).toMatchObject(priced('pi-demo'));
  expect(read('gemini', geminiStore(1, TALK).files)[0].usage).toMatchObject(timed('gemini-demo'));
  expect(read('qwen', qwenStore(1, TALK).files)[0].usage).toMatchObject(timed('qwen-demo'));
});

describe("Copilot CLI's output counts once", () => {
  const reply = (id) => copilotEvent('assistant.message', { content: 'Hi', outputTokens: 30 }, { id });
  const usage = (inputTokens, outputTokens) => ({ usage: { inputTokens, outputTokens } });
  const shutdown = (...counts) =>
    copilotEvent('session.shutdown', { modelMetrics: { demo: usage(...counts) } });
  const record = copilotEvent('session.usage_record', usage(100, 30));

  test.each([
    ['without a shutdown', [reply('a'), reply('b')], 0, 60],
    ['with one', [reply('a'), reply('b'), shutdown(200, 70)], 200, 70],
    ['after a resume', [reply('a'), shutdown(100, 30), copilotEvent('session.resume'), reply('b')], 100, 60],
    ['with a record of each request', [reply('a'), record, reply('b'), record, shutdown(200, 60)], 200, 60],
  ])('%s', (_name, events, input, output) => {
    const { file, rows } = copilotStore(1, ['Go']);
    expect(read('copilot', { [file]: [...rows, ...events] })[0].tokens).toMatchObject({ input, output });
  });
});

describe('a subagent', () => {
  const START = '2026-03-02T10:00:00Z';
  const count = (input_tokens, total_tokens, time = START) =>
    codexRow(
      'event_msg',
      {
        type: 'token_count',
        info: { last_token_usage: { input_tokens }, total_token_usage: { total_tokens } },
      },
      time,
    );
  const turn = (offset) => {
    const hex = (Date.parse(START) + offset).toString(16).padStart(12, '0');
    return codexRow('event_msg', {
      type: 'task_started',
      turn_id: `${hex.slice(0, 8)}-${hex.slice(8)}-7000-8000-000000000000`,
    });
  };

  test.each([
    ['by the ids of turns', [turn(-9000)], [turn(5)], START],
    ['by a pause', [], [], '2026-03-02T10:00:02Z'],
  ])("of Codex leaves out the copy of its parent's turns, %s", (_name, oldTurn, ownTurn, start) => {
    const source = { subagent: { thread_spawn: { parent_thread_id: uuid(1) } } };
    const child = codexStore(2, [], { meta: { source } });
    const copied = [...codexStore(1, ['Audit all']).rows.toSpliced(1, 0, ...oldTurn), count(1000, 1000)];
    const own = [
      ...ownTurn,
      ...codexStore(2, ['Audit one'], { start }).rows.slice(1),
      count(1000, 1000, start),
      count(70, 1070, start),
    ];
    expect(read('codex', { [child.file]: [...child.rows, ...copied, ...own] })).toMatchObject([
      { prompts: ['Audit one'], tokens: { input: 70 } },
    ]);
  });

  test("of Claude Code that starts from a copy of its parent's requests does not count them again", () => {
    const parent = claudeSpending(1, [[START, 500]]);
    const own = claudeSpending(2, [['2026-03-02T10:01:00Z', 7]]).rows;
    const rows = [...parent.rows, ...own].map((row) => ({ ...row, sessionId: parent.id, isSidechain: true }));
    const files = { ...parent.files, [parent.file.replace('.jsonl', '/subagents/agent-a1.jsonl')]: rows };
    expect(cliIn(scratchHome(files)).json('stats').total.tokens.output).toBe(507);
  });

  test('of Codex is one without naming a parent', () => {
    const { files } = codexStore(2, TALK, { meta: { source: { subagent: { other: 'guardian' } } } });
    expect(read('codex', files)[0].facts.relation).toBe('subagent');
  });

  test("of Pi is found in its parent's folder, without its copy for debugging", () => {
    const [parent, child] = [piStore(1, TALK), piStore(2, TALK)];
    const files = {
      ...parent.files,
      [parent.file.replace('.jsonl', '/ab12/run-0/session.jsonl')]: child.rows,
      [parent.file.replace(/[^/]+$/, 'subagent-artifacts/ab12_transcript.jsonl')]: child.rows,
    };
    expect(read('pi', files)).toMatchObject([
      { id: parent.id },
      { id: child.id, tokens: { input: 100 }, facts: { parent: parent.id, relation: 'subagent' } },
    ]);
  });
});
