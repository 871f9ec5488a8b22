import { uuid } from '../scratch.ts';

export const codexRow = (type, payload, timestamp = '2026-03-02T10:00:00Z') => ({ timestamp, type, payload });

export const codexItem = (role, text, timestamp?) =>
  codexRow(
    'response_item',
    { type: 'message', role, content: [{ type: role === 'assistant' ? 'output_text' : 'input_text', text }] },
    timestamp,
  );

/**
 * Texts alternate between prompt and reply. With `ordinal`, the rollout is in the current format and its rows are
 * numbered from there; otherwise it is in the legacy one.
 */
export function codexStore(
  n,
  texts,
  { cwd = '/home/dev/shop', start = '2026-03-02T10:00:00Z', meta = {}, ordinal = -1, segment = '' } = {},
) {
  const id = uuid(n);
  const isCurrent = ordinal >= 0;
  const header = {
    id,
    timestamp: start,
    cwd,
    originator: 'codex-tui',
    source: 'cli',
    ...(isCurrent && { history_mode: 'paginated' }),
    ...meta,
  };
  const turns = texts.flatMap((text, at) => {
    const time = new Date(Date.parse(start) + at * 1000).toISOString();
    const item = {
      type: at % 2 ? 'AgentMessage' : 'UserMessage',
      id: `item-${n}-${ordinal + at}`,
      content: [{ type: 'text', text }],
    };
    const event = isCurrent
      ? { type: 'item_completed', item }
      : { type: at % 2 ? 'agent_message' : 'user_message', message: text };
    return [codexItem(at % 2 ? 'assistant' : 'user', text, time), codexRow('event_msg', event, time)];
  });
  const rows = [codexRow('session_meta', header, start), ...turns].map((row, at) =>
    isCurrent ? { ...row, ordinal: ordinal + at } : row,
  );
  const name = `rollout-${start.slice(0, 19).replaceAll(':', '-')}-${id}${segment && `_${segment}`}.jsonl`;
  const file = `.codex/sessions/${start.slice(0, 10).replaceAll('-', '/')}/${name}`;
  return { id, ref: `codex:${id}`, file, rows, files: { [file]: rows } };
}
