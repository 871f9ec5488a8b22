// How a library that cannot be written, as on a snapshot or a locked disk, is opened for reading.
import fs from 'node:fs';
import path from 'node:path';
import { PRIVATE_FILE } from '../base/private-files.ts';
import { isReadyAsImmutable } from '../base/sqlite.ts';
import { outdatedProjections } from '../index/projections/projections.ts';
import { INDEX_VERSION } from '../index/schema.ts';
import { ENTRIES } from '../library/layout.ts';
import { isCurrent } from '../library/migrations.ts';
import { STATE_KEY } from './stores.ts';

export interface ReadOnlyAccess {
  /** A temporary folder with copies of the databases, if they cannot be read as they are. */
  readonly scratch?: string;
}

const DATABASES = [ENTRIES.database, `index-${INDEX_VERSION}.db`] as const;

/** Copies are needed after an upgrade or a crash. They go when this process ends. */
export function readOnlyAccess(folder: string): ReadOnlyAccess {
  const [library, index] = DATABASES;
  if (
    isReadyAsImmutable(path.join(folder, library), isCurrent) &&
    isReadyAsImmutable(
      path.join(folder, index),
      (db) =>
        db.value('SELECT value FROM meta WHERE key = ?', STATE_KEY) === 'read' &&
        outdatedProjections(db).length === 0,
    )
  )
    return {};
  const scratch = fs.mkdtempSync(path.join(process.getBuiltinModule('node:os').tmpdir(), 'rethread-'));
  process.once('exit', () => fs.rmSync(scratch, { recursive: true, force: true, maxRetries: 3 }));
  for (const name of DATABASES.flatMap((database) => [database, `${database}-wal`])) {
    if (!fs.existsSync(path.join(folder, name))) continue;
    fs.copyFileSync(path.join(folder, name), path.join(scratch, name));
    fs.chmodSync(path.join(scratch, name), PRIVATE_FILE);
  }
  return { scratch };
}
