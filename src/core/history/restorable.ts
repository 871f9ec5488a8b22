// What a session's files are to hold when it is put back.
import path from 'node:path';
import type { KeptSession } from '../agents/continuation.ts';
import type { SourceRow } from '../index/source-table.ts';
import type { KeptFile } from '../library/originals/originals.ts';
import { hasMessage } from '../reading/chunks.ts';
import { logName } from '../reading/open-logs.ts';
import { rejoined } from '../reading/rejoin.ts';
import { type KeptRevision, numberedRevisions, revisionNumbered, withRevisions } from './revisions.ts';
import type { Storage } from './storage.ts';

export interface Restorable extends Pick<KeptSession, 'logs' | 'sideFiles'> {
  /** Whether a log has messages again that it lost by being cut short. */
  readonly isRejoined: boolean;
  /** Side files that are left out, because their kept copies are damaged. */
  readonly damaged: readonly string[];
}

const contentOf =
  ({ reader }: KeptRevision, file: KeptFile, way: 'bytes' | 'salvage' = 'bytes') =>
  () => {
    const opened = reader.reopened();
    try {
      return opened.originals[way](file).read(0, Infinity);
    } finally {
      opened.close();
    }
  };

function sideFilesOf(revision: KeptRevision): Pick<Restorable, 'sideFiles' | 'damaged'> {
  const { logs, files } = revision.snapshot;
  const reader = revision.reader.reopened();
  const all = [...files].flatMap(([name, file]) => (logs.some((log) => logName(log) === name) ? [] : file));
  const intact = new Set(all.filter((file) => reader.originals.isIntact(file)));
  reader.close();
  return {
    sideFiles: Array.from(intact, (file) => ({
      path: file.path,
      content: contentOf(revision, file),
      isOptional: true,
    })),
    damaged: all.filter((file) => !intact.has(file)).map((file) => file.path),
  };
}

/** The revisions up to the last that has a conversation. */
function readableRevisions(storage: Storage, row: SourceRow): KeptRevision[] {
  return withRevisions(storage, row, (all) => {
    const revisions = numberedRevisions(storage, row, all);
    const last = revisions.findLastIndex(
      ({ reader, snapshot }, at) =>
        at === 0 || hasMessage(reader.format.reader, snapshot.source, reader.kept(snapshot).logs),
    );
    return revisions.slice(0, last + 1);
  });
}

/** One revision exactly, or else the latest with whatever its logs lost by being cut short. Undefined if nothing is kept. */
export function restorable(storage: Storage, row: SourceRow, revision?: number): Restorable | undefined {
  const earlier =
    revision === undefined ? readableRevisions(storage, row) : [revisionNumbered(storage, row, revision)];
  const latest = earlier.pop();
  if (!latest) return undefined;
  const { source, files } = latest.snapshot;
  const rejoin = (before: Buffer, after: Buffer) =>
    rejoined(latest.reader.format.reader, source, before, after);
  let isRejoined = false;
  const logs = latest.snapshot.logs.flatMap((log) => {
    const file = files.get(logName(log));
    if (!file) return [];
    const content = contentOf(latest, file);
    if (earlier.length === 0 || log.isBase || (log.shape ?? 'lines') !== 'lines')
      return [{ ...log, content }];
    const states = earlier.flatMap((one) => {
      // The agent may have moved the log to another folder.
      const same = one.snapshot.logs.findLast(
        (other) => path.basename(logName(other)) === path.basename(logName(log)),
      );
      const kept = same && one.snapshot.files.get(logName(same));
      return kept ? [contentOf(one, kept, 'salvage')] : [];
    });
    const last = content();
    const whole = [...states, () => last].reduce<Buffer>(
      (before, state) => rejoin(before, state()),
      Buffer.alloc(0),
    );
    isRejoined ||= whole !== last;
    return [{ ...log, content: () => whole }];
  });
  return { logs, isRejoined, ...sideFilesOf(latest) };
}
