import fs from 'node:fs';
import path from 'node:path';
import { scratchHome } from './scratch.ts';

/** A library and a backup as version 0.1 wrote them, and what that version showed of them. */
export const RELEASE = path.resolve(import.meta.dirname, '../fixtures/release-0.1');

export function releasedHome() {
  const home = scratchHome();
  fs.cpSync(path.join(RELEASE, 'library'), path.join(home, '.local/share/rethread'), { recursive: true });
  return home;
}
