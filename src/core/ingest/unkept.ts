// Finds what must be copied although its log is unchanged: a side file, a lost copy, a new favorite, `autoSave`.
import { formatOf } from '../agents/agents.ts';
import { storeKey } from '../agents/stores.ts';
import { RememberingScan } from '../agents/toolkit/remembering-scan.ts';
import { isToBeKept, withOutputFiles } from './keeping.ts';
import type { Storage } from './storage.ts';
import type { ScannedStore } from './stores.ts';

/** Gives the stamp that a source's side files have now, or nothing if the scan did not find the source. */
type SideStamper = (key: string, outputFiles?: readonly string[]) => string | undefined;

function sideStamper({ store, sources = [] }: ScannedStore): SideStamper {
  const [format, scan] = [formatOf(store), new RememberingScan(store.root)];
  const byKey = new Map(sources.map((source) => [source.key, source]));
  return (key, outputFiles) => {
    const source = byKey.get(key);
    if (!source) return undefined;
    const declared = format.sideFiles?.(scan, source) ?? [];
    return scan.measure(withOutputFiles(declared, outputFiles)).stamp;
  };
}

export function queueUnkept(storage: Storage, scans: readonly ScannedStore[]): void {
  const { index, library } = storage;
  const records = library.allKept();
  const onDisk = new Set(library.listOriginals().map(({ name }) => name));
  const outputFiles = index.sources.outputFiles();
  const stampers = new Map(
    scans
      .filter(({ store }) => !formatOf(store).watched)
      .map((scan) => [storeKey(scan.store), sideStamper(scan)]),
  );
  const differing = index.sources.atRest().filter(({ id, name, stamp, store, key }) => {
    const record = records.get(name);
    if (record?.stamp !== stamp || !onDisk.has(name)) return true;
    const sideStamp = stampers.get(store)?.(key, outputFiles.get(id));
    return sideStamp !== undefined && sideStamp !== record.sideStamp;
  });
  const unkept = differing
    .flatMap(({ id }) => index.sources.get(id) ?? [])
    .filter((row) => isToBeKept(storage, row));
  library.copyQueue.add(unkept.map(({ name }) => ({ name, stamp: '' })));
}
