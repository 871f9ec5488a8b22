import { withLock } from '../base/lock.ts';
import { verifyChecksums } from '../index/checksums.ts';
import type { SourceName } from '../library/library.ts';
import { intactPayload, scanFrames } from '../library/originals/frames.ts';
import type { History } from './history.ts';

export interface DamagedOriginal {
  readonly file: string;
  readonly ref: string | null;
  /** `lost`: part of the session, and the agent no longer has it. */
  readonly outcome: 'copied again' | 'lost';
}

/** The offset of the first damage that the latest state depends on. */
function firstDamage({ storage }: History, source: SourceName): number | undefined {
  const originals = storage.library.openOriginals(source);
  try {
    const { header, latest, chain, file } = originals;
    const lastCommit = scanFrames(file).frames.findLast(({ kind }) => kind === 'C')?.at;
    const recordedSize = storage.library.kept(source.name)?.size ?? 0;
    if (!header || !latest || file.size < recordedSize || chain.at(-1)?.at !== lastCommit) return 0;
    const blocks = new Set([...latest.files.values()].flatMap(({ extents }) => extents.map(({ at }) => at)));
    return [...blocks].sort((a, b) => a - b).find((at) => !intactPayload(file, at));
  } finally {
    originals.close();
  }
}

/** Checks both databases and every original. A damaged original is copied again if the agent still has it. */
export async function verifyOriginals(
  history: History,
): Promise<{ checked: number; damaged: DamagedOriginal[] }> {
  const { storage } = history;
  const { library, index } = storage;
  for (const db of [library.db, index.db]) db.verify();
  verifyChecksums(index.db);
  const sources = [
    ...new Map(
      [...library.allKept().values(), ...library.listOriginals()].map((one) => [one.name, one]),
    ).values(),
  ];
  const damaged = await withLock(storage.lockFile('keeping'), () =>
    sources.filter((source) => {
      const at = firstDamage(history, source);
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
    outcome: firstDamage(history, source) === undefined ? 'copied again' : 'lost',
  });
  return { checked: sources.length, damaged: damaged.map(report) };
}
