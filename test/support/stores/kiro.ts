import { uuid } from '../uuid.ts';

export const kiroEvent = (kind: string, data: unknown) => ({ version: 'v1', kind, data });

export const kiroTurns = (texts: string[]) =>
  texts.map((data, at) =>
    kiroEvent(at % 2 === 0 ? 'Prompt' : 'AssistantMessage', { content: [{ kind: 'text', data }] }),
  );

export function kiroStore(n: number, texts: string[], { cwd = '/home/dev/shop' } = {}) {
  const id = uuid(n);
  const time = new Date(Date.UTC(2026, 1, 10, 12, n)).toISOString();
  return {
    id,
    files: {
      [`.kiro/sessions/cli/${id}.json`]: { session_id: id, cwd, created_at: time, updated_at: time },
      [`.kiro/sessions/cli/${id}.jsonl`]: kiroTurns(texts),
    },
  };
}
