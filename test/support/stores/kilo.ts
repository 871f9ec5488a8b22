import { databaseBytes } from './database.ts';
import { START, V1_SCHEMA, v1Rows } from './opencode.ts';

export const KILO_DATABASE = '.local/share/kilo/kilo.db';

/** `texts` alternate between prompts and replies. Every session is in the same file, so a home holds one of these. */
export function kiloStore(n: number, texts: string[], { cwd = '/home/dev/shop' } = {}) {
  const id = `ses_${String(n).padStart(12, '0')}`;
  const messages = texts.map((text, at) => ({
    ...(at % 2 ? { role: 'assistant', modelID: 'kilo-demo' } : { role: 'user' }),
    parts: [{ type: 'text', text }],
  }));
  const rows = v1Rows(id, messages, { start: START + n * 60_000, directory: cwd });
  return { id, files: { [KILO_DATABASE]: databaseBytes(V1_SCHEMA, rows) } };
}
