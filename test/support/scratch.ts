import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { onTestFinished } from 'vitest';

/** A folder that is removed when the test ends. */
export function scratchFolder() {
  const folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'rethread-')));
  // A background refresh may still be writing. Unlike `rmSync`, this starts over at each try.
  onTestFinished(() => fs.promises.rm(folder, { recursive: true, force: true, maxRetries: 10 }));
  return folder;
}

export const jsonLines = (rows) =>
  rows.map((row) => `${typeof row === 'string' ? row : JSON.stringify(row)}\n`).join('');

/** Writes files under a folder. An array becomes JSON Lines and a plain object JSON. */
export function writeFiles(folder, files) {
  for (const [name, content] of Object.entries<unknown>(files)) {
    const file = path.join(folder, name);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    if (typeof content === 'string' || content instanceof Uint8Array) fs.writeFileSync(file, content);
    else fs.writeFileSync(file, Array.isArray(content) ? jsonLines(content) : JSON.stringify(content));
  }
  return folder;
}

export const scratchHome = (files = {}) => writeFiles(scratchFolder(), files);

export { uuid } from './uuid.ts';
