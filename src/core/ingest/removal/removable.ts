import fs from 'node:fs';
import path from 'node:path';
import { isWithin } from '../../base/paths.ts';
import type { SessionRow } from '../../index/session-rows.ts';
import type { Removal } from '../../library/removals.ts';
import { sourcesOfRef } from '../settle.ts';
import type { Storage } from '../storage.ts';
import { unrecordedMessages } from '../unrecorded.ts';

/** Whether Rethread's is the only copy. Looks at the disk, since a store that is not plugged in is not marked gone. */
export function isOnlyHere({ index, library }: Storage, row: SessionRow): boolean {
  const origin = index.sources.origin(row.source);
  if (row.gone || !origin || isWithin(origin.store.root, library.folder)) return true;
  return !origin.source.paths.some((file) => fs.existsSync(path.join(origin.store.root, file)));
}

/** Whether a refresh has yet to copy a session, or to compare its revisions. */
export function isUnsettled({ index }: Storage, row: SessionRow): boolean {
  const source = index.sources.get(row.source);
  return source !== undefined && (source.pending > 0 || source.revised === 1);
}

/** How many earlier revisions have text that the agent's file does not. Until they are compared, all of them count. */
export function earlierRevisions(storage: Storage, row: SessionRow): number {
  const { index, library } = storage;
  const source = index.sources.get(row.source);
  if (!source || !isUnsettled(storage, row))
    return [...index.chunks.compared(row.source).values()].filter(Boolean).length;
  return library.withOriginals(source, ({ latest }) => (latest?.revision ?? 1) - 1);
}

/** How many messages of its chats the agent never recorded, whether or not a refresh has indexed them yet. */
export function chatOnlyMessages(storage: Storage, row: SessionRow): number {
  const { index } = storage;
  const source = index.sources.get(row.source);
  return source ? index.chunks.logged(source.id).length + unrecordedMessages(storage, source).length : 0;
}

/** Whether Rethread has anything of a session that its agent does not. */
export const hasLastCopy = (storage: Storage, row: SessionRow): boolean =>
  isOnlyHere(storage, row) || earlierRevisions(storage, row) > 0 || chatOnlyMessages(storage, row) > 0;

/** The markers for a session and its subagents, the first of `refs` being the session. */
export function removalsOf(storage: Storage, refs: readonly string[]): Omit<Removal, 'state' | 'cause'>[] {
  return refs.map((ref) => ({
    ref,
    root: refs[0] ?? ref,
    sources: sourcesOfRef(storage, ref).map(({ agent, name, stamp }) => {
      // Without this, a copy of a second history under the id would be given the plain ref later, and not count as deleted.
      if (ref.includes('~')) storage.library.giveRef(name, ref);
      return { agent, name, stamp };
    }),
  }));
}
