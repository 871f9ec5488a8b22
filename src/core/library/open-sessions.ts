// Which sessions Rethread has an agent running on, in any process. The system frees a claim if its process dies.
import fs from 'node:fs';
import path from 'node:path';
import { tryLock } from '../base/lock.ts';
import type { Library } from './library.ts';

const claimFile = (library: Library, ref: string) => path.join(library.sessionFolder(ref), 'open.lock');

/** Returns the claim's release, or nothing if the session is already open. */
export const claimSession = (library: Library, ref: string): (() => void) | undefined =>
  tryLock(claimFile(library, ref));

export function isClaimed(library: Library, ref: string): boolean {
  if (library.isReadOnly || !fs.existsSync(claimFile(library, ref))) return false;
  const release = claimSession(library, ref);
  release?.();
  return !release;
}
