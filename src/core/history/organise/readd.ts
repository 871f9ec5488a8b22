// Takes a deletion or an eviction back, from the agent's own copy or, after a recent eviction, from Rethread's.
import { RethreadError } from '../../base/errors.ts';
import { matchRefs } from '../../index/catalog.ts';
import { readmit, removeContent, scrubTraces } from '../../ingest/removal/purge.ts';
import type { Session } from '../../session/model.ts';
import { type History, storageOf } from '../history.ts';

/** Deleted and evicted sessions, without the subagents that went with them. Only their refs are known. */
export function removedRefs(history: History): string[] {
  const [{ library }, { catalog }] = [storageOf(history), history];
  const deleted = library.removals.withCause('deleted');
  const withParent = new Set(deleted.filter(({ ref, root }) => ref !== root).map(({ ref }) => ref));
  const marked = [...library.marks.all()].filter(([ref, marks]) => marks.deleted && !withParent.has(ref));
  const waiting = catalog.evicted.filter(({ relation }) => relation !== 'subagent').map(({ ref }) => ref);
  const dropped = library.removals.withCause('evicted').map(({ root }) => root);
  return [...new Set([...marked.map(([ref]) => ref), ...waiting, ...dropped])];
}

/** Brings back a deleted or evicted session, with its subagents. `session.maxSessions` then leaves it alone. */
export async function readdSession(history: History, text: string): Promise<Session> {
  const storage = storageOf(history);
  const { removals, evictions, marks } = storage.library;
  const [ref, other] = matchRefs(removedRefs(history), text, (one) => one);
  // Raising the limit may have brought it back already.
  if (!ref && matchRefs(history.catalog.rows, text, (row) => row.ref).length > 0)
    return history.session(text);
  if (!ref)
    throw new RethreadError('not-found', `No deleted session is "${text}". "rethread re-add" lists them.`);
  if (other) throw new RethreadError('ambiguous', `"${text}" could be ${ref} or ${other}.`);
  const family = [...removals.withCause('deleted'), ...removals.withCause('evicted')]
    .filter(({ root }) => root === ref)
    .map((removal) => removal.ref);
  await storage.locks.both(() => {
    removeContent(storage);
    scrubTraces(storage);
    readmit(storage, [ref, ...family]);
    evictions.forget(ref);
    if (history.settings.session.maxSessions > 0) marks.set(ref, { readded: true });
  });
  await history.refresher.refresh();
  if (history.catalog.find(ref)) return history.session(ref);
  throw new RethreadError(
    'unavailable',
    `${ref} did not come back: its agent no longer has it, or its folder is excluded.`,
  );
}
