// Which originals and events the store lacks, and may be given.
import { hash } from 'node:crypto';
import { type Bytes, fileBytes } from '../../base/bytes.ts';
import { isMissing } from '../../base/errors.ts';
import { sha256 } from '../../base/sha256.ts';
import type { SourceRow } from '../../index/source-table.ts';
import { excludedFolderOf } from '../../ingest/exclusion.ts';
import type { Storage } from '../../ingest/storage.ts';
import type { JournalEvent } from '../../library/journal.ts';
import type { SourceName } from '../../library/library.ts';
import { deviceOfMirror } from '../../library/mirrors.ts';
import { intactPayload, scanFrames } from '../../library/originals/frames.ts';
import type { Stream } from '../../library/sync/streams.ts';

const TAIL_BYTES = 4096;

export const tailOf = (file: Bytes, size: number): string =>
  hash('sha256', file.read(Math.max(0, size - TAIL_BYTES), size)).slice(0, 16);

export interface Outgoing extends SourceName {
  readonly size: number;
  /** Absent for a mirror that has no commit yet. */
  readonly row?: SourceRow;
  readonly activeAt: number;
}

/** Newest first. A mirror is among them if the store has lost some of it. */
export function outgoingOriginals(storage: Storage): Outgoing[] {
  const { library, index } = storage;
  const outgoing = library.sync.streams.unsent().flatMap((kept): Outgoing[] => {
    const row = index.sources.named(kept.name);
    const { description } = library.sync.streams.named(kept.name) ?? {};
    const isMirror = deviceOfMirror(kept.name) !== undefined;
    if (
      description &&
      kept.size <= description.size &&
      library.sync.streams.isDeleted(description.contentHash)
    )
      return [];
    if (!row?.sessionId) return isMirror && description ? [{ ...kept, activeAt: description.activeAt }] : [];
    const ref = library.refOf(kept.name, `${row.agent}:${row.sessionId}`);
    const summary = index.sources.summary(row.id);
    if (library.marks.get(ref).deleted || excludedFolderOf(storage, ref, summary?.facts)) return [];
    return [{ ...kept, row, activeAt: summary?.updatedAt ?? 0 }];
  });
  return outgoing.sort((a, b) => b.activeAt - a.activeAt);
}

/** Undefined if the session was deleted just now. */
export function openOutgoing({ library }: Storage, source: SourceName): Bytes | undefined {
  try {
    return fileBytes(library.originalsFile(source));
  } catch (error) {
    if (isMissing(error)) return undefined;
    throw error;
  }
}

/**
 * The stream that some originals are. An id comes from the device, the source and its first commit, so a library that has
 * lost its ledger finds its streams again. A file that no longer starts with what was sent becomes another stream.
 */
export function streamOf({ library }: Storage, { name, size }: Outgoing, file: Bytes): Stream | undefined {
  const { streams } = library.sync;
  const known = streams.named(name);
  const owner = deviceOfMirror(name);
  if (owner)
    return (
      known ?? {
        id: name.slice(0, name.indexOf('@')),
        device: owner,
        name,
        held: size,
        stored: 0,
        description: null,
      }
    );
  const device = library.device.id;
  // A library that was copied from another device may hold that one's streams, but must not add to them.
  const fits = (stream: Stream) =>
    (stream.device === device || size <= (stream.description?.size ?? 0)) &&
    (!stream.description || tailOf(file, stream.description.size) === stream.description.tail);
  if (known && fits(known)) return known;
  const first = scanFrames(file).frames.find(({ kind }) => kind === 'C');
  if (!first) return undefined;
  const seed = `${device} ${name} ${intactPayload(file, first.at)?.toString('base64')}`;
  for (let attempt = 0; ; attempt++) {
    const id = sha256(`${seed} ${attempt}`).slice(0, 24);
    const stream = streams.get(id);
    if (stream && !fits(stream)) continue;
    // A mirror of it is already here, and stays what it is.
    if (stream && stream.name !== name && stream.held > 0) continue;
    streams.claim(id, device, name);
    return streams.get(id);
  }
}

/** Before anything is fetched, or this device would mirror its own originals. */
export function claimStreams(storage: Storage): void {
  const outgoing = outgoingOriginals(storage);
  if (outgoing.length === 0) return;
  storage.library.write(() => {
    for (const source of outgoing) {
      const file = openOutgoing(storage, source);
      try {
        if (file) streamOf(storage, source, file);
      } finally {
        file?.close();
      }
    }
  });
}

/** Nothing is said of an excluded session or project. */
export function eventFilter(storage: Storage): (event: JournalEvent) => boolean {
  const { library, config } = storage;
  if (config.settings.exclude.length === 0) return () => true;
  const roots = library.projects.roots().filter((root) => storage.isExcluded(root.path));
  const keys = new Set<unknown>(roots.flatMap((root) => root.keys));
  return ({ kind, key }) => {
    if (kind === 'project') return !keys.has(key);
    if (kind !== 'note') return kind === 'device' || !excludedFolderOf(storage, key);
    const { project, ref } = library.journal.fields(kind, key);
    const isOfExcludedPath =
      typeof project === 'string' && /[\\/]/.test(project) && storage.isExcluded(project);
    return (
      !keys.has(project) && !isOfExcludedPath && !(typeof ref === 'string' && excludedFolderOf(storage, ref))
    );
  };
}
