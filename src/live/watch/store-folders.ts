import fs from 'node:fs';
import path from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { formatOf } from '../../core/agents/agents.ts';
import { expectedStores } from '../../core/agents/stores.ts';
import { TracingScan } from '../../core/agents/toolkit/tracing-scan.ts';
import type { History } from '../../core/history/history.ts';
import type { FileState } from './file-poller.ts';

/** Some agents have a folder per session, and a user's watches are limited. The stalest folders go without. */
const MAX_FOLDERS = 4000;

function modifiedAt(folder: string): number | undefined {
  try {
    return fs.statSync(folder, { throwIfNoEntry: false })?.mtimeMs;
  } catch {
    return undefined;
  }
}

/** By folder: the only names in it that matter, or null if all do. */
export type WatchList = Map<string, ReadonlySet<string> | null>;

/** Where a new message can appear. A folder that is not there yet is awaited in the nearest one that is. */
export async function storeFolders(
  history: History,
): Promise<{ folders: WatchList; files: Map<string, FileState> }> {
  const wanted = new Set(expectedStores(history.profiles, history.env).map(({ root }) => root));
  const scanned = new Set<string>();
  const fileStates = new Map<string, FileState>();
  for (const store of history.refresher.stores()) {
    const [scan, format] = [new TracingScan(store.root), formatOf(store)];
    try {
      if (format.watched) scan.measure(format.watched(scan));
      else Array.from(format.discover(scan));
    } catch {
      // A refresh reports the cause.
    }
    // Only what discovery looks into: a store's root may also hold caches and whole programs.
    const { folders, files, states } = scan.trace;
    for (const [at, file] of files.entries())
      fileStates.set(path.resolve(store.root, file), { size: states[at * 2]!, ctimeMs: states[at * 2 + 1]! });
    for (const folder of new Set(['', ...folders, ...files.map((file) => path.dirname(file))]))
      scanned.add(path.resolve(store.root, folder));
    await nextTurn();
  }
  const present: [folder: string, time: number][] = [];
  const awaited = new Map<string, Set<string>>();
  for (let folder of new Set([...scanned, ...wanted])) {
    const time = modifiedAt(folder);
    if (time !== undefined) {
      if (scanned.has(folder)) present.push([folder, time]);
      continue;
    }
    while (!fs.existsSync(path.dirname(folder)) && folder !== path.dirname(folder))
      folder = path.dirname(folder);
    const parent = path.dirname(folder);
    awaited.set(parent, (awaited.get(parent) ?? new Set<string>()).add(path.basename(folder)));
  }
  const recent = present.sort((a, b) => b[1] - a[1]).slice(0, MAX_FOLDERS);
  const folders = new Map<string, ReadonlySet<string> | null>([
    ...awaited,
    ...recent.map(([folder]) => [folder, null] as const),
  ]);
  return { folders, files: fileStates };
}
