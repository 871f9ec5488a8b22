// Today's Claude Code puts a reply's type after its message, chains attachments between the messages,
// and logs each request with what it sent.
import { type JsonObject, object, objects, string } from '../../src/core/base/json.ts';
import { times } from './random.ts';
import type { Recording, Reshape } from './recording.ts';
import type { Text } from './text.ts';

const VERSION = '2.1.350';
const MODEL = 'claude-opus-5-5';
const COMPACTS_AFTER_BYTES = 2e6;

export function currentClaude(recording: Recording, text: Text): Reshape {
  const { id: sessionId, cwd, branch: gitBranch } = recording.header;
  const { int, chance, uuid, hex } = recording.random;
  const tools = times(12, () => ({
    name: text.words(6),
    description: text.prose(600),
    input_schema: { type: 'object', properties: { text: { type: 'string', description: text.words(80) } } },
  }));
  const [system, shapeHash] = [times(3, () => text.prose(1500)), hex(64)];
  let [parentUuid, promptId, requestId, compactedAt] = [null as string | null, '', '', 0];

  function chained(before: object, after: object = {}): object {
    const head = { parentUuid, isSidechain: false, ...before };
    const place = { userType: 'external', entrypoint: 'cli', cwd, sessionId, version: VERSION, gitBranch };
    return { ...head, uuid: (parentUuid = uuid()), timestamp: recording.now(), ...after, ...place };
  }
  const aside = (type: string, fields: object) => ({ type, sessionId, ...fields });
  const attachment = (type: string, content: string) =>
    chained(
      { attachment: { type, content }, type: 'attachment' },
      { rendered: [{ content: `<system-reminder>${content}</system-reminder>` }], renderedRole: 'system' },
    );

  const opening = () => [
    ...['environment', 'model', 'skill_listing', 'instructions'].map((type) =>
      attachment(type, text.prose(500)),
    ),
    chained({ attachment: { type: 'prompt_snapshot', systemPrompt: system, tools }, type: 'attachment' }),
    aside('api-request-shape', {
      shapeHash,
      shape: { system: system.map((one) => ({ type: 'text', text: one })), tools },
    }),
  ];

  function compaction(): object[] {
    if (recording.bytes - compactedAt < COMPACTS_AFTER_BYTES) return [];
    compactedAt = recording.bytes;
    const logicalParentUuid = parentUuid;
    parentUuid = null;
    return [
      chained({ logicalParentUuid, type: 'system', subtype: 'compact_boundary', content: 'Compacted' }),
      chained({ type: 'user', message: { role: 'user', content: text.prose(6000) }, isCompactSummary: true }),
    ];
  }

  function user({ message, toolUseResult }: JsonObject): object[] {
    const sent = aside('api-request-blob', { hash: hex(64), message });
    if (toolUseResult) {
      const decision = { sandboxed: false, permissionDecision: { decision: 'accept', source: 'config' } };
      return [
        chained({ promptId, type: 'user', message }, { toolUseResult, ...decision }),
        ...(chance(0.15) ? [attachment('task_reminder', text.prose(300))] : []),
        ...(chance(0.1) ? [sent] : []),
      ];
    }
    const isFirst = !promptId;
    promptId = uuid();
    return [
      ...['enqueue', 'dequeue'].map((operation) =>
        aside('queue-operation', { operation, timestamp: recording.now() }),
      ),
      ...compaction(),
      chained(
        { promptId, type: 'user', message },
        { permissionMode: 'default', origin: { kind: 'human' }, turnPromptId: promptId },
      ),
      ...(isFirst ? opening() : []),
      sent,
    ];
  }

  const request = () => [
    aside('api-request-route', { provider: 'firstParty', credential: 'oauth' }),
    aside('api-request', {
      id: uuid(),
      timestamp: recording.now(),
      shapeHash,
      params: { model: MODEL, betas: times(10, (at) => `beta-${at}-2026-01-01`), max_tokens: 128_000 },
      tail: times(int(1, 6), () => hex(64)),
      cacheControl: times(3, (at) => ({ path: ['system', at], value: { type: 'ephemeral' } })),
    }),
  ];

  const endOfTurn = () => [
    chained({ type: 'system', subtype: 'turn_duration', durationMs: int(900, 90_000), isMeta: false }),
    aside('last-prompt', { lastPrompt: text.words(60), leafUuid: parentUuid }),
    aside('cost-state', {
      totalCostUSD: int(1, 9000) / 1000,
      modelUsage: { [MODEL]: { inputTokens: int(1, 1e6) } },
    }),
    aside('mode', { mode: 'normal' }),
  ];

  function reply(record: JsonObject): object[] {
    const { id, content, stop_reason, usage } = object(record.message);
    const isNew = record.requestId !== requestId;
    requestId = string(record.requestId) ?? '';
    const blocks = objects(content);
    const remark =
      blocks[0]?.type === 'tool_use' && chance(0.05) ? [{ type: 'text', text: text.prose(80) }] : [];
    const details = {
      output_tokens_details: { thinking_tokens: 0 },
      server_tool_use: { web_search_requests: 0, web_fetch_requests: 0 },
      cache_creation: { ephemeral_1h_input_tokens: 0, ephemeral_5m_input_tokens: 0 },
      iterations: [],
    };
    const message = {
      id,
      type: 'message',
      role: 'assistant',
      model: MODEL,
      content: [...blocks, ...remark],
      stop_reason,
      usage: { ...object(usage), ...details },
    };
    return [
      ...(isNew ? request() : []),
      chained(
        { message, requestId, requestRef: uuid(), requestedModel: MODEL, type: 'assistant' },
        { effort: 'medium', madeBy: 'model' },
      ),
      ...(stop_reason === 'end_turn' ? endOfTurn() : []),
    ];
  }

  return (record) =>
    record.type === 'user' ? user(record) : record.type === 'assistant' ? reply(record) : [record];
}
