import type { Source } from '../agents/agent.ts';
// Where a source's stamp can miss a change, the source is compared with what the index has of it.
import { formatOf } from '../agents/agents.ts';
import { type Store, storeKey } from '../agents/stores.ts';
import { StoreScan } from '../agents/toolkit/store-scan.ts';
import { LARGE_FILE } from '../base/bytes.ts';
import { sourceName } from '../library/library.ts';
import { SourceReader } from './source-reader.ts';
import type { Storage } from './storage.ts';
import { signatureKey } from './stores.ts';

const INTERVAL_MS = 60 * 60_000;

function findChange(storage: Storage, store: Store, source: Source): void {
  const { sources, chunks } = storage.index;
  const row = sources.named(sourceName(store, source.key));
  const origin = row?.stamp === source.stamp && row.sessionId && sources.origin(row.id);
  if (!origin) return;
  const reader = new SourceReader(storage.library, { agent: store.agent, name: row.name }, { store, source });
  try {
    reader.live();
    if (reader.isAsIndexed(origin.logs, () => chunks.ranges(row.id))) return;
  } catch (error) {
    // Reading it again reports the cause.
    if (storage.isOwnDamage(error)) throw error;
  } finally {
    reader.close();
  }
  sources.invalidate(row.id);
  storage.index.setMeta(signatureKey(store), '');
}

/**
 * Has the next scan of a store read the sources that changed under the same stamp. A large store is compared only with
 * `comparesWhole`. Returns whether one has waited long enough for that.
 */
export function findUnstampedChanges(storage: Storage, store: Store, comparesWhole: boolean): boolean {
  const format = formatOf(store);
  if (!format.hasPartialStamps || store.isForgotten) return false;
  const scan = new StoreScan(store.root);
  const { stamp, size } = scan.measure(format.watched?.(scan) ?? []);
  const key = `compared ${storeKey(store)}`;
  const [comparedAt, compared] = storage.index.meta(key)?.split(' ') ?? [];
  if (compared === stamp) return false;
  if (!comparesWhole && size > LARGE_FILE) {
    if (comparedAt === undefined) storage.index.setMeta(key, String(Date.now()));
    return Date.now() - Number(comparedAt) > INTERVAL_MS;
  }
  for (const source of format.discover(scan)) findChange(storage, store, source);
  // A store that could not be read is tried again, but no sooner than one that changed.
  storage.index.setMeta(key, `${Date.now()} ${scan.problems.length === 0 ? stamp : ''}`);
  return false;
}
