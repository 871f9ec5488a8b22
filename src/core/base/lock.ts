import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { RethreadError } from './errors.ts';
import { createPrivateFile } from './private-files.ts';
import { Database, isBusy } from './sqlite.ts';

const RETRY_MS = 20;
const REPLACING_MS = 120_000;

/** Takes a lock that the system frees if this process dies. Returns its release, or nothing if it is held. */
export function tryLock(file: string, timeout = 0): (() => void) | undefined {
  createPrivateFile(file);
  const db = new Database(file, { timeout });
  try {
    db.exec('PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE');
    return () => db.close();
  } catch (error) {
    db.close();
    if (isBusy(error)) return undefined;
    throw error;
  }
}

/** Keeps other processes from creating, replacing or migrating a database in this folder meanwhile. It blocks. */
export function whileReplacing<T>(folder: string, work: () => T): T {
  const release = tryLock(path.join(folder, 'replacing.lock'), REPLACING_MS);
  if (!release)
    throw new RethreadError(
      'unavailable',
      `Another Rethread is upgrading or repairing ${folder}. Try again.`,
    );
  try {
    return work();
  } finally {
    release();
  }
}

/** Waits for the lock, runs the work and releases it. */
export async function withLock<T>(
  file: string,
  work: () => T | Promise<T>,
  signal?: AbortSignal,
): Promise<T> {
  for (;;) {
    const release = tryLock(file);
    if (release) {
      try {
        return await work();
      } finally {
        release();
      }
    }
    await sleep(RETRY_MS, undefined, { signal });
  }
}
