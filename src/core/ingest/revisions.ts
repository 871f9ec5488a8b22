// A session's revisions, from the originals of every copy: a session that the agent moved has them in two.
import { findAgent } from '../agents/agents.ts';
import { countUnchanged } from '../base/bytes.ts';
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

/** Oldest first, but the latest of the shown source comes last. Copies in another format have other records, and are left out. */
export function withRevisions<T>(
  storage: Storage,
  shown: SourceRow,
  work: (revisions: KeptRevision[]) => T,
): T {
  const { sources } = storage.index;
  const format = sources.origin(shown.id)?.store.format;
  const copies = hiddenCopies(storage, shown).filter(({ id }) => sources.origin(id)?.store.format === format);
  const isLast = ({ row, isLatestOfCopy }: KeptRevision) => Number(row === shown && isLatestOfCopy);
  const byAge = (a: KeptRevision, b: KeptRevision) =>
    a.row === b.row ? 0 : a.snapshot.keptAt - b.snapshot.keptAt;
  return withRevisionsOf(storage, [shown, ...copies], (revisions) =>
    work(revisions.sort((a, b) => isLast(a) - isLast(b) || byAge(a, b))),
  );
}

const hiddenCopies = (storage: Storage, shown: SourceRow) =>
  shown.ref ? sourcesOfRef(storage, shown.ref).filter(({ id }) => id !== shown.id) : [];

/** The hidden copies in another of the agent's formats, as after a migration. A mere list of prompts is none. */
export function copiesInOtherFormats(storage: Storage, shown: SourceRow): SourceRow[] {
  const { sources } = storage.index;
  const formatOf = ({ id }: SourceRow) => sources.origin(id)?.store.format;
  const others = findAgent(shown.agent)?.formats.filter(({ name }) => name !== formatOf(shown)) ?? [];
  const isOther = (row: SourceRow) =>
    others.some(({ name }) => name === formatOf(row)) && !sources.summary(row.id)?.facts.promptsOnly;
  // Telling which copies are one session reads their conversations, so the cheap test comes first.
  const hasAny = sources.copies(shown.agent, shown.sessionId ?? '').some(isOther);
  return hasAny ? hiddenCopies(storage, shown).filter(isOther) : [];
}

/** Copy by copy, each oldest first. */
export function withRevisionsOf<T>(
  { index, library }: Storage,
  copies: readonly SourceRow[],
  work: (revisions: KeptRevision[]) => T,
): T {
  const readers = copies.flatMap((row) => {
    const origin = index.sources.origin(row.id);
    return origin ? [{ row, reader: new SourceReader(library, row, origin) }] : [];
  });
  try {
    return work(
      readers.flatMap(({ row, reader }) =>
        reader.originals.revisions.map((snapshot, at, { length }) => {
          const key = `${row.name} ${snapshot.revision} ${snapshot.keptAt}`;
          return { key, row, reader, snapshot, isLatestOfCopy: at === length - 1 };
        }),
      ),
    );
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
