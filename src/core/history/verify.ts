import fs from 'node:fs';
import { verifyChecksums } from '../index/checksums.ts';
import type { Origin, SourceRow } from '../index/source-table.ts';
import { continues, withRevisions } from '../ingest/revisions.ts';
import { SourceReader } from '../ingest/source-reader.ts';
import type { Storage } from '../ingest/storage.ts';
import type { SourceName } from '../library/library.ts';
import { intactPayload, scanFrames } from '../library/originals/frames.ts';
import type { Snapshot } from '../library/originals/originals.ts';
import { isRewritten } from '../reading/chunks.ts';
import { KnownTexts } from '../session/earlier.ts';
import { type History, storageOf } from './history.ts';

export interface DamagedOriginal {
  readonly file: string;
  readonly ref: string | null;
  /** `lost`: part of the session, and the agent no longer has it. `unreachable`: it is kept, but not shown or found. */
  readonly outcome: 'copied again' | 'lost' | 'unreachable';
}

/** The offset of the first damage that the latest state depends on. */
function firstDamage({ library }: Storage, source: SourceName): number | undefined {
  return library.withOriginals(source, ({ header, latest, chain, file }) => {
    const lastCommit = scanFrames(file).frames.findLast(({ kind }) => kind === 'C')?.at;
    const recordedSize = library.kept(source.name)?.size ?? 0;
    if (!header || !latest || file.size < recordedSize || chain.at(-1)?.at !== lastCommit) return 0;
    const blocks = new Set([...latest.files.values()].flatMap(({ extents }) => extents.map(({ at }) => at)));
    return [...blocks].sort((a, b) => a - b).find((at) => !intactPayload(file, at));
  });
}

/** Whether an earlier revision has lost a commit, or a block that the latest one does not have again. */
function lacksEarlierRevision({ library }: Storage, source: SourceName): boolean {
  return library.withOriginals(source, ({ revisions, latest, file }) => {
    const extentsOf = ({ files }: Snapshot) => [...files.values()].flatMap(({ extents }) => extents);
    const current = new Set(latest && extentsOf(latest).map(({ checksum }) => checksum));
    const earlier = revisions
      .slice(0, -1)
      .flatMap(extentsOf)
      .filter(({ checksum }) => !current.has(checksum));
    const blocks = new Set(earlier.map(({ at }) => at));
    return revisions.length < (latest?.revision ?? 0) || [...blocks].some((at) => !intactPayload(file, at));
  });
}

/** Whether every text of every revision is in the session's transcript, on some branch. */
function showsEveryRevision(storage: Storage, shown: SourceRow, origin: Origin): boolean {
  return withRevisions(storage, shown, (revisions) => {
    const current = revisions.at(-1);
    const earlier = revisions.filter(
      (revision) => current && revision !== current && !continues(current, revision),
    );
    if (!current || earlier.length === 0) return true;
    const { chunks } = storage.index;
    const known = new KnownTexts();
    const isStreamed = origin.logs.some(isRewritten);
    for (const chunk of chunks.of(shown.id))
      known.add(current.reader.entries(origin.logs, chunk) ?? [], isStreamed);
    for (const chunk of chunks.earlier(shown.id)) known.add(chunks.earlierEntries(chunk) ?? []);
    for (const { reader, snapshot } of earlier)
      for (const { entries } of reader.revisionChunks(snapshot))
        if (entries.some((entry) => known.lacks(entry))) return false;
    return true;
  });
}

/** Whether what is kept of a source is listed, and would still be shown if the agent deleted it now. */
function isReachable(storage: Storage, source: SourceName): boolean {
  const { index, library } = storage;
  const row = index.sources.named(source.name);
  const origin = row && index.sources.origin(row.id);
  if (!row || !origin) return false;
  return new SourceReader(library, row, origin).use((reader) => {
    const copies = index.sources.copies(row.agent, row.sessionId ?? '');
    if (!copies.some(({ id }) => id === row.id)) return !reader.lastReadable();
    if (!row.ref) return copies.some(({ ref }) => ref);
    // An agent at work is ahead of its copy, and with `autoSave` off nothing new is copied.
    const isKept = row.gone || (row.pending === 0 && library.kept(row.name)?.stamp === row.stamp);
    if (!isKept) return true;
    return (
      index.chunks.of(row.id).every((chunk) => reader.hasKept(origin.logs, chunk)) &&
      showsEveryRevision(storage, row, origin)
    );
  });
}

/**
 * Checks both databases and every original, and that all which is kept can be reached. A damaged original is copied
 * again if the agent still has it.
 */
export async function verifyOriginals(
  history: History,
): Promise<{ checked: number; damaged: DamagedOriginal[] }> {
  const storage = storageOf(history);
  const { library, index } = storage;
  library.verify();
  index.db.verify();
  verifyChecksums(index.db);
  const keptSources = () => [
    ...new Map(
      [...library.allKept().values(), ...library.listOriginals()].map((one) => [one.name, one]),
    ).values(),
  ];
  const damaged = await storage.locks.keeping(() =>
    keptSources().filter((source) => {
      const at = firstDamage(storage, source);
      // The next copy shares only what lies before the size on record.
      if (at !== undefined) library.distrustFrom(source.name, at);
      // A session's other blocks can still be read, but the index must learn of the gap.
      const row = at ? index.sources.named(source.name) : undefined;
      if (row?.gone && index.chunks.of(row.id).length > 1) index.db.write(() => index.removeSource(row.id));
      return at !== undefined;
    }),
  );
  await history.refresher.refresh();
  const report = (source: SourceName): DamagedOriginal => ({
    file: library.originalsFile(source),
    ref: index.sources.named(source.name)?.ref ?? null,
    outcome: firstDamage(storage, source) === undefined ? 'copied again' : 'lost',
  });
  const sources = keptSources();
  const isDamaged = new Set(damaged.map(({ name }) => name));
  const others = await storage.locks.conversation(() =>
    sources.flatMap((source): DamagedOriginal[] => {
      if (isDamaged.has(source.name) || !fs.existsSync(library.originalsFile(source))) return [];
      if (lacksEarlierRevision(storage, source)) return [{ ...report(source), outcome: 'lost' }];
      return isReachable(storage, source) ? [] : [{ ...report(source), outcome: 'unreachable' }];
    }),
  );
  return { checked: sources.length, damaged: [...damaged.map(report), ...others] };
}
