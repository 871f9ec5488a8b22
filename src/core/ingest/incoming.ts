// An import is prepared in a folder of its own. Once its list of additions is there, it counts as made.
import fs from 'node:fs';
import path from 'node:path';
import { StoreScan } from '../agents/toolkit/store-scan.ts';
import { createPrivateFolder, PRIVATE_FILE } from '../base/private-files.ts';
import { flush, type KeptRecord, type Library } from '../library/library.ts';
import type { Marks } from '../library/marks.ts';
import { withoutSuffix } from '../session/refs.ts';
import { readmit } from './removal/purge.ts';
import type { Storage } from './storage.ts';
import { rescanStores, STATE_KEY } from './stores.ts';

export interface Addition {
  readonly ref: string;
  /** The originals that are new or take the place of the library's. */
  readonly kept: readonly KeptRecord[];
  readonly marks: Marks;
}

/** Each is an open file while it is flushed. */
const FLUSHED_AT_ONCE = 100;

const listFile = (library: Library) => path.join(library.incomingFolder, 'additions.json');

async function inBatches<T>(items: readonly T[], work: (batch: T[]) => Promise<unknown>): Promise<void> {
  for (let at = 0; at < items.length; at += FLUSHED_AT_ONCE)
    await work(items.slice(at, at + FLUSHED_AT_ONCE));
}

export async function commitImport({ library }: Storage, additions: readonly Addition[]): Promise<void> {
  const files = additions.flatMap(({ kept }) =>
    kept.map((record) => library.stagedPath(library.originalsFile(record))),
  );
  const partial = `${listFile(library)}.part`;
  fs.writeFileSync(partial, JSON.stringify(additions), { mode: PRIVATE_FILE });
  await inBatches([...files, partial], (batch) => Promise.all(batch.map(flush)));
  fs.renameSync(partial, listFile(library));
}

/** Moves what is staged into the library. Safe to do again. */
async function apply(storage: Storage, additions: readonly Addition[]): Promise<void> {
  const { index, library } = storage;
  const known = library.marks.all();
  const evicted = new Set(library.removals.withCause('evicted').map(({ ref }) => ref));
  readmit(
    storage,
    additions.map(({ ref }) => ref).filter((ref) => known.get(ref)?.deleted || evicted.has(ref)),
  );
  library.write(() => {
    for (const { ref, kept, marks } of additions) {
      library.evictions.forget(ref);
      if (withoutSuffix(ref) !== ref) for (const { name } of kept) library.giveRef(name, ref);
      // What the user has said here stands.
      if (Object.keys(marks).length > 0) library.marks.replace(ref, { ...marks, ...library.marks.get(ref) });
    }
  });
  for (const { ref, kept } of additions) {
    const folder = library.local.sessionFolder(ref);
    const ownFiles = new StoreScan(library.stagedPath(folder))
      .walk('')
      .map((file) => path.join(folder, file));
    const log = library.chatLog(ref);
    if (log.exists) log.mergeFrom(library.stagedPath(log.file));
    const absent = [log.file, ...ownFiles].filter((file) => !fs.existsSync(file));
    for (const target of [...kept.map((record) => library.originalsFile(record)), ...absent]) {
      if (!fs.existsSync(library.stagedPath(target))) continue;
      createPrivateFolder(path.dirname(target));
      fs.renameSync(library.stagedPath(target), target);
    }
  }
  const records = additions.flatMap(({ kept }) => kept);
  await inBatches(records, (batch) => library.recordKept(batch));
  index.db.write(() => {
    const replaced = records.flatMap(({ name }) => index.sources.named(name) ?? []);
    for (const row of replaced) {
      index.sources.invalidate(row.id);
      index.sources.markRevised(row);
    }
    if (replaced.length > 0) rescanStores(storage);
    index.setMeta(STATE_KEY, 'reading');
  });
}

/** Under the keeping lock: completes an import that was committed, and discards one that was not. */
export async function settleImport(storage: Storage): Promise<void> {
  const { library } = storage;
  if (fs.existsSync(listFile(library))) {
    const listed = JSON.parse(fs.readFileSync(listFile(library), 'utf8')) as Addition[];
    // An import that the first release left unfinished has one record or none in `kept`.
    await apply(
      storage,
      listed.map((addition) => ({ ...addition, kept: [addition.kept ?? []].flat() })),
    );
    fs.rmSync(listFile(library));
  }
  fs.rmSync(library.incomingFolder, { recursive: true, force: true });
}
