import { uuid } from '../uuid.ts';

export const qwenRow = (
  id: string,
  parentUuid: string | null,
  type: string,
  parts?: object[],
  rest = {},
) => ({
  uuid: id,
  parentUuid,
  timestamp: '2026-03-02T10:00:00.000Z',
  type,
  message: parts && { role: type === 'assistant' ? 'model' : 'user', parts },
  ...rest,
});

/** `texts` alternate between prompts and replies. */
export function qwenStore(n: number, texts: string[], { cwd = '/home/dev/shop' } = {}) {
  const id = uuid(n);
  const project = `.qwen/projects/${cwd.replace(/[^a-z\d]/gi, '-')}`;
  const usageMetadata = { promptTokenCount: 100, candidatesTokenCount: 10, totalTokenCount: 110 };
  const rows = texts.map((text, at) =>
    qwenRow(`m${at}`, at ? `m${at - 1}` : null, at % 2 ? 'assistant' : 'user', [{ text }], {
      sessionId: id,
      cwd,
      gitBranch: 'main',
      ...(at % 2 ? { model: 'qwen-demo', usageMetadata } : {}),
    }),
  );
  const file = `${project}/chats/${id}.jsonl`;
  return { id, files: { [file]: rows }, file, rows, project };
}
