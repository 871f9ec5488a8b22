import fs from 'node:fs';
import { codeOf } from './errors.ts';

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
