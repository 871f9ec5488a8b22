import { uuid } from '../scratch.ts';

const START = Date.parse('2026-03-02T10:00:00Z');

/** A message, `second` seconds into its session. */
export const geminiMessage = (id, second, type, content, rest = {}) => ({
  id,
  timestamp: new Date(START + second * 1000).toISOString(),
  type,
  content,
  ...rest,
});

/** `texts` alternate between prompts and replies. */
export function geminiStore(n, texts, { cwd = '/home/dev/shop' } = {}) {
  const id = uuid(n);
  const project = `.gemini/tmp/${cwd.replace(/[^a-z\d]/gi, (char) => `-${char.codePointAt(0)}`).slice(1)}`;
  const startTime = new Date(START).toISOString();
  const reply = { model: 'gemini-demo', tokens: { input: 100, output: 10 } };
  const rows = [
    { sessionId: id, projectHash: 'unused', startTime, lastUpdated: startTime, kind: 'main' },
    ...texts.map((text, at) =>
      at % 2
        ? geminiMessage(`m${at}`, at, 'gemini', text, reply)
        : geminiMessage(`m${at}`, at, 'user', [{ text }]),
    ),
  ];
  const file = `${project}/chats/session-2026-03-02T10-${String(n).padStart(2, '0')}-${id.slice(0, 8)}.jsonl`;
  return { id, files: { [file]: rows, [`${project}/.project_root`]: cwd }, file, rows, project };
}
