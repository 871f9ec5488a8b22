import { uuid } from '../scratch.ts';

/** Texts alternate between prompt and reply. In place of a text, a list of content blocks may be given. */
export function claudeStore(
  n,
  texts,
  { cwd = '/home/dev/shop', start = '2026-03-02T10:00:00Z', root = '.claude', extra = {} } = {},
) {
  const id = uuid(n);
  const rowId = (at) => uuid(n * 1_000_000 + at);
  const rows = texts.map((content, at) => ({
    type: at % 2 ? 'assistant' : 'user',
    uuid: rowId(at),
    parentUuid: at === 0 ? null : rowId(at - 1),
    sessionId: id,
    cwd,
    gitBranch: 'main',
    timestamp: new Date(Date.parse(start) + at * 1000).toISOString(),
    message:
      at % 2
        ? {
            role: 'assistant',
            id: `msg_${n}_${at}`,
            model: 'demo',
            content: typeof content === 'string' ? [{ type: 'text', text: content }] : content,
          }
        : { role: 'user', content },
    ...extra,
  }));
  const file = `${root}/projects/${cwd.replace(/[^A-Za-z0-9]/g, '-')}/${id}.jsonl`;
  return { id, ref: `claude:${id}`, file, rows, files: { [file]: rows } };
}

export const claudeCall = (id, name, input) => [{ type: 'tool_use', id, name, input }];

export const claudeResult = (id, content) => [{ type: 'tool_result', tool_use_id: id, content }];

/** A subagent of a session made by `claudeStore`. */
export function claudeSubagent(parent, n, texts) {
  const id = `a${n}`;
  const { rows } = claudeStore(n, texts, {
    cwd: parent.rows[0].cwd,
    extra: { sessionId: parent.id, isSidechain: true, agentId: id },
  });
  const file = parent.file.replace(/\.jsonl$/, `/subagents/agent-${id}.jsonl`);
  return { id, ref: `claude:${id}`, file, files: { [file]: rows } };
}

/** A turn for each pair of a time and its output tokens. Each takes 10 input tokens. */
export function claudeSpending(n, turns, options = {}) {
  const store = claudeStore(
    n,
    turns.flatMap((_, at) => [`question ${n}.${at}`, 'answer']),
    options,
  );
  for (const [at, row] of store.rows.entries()) {
    const [time, output] = turns[at >> 1];
    row.timestamp = new Date(Date.parse(time) + (at % 2) * 1000).toISOString();
    if (at % 2) row.message.usage = { input_tokens: 10, output_tokens: output };
  }
  return store;
}
