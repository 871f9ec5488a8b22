// A session in its agent's own records: as the store has them, and as they are to be put back.
import path from 'node:path';
import type { Reader, Source } from '../agents/agent.ts';
import { findAgent } from '../agents/agents.ts';
import type { KeptSession } from '../agents/continuation.ts';
import { bufferBytes, countUnchanged, isSameVersion } from '../base/bytes.ts';
import { isMissing } from '../base/errors.ts';
import type { SourceRow } from '../index/source-table.ts';
import {
  type KeptRevision,
  numberedRevisions,
  revisionNumbered,
  withRevisions,
} from '../ingest/revisions.ts';
import { SourceReader } from '../ingest/source-reader.ts';
import type { Storage } from '../ingest/storage.ts';
import { deviceOfMirror } from '../library/mirrors.ts';
import type { KeptFile } from '../library/originals/originals.ts';
import { hasMessage, type OpenLog } from '../reading/chunks.ts';
import { logName } from '../reading/open-logs.ts';
import { rejoined } from '../reading/rejoin.ts';
import { type History, type Located, storageOf } from './history.ts';
import { ownPathsOfMirror } from './mirrored-files.ts';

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
export function restorable(history: History, row: SourceRow, revision?: number): Restorable | undefined {
  const storage = storageOf(history);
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
  const { sideFiles, damaged } = sideFilesOf(latest);
  const own = deviceOfMirror(latest.row.name) && ownPathsOfMirror(storage, latest, logs);
  return { logs, isRejoined, damaged, sideFiles: sideFiles.filter((file) => !own || own.has(file.path)) };
}

type ReadLogs<T> = (logs: readonly OpenLog[], reader: Reader) => T;

function withSource<T>(history: History, { source, origin }: Located, work: (opened: SourceReader) => T): T {
  return new SourceReader(storageOf(history).library, source, origin).use(work);
}

/** Reads a source of the session's store as the agent has it now. Undefined if its files are not there. */
export function inStore<T>(
  history: History,
  located: Located,
  source: Source,
  read: ReadLogs<T>,
): T | undefined {
  try {
    const origin = { ...located.origin, source };
    return withSource(history, { ...located, origin }, (opened) =>
      read(opened.live().logs, opened.format.reader),
    );
  } catch (error) {
    if (isMissing(error)) return undefined;
    throw error;
  }
}

/** Whether a log that is only ever appended to no longer starts with what was indexed. */
export function wasRewritten(history: History, located: Located): boolean {
  const { logs, source, isUnverified } = located.origin;
  if (logs.some(({ isGenerated, shape = 'lines' }) => isGenerated || shape !== 'lines')) return false;
  const chunks = storageOf(history).index.chunks.of(located.source.id);
  const isChanged = ({ bytes }: OpenLog, logIndex: number) => {
    const own = chunks.filter((chunk) => chunk.logIndex === logIndex);
    const isKnownSame = !isUnverified && isSameVersion(bytes.version, logs[logIndex]?.version);
    return !isKnownSame && countUnchanged(bytes, own) < own.length;
  };
  return inStore(history, located, source, (live) => live.some(isChanged)) === true;
}

/** Reads the logs of a session as it is shown: from the store, or from the originals where the store has lost that. */
export function asShown<T>(history: History, located: Located, read: ReadLogs<T>): T {
  const isLost = located.session.sourceGone || wasRewritten(history, located);
  return withSource(history, located, (opened) => {
    const kept = isLost && opened.lastReadable();
    return read((kept ? opened.kept(kept) : opened.live()).logs, opened.format.reader);
  });
}

/** The session's logs with what they lost by being cut short. Undefined if they lost nothing. */
export function mendedLogs(history: History, located: Located): OpenLog[] | undefined {
  const { session, origin, source } = located;
  if (findAgent(session.agent)?.continuation?.rewindsByTruncating) return undefined;
  const hasRevisions = withRevisions(storageOf(history), source, (all) => all.length > 1);
  const kept = hasRevisions ? restorable(history, source) : undefined;
  if (!kept?.isRejoined) return undefined;
  return kept.logs.map(({ content, ...info }) => {
    // The agent may have added to its file since that was last kept.
    const withLatest: ReadLogs<Buffer | undefined> = (logs, reader) => {
      const now = logs.find((log) => logName(log.info) === logName(info))?.bytes;
      return now && rejoined(reader, origin.source, content(), now.read(0, now.size));
    };
    const latest =
      session.sourceGone || info.isBase ? undefined : inStore(history, located, origin.source, withLatest);
    return { info, bytes: bufferBytes(latest ?? content()) };
  });
}
