import fs from 'node:fs';
import path from 'node:path';
import { codeOf } from './errors.ts';
import { createPrivateFolder, PRIVATE_FILE } from './private-files.ts';

const TRIES = process.platform === 'win32' ? 80 : 1;
const RETRY_MS = 25;

/** Renames over a file. Windows refuses that while another process, such as a virus scanner, has either one open. */
export function replaceFile(draft: string, file: string): void {
  for (let left = TRIES; ;) {
    try {
      return fs.renameSync(draft, file);
    } catch (error) {
      if (--left === 0 || !['EPERM', 'EACCES', 'EBUSY'].includes(String(codeOf(error)))) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, RETRY_MS);
    }
  }
}

/** Makes the folder too. A reader, or a crash, finds the file whole or as it was.  */
export function writePrivateFile(file: string, content: string | Uint8Array): void {
  const draft = `${file}.${process.pid}.new`;
  createPrivateFolder(path.dirname(file));
  try {
    fs.writeFileSync(draft, content, { mode: PRIVATE_FILE });
    replaceFile(draft, file);
  } finally {
    fs.rmSync(draft, { force: true });
  }
}
