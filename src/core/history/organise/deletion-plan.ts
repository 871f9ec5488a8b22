import path from 'node:path';
import { agentLabel } from '../../agents/agents.ts';
import { isSyncOn } from '../../base/sync-file.ts';
// What a deletion would do, as plain data for every app to show before it asks.
import type { SessionRow } from '../../index/session-rows.ts';
import { chatOnlyMessages, earlierRevisions, isOnlyHere } from '../../ingest/removal/removable.ts';
import type { Storage } from '../../ingest/storage.ts';
import { placeOf } from '../../ingest/stores.ts';
import { counted, displayTitle, joinedWithAnd, withTilde } from '../../session/labels.ts';
import type { Session } from '../../session/model.ts';
import { type History, storageOf } from '../history.ts';
import { openIn } from '../states/holders.ts';

/** One session of a confirmation. */
export interface DeletionItem {
  readonly ref: string;
  readonly title: string;
  /** The local day of its last activity, as `2026-02-10`. */
  readonly day: string;
  /** Whether it, a subagent or an earlier revision exists nowhere else. */
  readonly hasLastCopy: boolean;
  readonly isRunning: boolean;
  /** The agent's own file, which stays. */
  readonly file: string | null;
  /** Sentences: what of it exists nowhere else, and whether it is running. */
  readonly warnings: readonly string[];
}

export interface DeletionPlan {
  readonly sessions: readonly Session[];
  /** Those with warnings first, so that a list which is cut short still has them. */
  readonly items: readonly DeletionItem[];
  /** For each session, its ref and those of its subagents. */
  readonly families: readonly (readonly string[])[];
  /** The refs of the items that have a last copy. Deleting them in bulk takes a second yes. */
  readonly onlyHere: readonly string[];
  /** They stay, with what they inherited. */
  readonly forks: readonly Session[];
  /** Sentences on the whole: what else goes, and what survives. */
  readonly notes: readonly string[];
}

const NAMED = 3;

function someOf(names: readonly string[]): string {
  const rest = names.length - NAMED;
  return joinedWithAnd(rest > 0 ? [...names.slice(0, NAMED), `${rest} more`] : names);
}

function localDay(time: number): string {
  const offsetMs = new Date(time).getTimezoneOffset() * 60_000;
  return new Date(time - offsetMs).toISOString().slice(0, 10);
}

function runningIn({ index, library }: Storage, row: SessionRow): string | undefined {
  if (library.local.isClaimed(row.ref)) return 'a Rethread terminal or chat';
  const origin = index.sources.origin(row.source);
  const id = index.sources.get(row.source)?.sessionId;
  if (!origin || !id || row.gone) return undefined;
  return openIn(origin.store, id);
}

function itemOf(history: History, session: Session, family: readonly SessionRow[]): DeletionItem {
  const { places } = history;
  const storage = storageOf(history);
  const [row, ...subagents] = family as [SessionRow, ...SessionRow[]];
  const origin = isOnlyHere(storage, row) ? undefined : storage.index.sources.origin(row.source);
  const lostSubagents = subagents.filter((one) => isOnlyHere(storage, one)).map(({ title }) => `"${title}"`);
  const revisions = family.reduce((sum, member) => sum + earlierRevisions(storage, member), 0);
  const messages = origin ? chatOnlyMessages(storage, row) : 0;
  const lost = [
    !origin && !session.machine && 'the session',
    lostSubagents.length > 0 &&
      !session.machine &&
      `${counted(lostSubagents.length, 'subagent')} (${someOf(lostSubagents)})`,
    revisions > 0 && counted(revisions, 'earlier revision'),
    messages > 0 && counted(messages, 'chat message'),
  ].filter((part) => part !== false);
  const holder = runningIn(storage, row);
  return {
    ref: row.ref,
    title: displayTitle(session),
    day: localDay(row.updatedAt),
    hasLastCopy: lost.length > 0 || session.machine !== null,
    isRunning: holder !== undefined,
    file: origin ? withTilde(placeOf(origin), places.home) : null,
    warnings: [
      ...(lost.length > 0 ? [`Exists nowhere else: ${joinedWithAnd(lost)}.`] : []),
      ...(session.machine
        ? [`From ${session.machine}. Unless its agent there still has it, it exists nowhere else.`]
        : []),
      ...(holder ? [`Running in ${holder}.`] : []),
    ],
  };
}

function notesOn(
  history: History,
  { sessions, items, families, onlyHere, forks }: Omit<DeletionPlan, 'notes'>,
): string[] {
  const { places } = history;
  const storage = storageOf(history);
  if (sessions.length === 0) return [];
  const held = new Set(items.flatMap(({ ref, file }) => (file ? ref : [])));
  const holders = [...new Set(sessions.flatMap(({ ref, agent }) => (held.has(ref) ? agent : [])))];
  const subagents = new Set(families.flat()).size - sessions.length;
  const favorites = sessions.filter(({ favorite }) => favorite).length;
  const running = items.filter(({ isRunning }) => isRunning).length;
  const isOne = sessions.length === 1;
  const [setAside] = storage.library.setAside();
  return [
    isSyncOn(places) && `${isOne ? 'It goes' : 'They go'} from your other machines and the sync store too.`,
    subagents > 0 && `With ${counted(subagents, 'subagent')}.`,
    favorites > 0 && (isOne ? 'It is a favorite.' : `With ${counted(favorites, 'favorite')}.`),
    running > 0 && !isOne && `With ${counted(running, 'running session')}.`,
    onlyHere.length > 0 &&
      `What exists nowhere else${isOne ? '' : `, in ${onlyHere.length} of them,`} cannot be brought back.`,
    holders.length > 0 && `The agent's own copy stays, in ${joinedWithAnd(holders.map(agentLabel))}.`,
    forks.length > 0 && `Forks stay, and keep what they inherited: ${someOf(forks.map(({ ref }) => ref))}.`,
    setAside &&
      `A damaged library database is set aside in ${withTilde(path.dirname(setAside), places.home)}${path.sep}. It stays, and may hold titles and drafts.`,
  ].filter((note) => typeof note === 'string');
}

/** Takes refs, ids or unique starts of either. The whole ref of an excluded or evicted session does too. */
export function planDeletion(history: History, refs: readonly string[]): DeletionPlan {
  const { catalog } = history;
  const byRef = new Map(
    [...catalog.rows, ...catalog.hidden, ...catalog.evicted].map((row) => [row.ref, row]),
  );
  const rows = [...new Set(refs.map((ref) => byRef.get(ref) ?? catalog.resolve(ref)))];
  const families = rows.map((row) => catalog.familyOf(row));
  const going = new Set(families.flat());
  const sessions = rows.map((row) => catalog.session(row));
  const items = sessions
    .map((session, at) => itemOf(history, session, families[at] ?? []))
    .sort((a, b) => Math.sign(b.warnings.length) - Math.sign(a.warnings.length));
  const forks = [...going].flatMap((row) => catalog.forksOf(row)).filter((fork) => !going.has(fork));
  const plan = {
    sessions,
    items,
    families: families.map((family) => family.map(({ ref }) => ref)),
    onlyHere: items.filter(({ hasLastCopy }) => hasLastCopy).map(({ ref }) => ref),
    forks: forks.map((row) => catalog.session(row)),
  };
  return { ...plan, notes: notesOn(history, plan) };
}

/** The plan for after a no to the second question: the sessions that have a last copy stay whole. */
export function sparingLastCopies(history: History, { families, onlyHere }: DeletionPlan): DeletionPlan {
  const roots = new Set(onlyHere);
  const spared = new Set(families.filter(([root = '']) => roots.has(root)).flat());
  return planDeletion(
    history,
    families.flatMap(([root = '']) => (spared.has(root) ? [] : root)),
  );
}
