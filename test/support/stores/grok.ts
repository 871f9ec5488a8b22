import { uuid } from '../uuid.ts';

const START = Date.UTC(2026, 1, 10, 12) / 1000;

export const grokUpdate = (sessionUpdate: string, fields = {}) => ({
  timestamp: START,
  method: 'session/update',
  params: { update: { sessionUpdate, ...fields } },
});

export const grokPrompt = (text: string, promptIndex?: number) =>
  grokUpdate('user_message_chunk', { content: { type: 'text', text }, _meta: { promptIndex } });

export const grokReply = (text: string) =>
  grokUpdate('agent_message_chunk', { content: { type: 'text', text } });

export function grokStore(n: number, texts: string[], { cwd = '/home/dev/shop' } = {}) {
  const id = uuid(n);
  const folder = `.grok/sessions/${encodeURIComponent(cwd)}/${id}`;
  const updates = texts.map((text, at) => (at % 2 === 0 ? grokPrompt(text, at / 2) : grokReply(text)));
  return {
    id,
    files: { [`${folder}/summary.json`]: { info: { id, cwd } }, [`${folder}/updates.jsonl`]: updates },
  };
}
