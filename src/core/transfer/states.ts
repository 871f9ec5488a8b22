// A state is one revision of a source, wherever its bytes are: in the originals or in a file being imported.
import path from 'node:path';
import { type Bytes, countUnchanged } from '../base/bytes.ts';
import { codeOf } from '../base/errors.ts';
import type { Keepable } from '../library/originals/keep.ts';
import { BLOCK_SIZE, type Originals, type Snapshot } from '../library/originals/originals.ts';
import type { OpenLog } from '../reading/chunks.ts';
import { logName } from '../reading/open-logs.ts';

export type State = Omit<Keepable, 'store'> & { readonly sideFiles: readonly OpenLog[] };

/** Valid until the originals are closed. */
export function keptState(originals: Originals, snapshot: Snapshot): State {
  const { source, facts, keptAt } = snapshot;
  const files = Array.from(snapshot.files, ([name, file]) => ({
    info: snapshot.logs.find((log) => logName(log) === name) ?? { path: file.path },
    bytes: originals.bytes(file),
  }));
  const logs = snapshot.logs.flatMap((log) => files.filter(({ info }) => info === log));
  return { source, facts, keptAt, logs, sideFiles: files.filter((file) => !logs.includes(file)) };
}

export const isIntact = (originals: Originals, { files, logs }: Snapshot): boolean =>
  logs.every((log) => files.has(logName(log))) &&
  [...files.values()].every((file) => originals.isIntact(file));

function startsWith(whole: Bytes | undefined, start: Bytes): boolean {
  if (!whole || whole.size < start.size) return false;
  try {
    for (let at = 0; at < start.size; at += BLOCK_SIZE) {
      const end = Math.min(at + BLOCK_SIZE, start.size);
      if (!whole.read(at, end).equals(start.read(at, end))) return false;
    }
    return true;
  } catch (error) {
    if (codeOf(error) === 'damaged') return false;
    throw error;
  }
}

/** Whether each log of `inner` is the start of the same log of `outer`. */
export const holdsLogs = (outer: State, inner: State): boolean =>
  inner.logs.every(({ bytes }, at) => startsWith(outer.logs[at]?.bytes, bytes));

/** The same for side files too. Those are matched by file name, since the session's folder may have another name. */
export function holds(outer: State, inner: State): boolean {
  if (!holdsLogs(outer, inner)) return false;
  const byName = new Map<string, Bytes[]>();
  for (const { info, bytes } of [...outer.sideFiles, ...outer.logs])
    byName.set(path.basename(info.path), [...(byName.get(path.basename(info.path)) ?? []), bytes]);
  return inner.sideFiles.every(({ info, bytes }) =>
    byName.get(path.basename(info.path))?.some((other) => startsWith(other, bytes)),
  );
}

/** Whether a state has all that a snapshot had. It goes by checksums, so the snapshot's blocks may be damaged. */
export function restores(state: State, { files }: Snapshot): boolean {
  const given = new Map([...state.sideFiles, ...state.logs].map(({ info, bytes }) => [logName(info), bytes]));
  return [...files].every(([name, { extents }]) => {
    const bytes = given.get(name);
    return bytes && countUnchanged(bytes, extents) === extents.length;
  });
}
