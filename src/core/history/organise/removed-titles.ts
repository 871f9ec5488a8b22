// Deleting a session erases its title, so the list of deleted ones reads it from the agent's store, and keeps nothing.
import { setImmediate as letOthersRun } from 'node:timers/promises';
import type { Source } from '../../agents/agent.ts';
import { findFormat } from '../../agents/agents.ts';
import type { Store } from '../../agents/stores.ts';
import { StoreScan } from '../../agents/toolkit/store-scan.ts';
import { SourceReader } from '../../ingest/source-reader.ts';
import { sourceName } from '../../library/library.ts';
import { firstCheckpoint, readChunks } from '../../reading/chunks.ts';
import { type Clue, mergeFacts } from '../../session/entries.ts';
import { chooseTitle } from '../../session/title/choose.ts';
import { cluesIn } from '../../session/title/clues.ts';
import { type History, storageOf } from '../history.ts';

export interface RemovedTitle {
  readonly title: string;
  readonly cwd?: string;
  readonly updatedAt: string;
}

/** Reads no further than the first prompt. */
function readTitle(opened: SourceReader, source: Source, lastActiveAt = source.modifiedAt): RemovedTitle {
  const { reader } = opened.format;
  const live = opened.live();
  let { facts } = live;
  const clues: Clue[] = [];
  for (const chunk of readChunks(reader, live.logs, firstCheckpoint(reader, source))) {
    facts = mergeFacts(facts, chunk.facts);
    clues.push(...cluesIn(chunk.entries, []));
    if (clues.some(({ kind }) => kind === 'prompt')) break;
  }
  const { name, suggestedTitle, cwd } = facts;
  const title = chooseTitle({ name, suggestedTitle, clues });
  return { title, cwd, updatedAt: new Date(lastActiveAt).toISOString() };
}

/** Undefined if the agent's files cannot be read. Re-adding the session says why. */
function ifReadable<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

const sourcesIn = (store: Store): Source[] =>
  ifReadable(() => [...(findFormat(store)?.discover(new StoreScan(store.root)) ?? [])]) ?? [];

/** By ref, for those of these deleted or evicted sessions that their agents still have. */
export async function removedTitles(
  history: History,
  refs: readonly string[],
): Promise<Record<string, RemovedTitle | undefined>> {
  const { library } = storageOf(history);
  const wanted = new Set(refs);
  const removed = [...library.removals.withCause('deleted'), ...library.removals.withCause('evicted')]
    .filter(({ ref }) => wanted.has(ref))
    .flatMap(({ ref, sources }) => sources.map(({ agent, name }) => ({ ref, agent, name })));
  const byName = new Map(removed.map((one) => [one.name, one]));
  const titles: Record<string, RemovedTitle | undefined> = {};
  for (const { ref, title, cwd, updatedAt } of history.catalog.evicted)
    if (wanted.has(ref))
      titles[ref] = { title, cwd: cwd ?? undefined, updatedAt: new Date(updatedAt).toISOString() };
  for (const store of library.stores()) {
    if (!removed.some(({ agent }) => agent === store.agent)) continue;
    for (const source of sourcesIn(store)) {
      const found = byName.get(sourceName(store, source.key));
      if (!found) continue;
      await letOthersRun();
      const { lastActiveAt } = library.marks.get(found.ref);
      titles[found.ref] ??= ifReadable(() =>
        new SourceReader(library, found, { store, source }).use((opened) =>
          readTitle(opened, source, lastActiveAt),
        ),
      );
    }
  }
  return titles;
}
