import fs from 'node:fs';
import path from 'node:path';

export const PRIVATE_FILE = 0o600;

export function createPrivateFolder(folder: string): void {
  fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
}

/** Never opens an existing file: closing it would drop this process's SQLite locks on it. */
export function createPrivateFile(file: string): void {
  if (fs.existsSync(file)) return;
  createPrivateFolder(path.dirname(file));
  fs.appendFileSync(file, '', { mode: PRIVATE_FILE });
}
