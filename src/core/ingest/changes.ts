// Compares what the stores hold with what the index knows, and says what must be read.
import type { Source, StoreFormat } from '../agents/agent.ts';
import { AGENTS, findFormat, OWN_FORMATS } from '../agents/agents.ts';
import { type Store, storeKey } from '../agents/stores.ts';
import { LARGE_FILE } from '../base/bytes.ts';
import { messageOf } from '../base/errors.ts';
import { number, time } from '../base/json.ts';
import { stampLine } from '../index/source-table.ts';
import { sourceName } from '../library/library.ts';
import { deviceOfMirror } from '../library/mirrors.ts';
import { EMPTIED, type ReadJob } from './conversation.ts';
import type { Storage } from './storage.ts';
import {
  AT_REST_MS,
  type Problem,
  rescanStores,
  STATE_KEY,
  type ScannedStore,
  signatureKey,
  unpluggedProblem,
} from './stores.ts';

/** For a source that has left its store. If it was never copied it leaves the index too; if it was, it is read from its originals. */
function vanish({ index, library }: Storage, id: number): ReadJob[] {
  const row = index.sources.get(id);
  const origin = index.sources.origin(id);
  const kept = row && library.kept(row.name);
  const wanted = row && library.copyQueue.get(row.name);
  if (wanted) library.copyQueue.remove([wanted]);
  if (!row || !origin || !kept) index.removeSource(id);
  else if (kept.stamp === row.stamp && row.pending === 0 && !row.outdated) index.sources.markGone(id);
  else {
    const source = { ...origin.source, stamp: origin.source.stamp.replace(EMPTIED, '') };
    return [{ name: row.name, store: origin.store, source, from: 'originals', isGone: true }];
  }
  return [];
}

/** Whether it is a large log at rest that was taken as appended to, and has not been compared whole since. */
export const awaitsComparison = (
  { index }: Storage,
  store: Store,
  { key, size, modifiedAt }: Source,
): boolean =>
  size > LARGE_FILE &&
  modifiedAt < Date.now() - AT_REST_MS &&
  index.sources.origin(index.sources.named(sourceName(store, key))?.id ?? 0)?.isUnverified === true;

export function changedSources(
  storage: Storage,
  { store, sources, mayHide }: ScannedStore,
  comparesWhole: boolean,
): ReadJob[] {
  if (!sources) return [];
  const { index } = storage;
  const unmatched = index.sources.present(store, EMPTIED);
  const restingSince = Date.now() - AT_REST_MS;
  const jobs = sources
    // A database's columns hold any type, and a date out of range would break every list that has it.
    .filter(
      (source) =>
        typeof source.id === 'string' &&
        (!unmatched.delete(stampLine(source)) || (comparesWhole && awaitsComparison(storage, store, source))),
    )
    .map((source): ReadJob => ({
      name: sourceName(store, source.key),
      store,
      source: { ...source, modifiedAt: time(number(source.modifiedAt)) ?? 0 },
      from: 'store',
      isGone: false,
      comparesWhole: comparesWhole && source.modifiedAt < restingSince,
    }));
  if (unmatched.size === 0) return jobs;
  const changed = new Set(jobs.map(({ name }) => name));
  const missing = [...unmatched.values()].filter((id) => {
    const last = index.sources.origin(id)?.source;
    return !changed.has(index.sources.get(id)?.name ?? '') && !(last && mayHide(last));
  });
  return missing.length === 0
    ? jobs
    : jobs.concat(index.db.write(() => missing.flatMap((id) => vanish(storage, id))));
}

/** Has sources read again that were skipped for a folder which is no longer excluded, or were left waiting by a crash. */
export function readmitExcluded(storage: Storage, stores: readonly Store[]): void {
  storage.forgetFolders();
  for (const { id, cwd, store: key } of storage.index.sources.excluded()) {
    if (storage.isExcluded(cwd)) continue;
    storage.index.sources.invalidate(id);
    for (const store of stores) if (storeKey(store) === key) storage.index.setMeta(signatureKey(store), '');
  }
}

/** Kept sessions that the index lacks: it is new, or they came from elsewhere, or a crash came in between. */
export function unindexedOriginals(
  storage: Storage,
  scans: readonly ScannedStore[],
  planned: readonly ReadJob[],
  problems: Problem[],
): ReadJob[] {
  const { index, library } = storage;
  const indexed = new Set(index.sources.readNames().concat(planned.map(({ name }) => name)));
  const stores = library.stores();
  const byKey = new Map(stores.map((store) => [storeKey(store), store]));
  // A header says where its store was when the source was first kept.
  const whereNow = (store: Store) => {
    const known = byKey.get(storeKey({ ...store, copy: undefined }));
    return known?.namedAs ? { ...known, copy: store.copy } : store;
  };
  return library.listOriginals().flatMap((kept): ReadJob[] => {
    if (indexed.has(kept.name)) return [];
    try {
      const { header, latest } = library.withOriginals(kept, (originals) => originals);
      if (!latest) return [];
      const device = deviceOfMirror(kept.name);
      if (device) {
        const format =
          header?.store.format ?? library.sync.streams.named(kept.name)?.description?.format ?? '';
        const { agent } = kept;
        // No folder or variable of the other device is taken. `History.locate` says where it would be put back.
        const store = {
          agent,
          format,
          root: library.originalsFolder,
          profile: header?.store.profile ?? agent,
          env: {},
          device,
        };
        return findFormat(store)
          ? [{ name: kept.name, store, source: latest.source, from: 'originals', isGone: true }]
          : [];
      }
      // If the header is damaged, the file's name still tells its store.
      const store = header
        ? whereNow(header.store)
        : stores.find((known) => sourceName(known, latest.source.key) === kept.name);
      if (!store) throw new Error('Its header is damaged, and its store is not known.');
      if (!findFormat(store)) return [];
      const scan = scans.find((scanned) => storeKey(scanned.store) === storeKey(store));
      const unplugged =
        scan?.problems.length === 0 ? unpluggedProblem(scan.store, storage.config.places.home) : undefined;
      if (unplugged) problems.push(unplugged);
      const isGone = !unplugged && !scan?.mayHide(latest.source);
      return [{ name: kept.name, store, source: latest.source, from: 'originals', isGone }];
    } catch (error) {
      problems.push({ where: library.originalsFile(kept), message: messageOf(error) });
      return [];
    }
  });
}

/** Counts towards the version of every reader. Raise it when the same entries give another skeleton, summary or title. */
const SUMMARY_VERSION = 0;
const READERS_KEY = 'readers';

/** Has the sources read again whose reader has a new version. They stay listed as they are until then. */
export function markOutdated(storage: Storage): void {
  const { index } = storage;
  const versionsOf = (agent: string, formats: readonly StoreFormat[]) =>
    formats.map(({ name, reader }) => [`${agent}/${name}`, SUMMARY_VERSION + (reader.version ?? 1)] as const);
  const versions = [
    ...AGENTS.flatMap(({ name, formats }) => versionsOf(name, formats)),
    ...versionsOf('*', OWN_FORMATS),
  ];
  const known = index.db.decode(() => JSON.parse(index.meta(READERS_KEY) ?? '{}') as Record<string, number>);
  const changed = versions.filter(([format, version]) => (known[format] ?? 0) < version);
  if (changed.length === 0) return;
  index.db.write(() => {
    for (const [format] of changed) index.sources.markOutdated(format);
    rescanStores(storage);
    index.setMeta(STATE_KEY, 'reading');
    index.setMeta(READERS_KEY, JSON.stringify({ ...known, ...Object.fromEntries(changed) }));
  });
}
