import { agentLabel } from '../../agents/agents.ts';
import { RethreadError } from '../../base/errors.ts';
import { withLock } from '../../base/lock.ts';
import { finishInterrupted } from '../../ingest/upkeep.ts';
import type { SessionRow } from '../../search/query/filters.ts';
import { counted, joinedWithAnd } from '../../session/labels.ts';
import type { Session } from '../../session/model.ts';
import type { History } from '../history.ts';
import { Families } from './family.ts';
import { markRemoved, scrubTraces } from './purge.ts';
import { isOnlyHere, removalsOf } from './removable.ts';

/** What a deletion would do. Plain data, to show before asking. */
export interface DeletionPlan {
  readonly sessions: readonly Session[];
  /** For each session, its ref and those of its subagents. */
  readonly families: readonly (readonly string[])[];
  /** The refs of the sessions that no agent has any more. */
  readonly onlyHere: readonly string[];
  /** They stay, with what they inherited. */
  readonly forks: readonly Session[];
  /** Sentences for the confirmation: what else goes, and what survives. */
  readonly notes: readonly string[];
}

const NAMED_FORKS = 3;

function notesOn({ sessions, families, onlyHere, forks }: Omit<DeletionPlan, 'notes'>): string[] {
  const lost = new Set(onlyHere);
  const agents = new Set(sessions.flatMap(({ ref, agent }) => (lost.has(ref) ? [] : agent)));
  const holders = Array.from(agents, agentLabel);
  const subagents = new Set(families.flat()).size - sessions.length;
  const favorites = sessions.filter(({ favorite }) => favorite).length;
  const named = forks.slice(0, NAMED_FORKS).map(({ ref }) => ref);
  const which = sessions.length === 1 ? 'It' : `${lost.size} of them`;
  return [
    subagents > 0 && `With ${counted(subagents, 'subagent')}.`,
    favorites > 0 &&
      (sessions.length === 1 ? 'It is a favorite.' : `With ${counted(favorites, 'favorite')}.`),
    lost.size > 0 && `${which} exist${lost.size === 1 ? 's' : ''} nowhere else, and cannot be brought back.`,
    holders.length > 0 && `The agent's own copy stays, in ${joinedWithAnd(holders)}.`,
    forks.length > 0 &&
      `Forks stay, and keep what they inherited: ${named.join(', ')}${forks.length > named.length ? ` and ${forks.length - named.length} more` : ''}.`,
  ].filter((note) => typeof note === 'string');
}

/** Takes refs, ids or unique starts of either. The whole ref of a session in an excluded folder does too. */
export function planDeletion(history: History, refs: readonly string[]): DeletionPlan {
  const { catalog, storage } = history;
  const byRef = new Map([...catalog.rows, ...catalog.hidden].map((row) => [row.ref, row]));
  const rows = [...new Set(refs.map((ref) => byRef.get(ref) ?? catalog.resolve(ref)))];
  const kin = new Families(catalog);
  const families = rows.map((row) => kin.of(row));
  const going = new Set(families.flat());
  const sessionsOf = (some: readonly SessionRow[]) => some.map((row) => catalog.session(row));
  const plan = {
    sessions: sessionsOf(rows),
    families: families.map((family) => family.map(({ ref }) => ref)),
    onlyHere: rows.filter((row) => isOnlyHere(storage, row)).map(({ ref }) => ref),
    forks: sessionsOf([...going].flatMap((row) => kin.forksOf(row)).filter((fork) => !going.has(fork))),
  };
  return { ...plan, notes: notesOn(plan) };
}

/** A favorite is kept whole: neither its subagents go, nor a session that would take it along. */
function sparingFavorites({ catalog }: History, refs: readonly string[]): string[] {
  const kin = new Families(catalog);
  const kept = new Set(catalog.rows.flatMap((row) => (row.favorite ? kin.of(row) : [])));
  const spared = catalog.rows.filter((row) => kin.of(row).some((member) => kept.has(member)));
  const sparedRefs = new Set(spared.map(({ ref }) => ref));
  return refs.filter((ref) => !sparedRefs.has(ref));
}

/** Everything listed under Recent: no favorite, and nothing archived. */
export const recentRefs = (history: History, within?: string): string[] =>
  sparingFavorites(
    history,
    history.list({ within }).map(({ ref }) => ref),
  );

/** Those that match exactly. Close spellings are no ground for deleting, and favorites go only when asked for. */
export function matchingRefs(history: History, query: string, cwd: string, within?: string): string[] {
  if (!query.trim()) throw new RethreadError('usage', 'The query is empty.');
  const { sessions, approximate } = history.search(query, {
    cwd,
    within,
    limit: history.catalog.rows.length,
  });
  const withFavorites = /(?:^|\s)is:favorite(?:\s|$)/.test(query);
  const refs = approximate ? [] : sessions.map(({ ref }) => ref);
  return withFavorites ? refs : sparingFavorites(history, refs);
}

/**
 * The sessions leave the history before this first waits, and resolving means that nothing of them is left.
 * Purging rewrites the index on the calling thread, so an app that must stay responsive passes `inBackground`.
 */
export async function deleteSessions(
  history: History,
  { families }: Pick<DeletionPlan, 'families'>,
  { inBackground = false } = {},
): Promise<void> {
  const { storage } = history;
  if (families.length === 0) return;
  storage.library.db.write(() =>
    markRemoved(
      storage,
      families.flatMap((refs) => removalsOf(storage, refs)),
      'deleted',
    ),
  );
  if (inBackground) return history.refresher.refreshInBackground();
  await withLock(storage.lockFile('conversation'), () => finishInterrupted(storage, true));
  await withLock(storage.lockFile('keeping'), () => scrubTraces(storage));
  if (storage.library.removals.has('state', 'removed'))
    throw new RethreadError(
      'unavailable',
      'Deleted, but another program is reading the library, so traces remain. The next refresh removes them.',
    );
}
