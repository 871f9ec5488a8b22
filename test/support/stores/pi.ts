import { uuid } from '../scratch.ts';

const timestamp = '2026-03-02T10:00:00.000Z';

export const piEntry = (id, parentId, type, rest = {}) => ({ type, id, parentId, timestamp, ...rest });

export const piMessage = (id, parentId, role, content, rest = {}) =>
  piEntry(id, parentId, 'message', { message: { role, content, ...rest } });

/** `texts` alternate between prompts and replies. */
export function piStore(n, texts, { cwd = '/home/dev/shop' } = {}) {
  const id = uuid(n);
  const reply = { model: 'pi-demo', usage: { input: 100, output: 10, cacheRead: 0, cacheWrite: 0 } };
  const rows = [
    { type: 'session', version: 3, id, timestamp, cwd },
    ...texts.map((text, at) =>
      at % 2
        ? piMessage(`m${at}`, `m${at - 1}`, 'assistant', [{ type: 'text', text }], reply)
        : piMessage(`m${at}`, at ? `m${at - 1}` : null, 'user', [{ type: 'text', text }]),
    ),
  ];
  const folder = `--${cwd.slice(1).replace(/[/\\:]/g, '-')}--`;
  const file = `.pi/agent/sessions/${folder}/2026-03-02T10-00-00-000Z_${id}.jsonl`;
  return { id, files: { [file]: rows }, file, rows };
}
