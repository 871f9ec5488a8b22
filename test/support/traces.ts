import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { bufferBytes, decompress } from '../../src/core/base/bytes.ts';
import { Database } from '../../src/core/base/sqlite.ts';
import { passageText } from '../../src/core/index/chunk-table.ts';
import { readPayload, scanFrames } from '../../src/core/library/originals/frames.ts';
import { scratchFolder } from './scratch.ts';

function framesOf(content) {
  const bytes = bufferBytes(content);
  return scanFrames(bytes).frames.map(({ kind, at }) =>
    kind === 'H' ? readPayload(bytes, at) : decompress(readPayload(bytes, at)),
  );
}

function databaseParts(file) {
  const db = new Database(file);
  const tables = db.all<{ name: string }>('SELECT name FROM sqlite_schema').map(({ name }) => name);
  const parts = {};
  if (tables.includes('skeletons')) {
    const column = (sql) => db.all<{ data: Uint8Array }>(sql).map(({ data }) => Buffer.from(data));
    const wordsOf = (kind) =>
      column(
        `SELECT words AS data FROM blocks JOIN segments s ON s.id = blocks.id >> 32 WHERE kind = '${kind}'`,
      );
    Object.assign(parts, {
      passages: column('SELECT text AS data FROM passages').map(passageText),
      skeletons: column('SELECT stubs AS data FROM skeletons'),
      conversation_words: wordsOf('conversation'),
      work_words: wordsOf('tools'),
    });
  }
  db.close();
  return parts;
}

/** Where a word is found in the files that Rethread owns: as plain bytes, in compressed blocks, or as a full-text term. */
export function tracesOf(word, home) {
  const copy = scratchFolder();
  // Another process makes the copy: closing a database's file here would drop this one's locks on it.
  for (const [at, place] of ['.local/share', '.cache', '.config'].entries()) {
    const folder = path.join(home, place, 'rethread');
    if (fs.existsSync(folder)) execFileSync('cp', ['-R', folder, path.join(copy, String(at))]);
  }
  const files = fs
    .readdirSync(copy, { recursive: true, encoding: 'utf8' })
    .filter((file) => fs.statSync(path.join(copy, file)).isFile())
    .map((file) => ({ file, content: fs.readFileSync(path.join(copy, file)) }));
  return files.flatMap(({ file, content }) => {
    const parts = {
      bytes: [content],
      blocks: file.endsWith('.rto') ? framesOf(content) : [],
      ...(file.endsWith('.db') && databaseParts(path.join(copy, file))),
    };
    return Object.entries(parts)
      .filter(([, pieces]) => pieces.some((piece) => piece.includes(word)))
      .map(([part]) => `${file.slice(2)}: ${part}`);
  });
}
