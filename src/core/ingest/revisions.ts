import { countUnchanged } from '../base/bytes.ts';
// A session's revisions, from the originals of every copy: a session that the agent moved has them in two.
import { RethreadError } from '../base/errors.ts';
import type { SourceRow } from '../index/source-table.ts';
import type { Snapshot } from '../library/originals/originals.ts';
import { logName } from '../reading/open-logs.ts';
import { sourcesOfRef } from './settle.ts';
import { SourceReader } from './source-reader.ts';
import type { Storage } from './storage.ts';

export interface KeptRevision {
  /** Names this state of it. A copy's latest revision has another key each time that it grows. */
  readonly key: string;
  readonly row: SourceRow;
  /** Open only within `withRevisions`. */
  readonly reader: SourceReader;
  readonly snapshot: Snapshot;
  readonly isLatestOfCopy: boolean;
}

/** Oldest first, but the latest of the shown source comes last. Copies in another format tell the same in other records, and are left out. */
export function withRevisions<T>(
  storage: Storage,
  shown: SourceRow,
  work: (revisions: KeptRevision[]) => T,
): T {
  const { index, library } = storage;
  const format = index.sources.origin(shown.id)?.store.format;
  const copies = shown.ref ? sourcesOfRef(storage, shown.ref).filter(({ id }) => id !== shown.id) : [];
  const readers = [shown, ...copies].flatMap((row) => {
    const origin = index.sources.origin(row.id);
    return origin && origin.store.format === format
      ? [{ row, reader: new SourceReader(library, row, origin) }]
      : [];
  });
  try {
    const revisions = readers.flatMap(({ row, reader }) =>
      reader.originals.revisions.map((snapshot, at, { length }) => {
        const key = `${row.name} ${snapshot.revision} ${snapshot.keptAt}`;
        return { key, row, reader, snapshot, isLatestOfCopy: at === length - 1 };
      }),
    );
    const isLast = ({ row, isLatestOfCopy }: KeptRevision) => Number(row === shown && isLatestOfCopy);
    const byAge = (a: KeptRevision, b: KeptRevision) =>
      a.row === b.row ? 0 : a.snapshot.keptAt - b.snapshot.keptAt;
    return work(revisions.sort((a, b) => isLast(a) - isLast(b) || byAge(a, b)));
  } finally {
    for (const { reader } of readers) reader.close();
  }
}

/** As a person counts them, from 1: without the copies that say nothing of their own. */
export function numberedRevisions(
  { index }: Storage,
  shown: SourceRow,
  all: readonly KeptRevision[],
): KeptRevision[] {
  const compared = index.chunks.compared(shown.id);
  return all.filter(
    ({ key, row, isLatestOfCopy }) => row === shown || !isLatestOfCopy || compared.get(key) === 1,
  );
}

/** Its reader is closed, and can be reopened. */
export function revisionNumbered(storage: Storage, shown: SourceRow, number: number): KeptRevision {
  const revisions = withRevisions(storage, shown, (all) => numberedRevisions(storage, shown, all));
  const revision = revisions[number - 1];
  if (revision) return revision;
  const known = revisions.map((_, at) => at + 1).join(', ') || 'none';
  throw new RethreadError('not-found', `This session has no revision ${number}. Kept revisions: ${known}.`);
}

/** Whether each log of `later` starts with all of the same log of `earlier`, and their tool output is the same. */
export function continues(later: KeptRevision, earlier: KeptRevision): boolean {
  const laterLogs = later.reader.kept(later.snapshot).logs;
  const { logs, files } = earlier.snapshot;
  const laterSums = new Set(
    [...later.snapshot.files.values()].flatMap(({ extents }) => extents.map(({ checksum }) => checksum)),
  );
  return [...files].every(([name, { extents }]) => {
    if (extents.every(({ checksum }) => laterSums.has(checksum))) return true;
    const log = laterLogs[logs.findIndex((one) => logName(one) === name)];
    return log !== undefined && countUnchanged(log.bytes, extents) === extents.length;
  });
}
