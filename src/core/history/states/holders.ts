// Finds the processes that have sessions open.
import path from 'node:path';
import { findAgent } from '../../agents/agents.ts';
import { type Store, storeKey } from '../../agents/stores.ts';
import { processesIn } from '../../agents/toolkit/processes.ts';
import { StoreScan } from '../../agents/toolkit/store-scan.ts';
import type { Storage } from '../../ingest/storage.ts';
import { ABANDONED_MS, type Holder } from '../../session/state.ts';
import { tabHolders } from './tab-notes.ts';

/** What has a session open, in words that follow "open in". Only the agent's own marks count. */
export function openIn({ agent: name, root }: Store, id: string): string | undefined {
  const agent = findAgent(name);
  const holder = agent?.presence?.holders(new StoreScan(root), () => [id]).get(id);
  const caveat = agent?.presence?.caveat;
  return holder && `${agent?.label} (process ${holder.pid}${caveat ? `; ${caveat}` : ''})`;
}

/** Whether the agent marks every session that it opens in this store. */
export function marksAll({ agent, root, device }: Store): boolean {
  const folder = findAgent(agent)?.presence?.folder;
  return !device && folder !== undefined && new StoreScan(root).stat(folder) !== undefined;
}

/** The sessions that their agents mark as open. */
function marked({ index }: Storage, stores: readonly Store[], now: number): [string, Holder][] {
  const { sources } = index;
  const roots = new Map(stores.map((store) => [`${store.agent} ${store.root}`, store]));
  return [...roots.values()].flatMap(({ agent, root }) => {
    const likely = () => sources.listings.activeSince(now - ABANDONED_MS, [agent]).map(({ id }) => id);
    const holders = findAgent(agent)?.presence?.holders(new StoreScan(root), likely) ?? [];
    return [...holders].flatMap(([id, holder]) => {
      const copies = sources.copies(agent, id).filter(({ ref }) => ref !== null);
      // Copies that have parted are separate sessions, and only the one in this store is open.
      const own =
        copies.length > 1 ? copies.filter((row) => sources.origin(row.id)?.store.root === root) : copies;
      return own.map(({ ref }): [string, Holder] => [ref!, holder]);
    });
  });
}

/**
 * For agents that leave no mark. A process is taken to have the latest session of its folder if it is the agent's only
 * one there, and the session was active after it started.
 */
function inferred({ index }: Storage, stores: readonly Store[], now: number, known: Map<string, Holder>) {
  const unmarked = stores.filter((store) => !marksAll(store));
  const keys = new Set(unmarked.map(storeKey));
  const recent = index.sources.listings
    .activeSince(now - ABANDONED_MS, [...new Set(unmarked.map(({ agent }) => agent))])
    .filter(({ store, cwd }) => keys.has(store) && cwd !== null);
  const latest = new Map(recent.toReversed().map((session) => [`${session.agent} ${session.cwd}`, session]));
  const sought = [...latest.values()].filter(({ ref }) => !known.has(ref));
  const programsOf = (agent: string) => findAgent(agent)?.programs ?? [];
  const processes = processesIn(
    new Set(sought.map(({ cwd }) => cwd!)),
    new Set(sought.flatMap(({ agent }) => programsOf(agent))),
  );
  return sought.flatMap(({ ref, agent, cwd, updatedAt }): [string, Holder][] => {
    const own = processes.filter(
      (found) => path.relative(found.cwd, cwd!) === '' && programsOf(agent).includes(found.program),
    );
    // A launcher and the program that it starts are one agent.
    const [first, another] = own.filter(({ parent }) => !own.some(({ pid }) => pid === parent));
    return first && !another && first.startedAt <= updatedAt
      ? [[ref, { pid: first.pid, isInferred: true }]]
      : [];
  });
}

/** By ref. */
export function findHolders(storage: Storage, now: number): Map<string, Holder> {
  const stores = storage.library.stores().filter(({ device, isForgotten }) => !device && !isForgotten);
  const holders = new Map(marked(storage, stores, now));
  for (const [ref, tab] of tabHolders(storage.config.places)) {
    const own = holders.get(ref);
    const isBusy = ({ activity }: Holder) => activity === 'running' || activity === 'waiting';
    // A tab at rest says nothing of an agent that has the same session outside it.
    if (!own || (isBusy(tab) ? tab.activity !== own.activity : !isBusy(own))) holders.set(ref, tab);
  }
  return new Map([...holders, ...inferred(storage, stores, now, holders)]);
}
