import { uuid } from '../uuid.ts';

export const droidMessage = (id: string, role: string, content: object[], rest = {}) => ({
  type: 'message',
  id,
  timestamp: '2026-03-02T10:00:00.000Z',
  message: { role, content, ...rest },
});

/** `texts` alternate between prompts and replies. */
export function droidStore(n: number, texts: string[], { cwd = '/home/dev/shop' } = {}) {
  const id = uuid(n);
  const rows = [
    { type: 'session_start', id, title: 'New Session', version: 2, cwd },
    ...texts.map((text, at) =>
      droidMessage(`m${at}`, at % 2 ? 'assistant' : 'user', [{ type: 'text', text }]),
    ),
  ];
  const stem = `.factory/sessions/${cwd.replace(/[^a-z\d]/gi, '-')}/${id}`;
  const [file, settingsFile] = [`${stem}.jsonl`, `${stem}.settings.json`];
  const settings = { model: 'droid-demo', tokenUsage: { inputTokens: 100, outputTokens: 10 } };
  return { id, files: { [file]: rows, [settingsFile]: settings }, file, settingsFile, rows };
}
