// Compares a session as it is shown with the file that its agent would really open under its id.
import type { Source } from '../../agents/agent.ts';
import { formatOf } from '../../agents/agents.ts';
import { StoreScan } from '../../agents/toolkit/store-scan.ts';
import { inStore, wasRewritten } from '../../history/agent-files.ts';
import type { History, Located } from '../../history/history.ts';
import { firstCheckpoint, type OpenLog, readChunks } from '../../reading/chunks.ts';
import { foldSkeleton, type Skeleton, type SkeletonMessage } from '../../session/skeleton.ts';
import { encodeStubs } from '../../session/stubs.ts';
import type { Intent } from '../plan.ts';
import type { Runner } from './target.ts';

/** Not its id, since a copy may have new ids and two histories may use the same ones. */
const identityOf = ({ role, time, prompt }: SkeletonMessage) => `${role} ${time} ${prompt}`;

/** How many messages of the current branch of `shown` are missing from `held`, or lack a tool's result there. */
function countLacking(shown: Skeleton, held: Skeleton): number {
  const resultCounts = new Map<string, number[]>();
  for (const message of held.messages) {
    const identity = identityOf(message);
    if (!resultCounts.has(identity)) resultCounts.set(identity, []);
    resultCounts.get(identity)?.push(message.results.length);
  }
  return shown.messages.filter((message) => {
    if (message.branch || message.isAside) return false;
    const counts = resultCounts.get(identityOf(message)) ?? [];
    const { length } = message.results;
    const at = counts.includes(length) ? counts.indexOf(length) : counts.findIndex((count) => count > length);
    if (at >= 0) counts.splice(at, 1);
    return at < 0;
  }).length;
}

/** What the agent would open, unless that is known to be just what is shown. */
function sourceInDoubt(
  history: History,
  located: Located,
  { agent, destination }: Runner,
): Source | undefined {
  const { session, origin } = located;
  if (!session.sourceGone && wasRewritten(history, located)) return origin.source;
  const keys = history.copies(session.agent, session.id).map(({ key }) => key);
  if (!session.sourceGone && keys.length < 2) return undefined;

  const store = new StoreScan(origin.store.root);
  const namesakes = [...formatOf(origin.store).discover(store)].filter(
    ({ id, key }) => id === origin.source.id || keys.includes(key),
  );
  const folder = agent?.continuation?.projectFolder?.(destination.cwd, store);
  const nearest = namesakes.filter(({ paths }) => folder && paths[0]?.startsWith(`${folder}/`));
  if (session.sourceGone) return nearest[0] ?? namesakes[0];
  return nearest.some(({ key }) => key === origin.source.key) ? undefined : nearest[0];
}

function skeletonOf({ origin }: Located, logs: readonly OpenLog[], source = origin.source): Skeleton {
  const { reader } = formatOf(origin.store);
  const chunks = readChunks(reader, logs, firstCheckpoint(reader, source), 'skeleton');
  return foldSkeleton(Array.from(chunks, ({ entries }) => encodeStubs(entries)));
}

export interface Shortfall {
  /** How many messages the agent's file lacks. */
  readonly count: number;
  /** The latest fork that has them all, and that the agent still has. */
  wholeCopy(): string | undefined;
}

/** Undefined if the agent's file has all of the session, or of its `mended` logs. Also if there is no file, since one can be put back. */
export function shortfallOf(
  history: History,
  located: Located,
  runner: Runner,
  mended?: readonly OpenLog[],
): Shortfall | undefined {
  const { ref, sourceGone } = located.session;
  const source =
    sourceInDoubt(history, located, runner) ?? (mended && !sourceGone ? located.origin.source : undefined);
  const held = source && inStore(history, located, source, (logs) => skeletonOf(located, logs, source));
  if (!held) return undefined;
  const whole = mended ? skeletonOf(located, mended) : history.transcript(ref).skeleton;
  const count = countLacking(whole, held);
  const wholeCopy = () =>
    history.catalog.rows
      .filter(
        ({ parent, relation, gone }) =>
          parent === ref && (relation === 'fork' || relation === 'continuation') && !gone,
      )
      .find((fork) => countLacking(whole, history.transcript(fork.ref).skeleton) === 0)?.ref;
  return count > 0 ? { count, wholeCopy } : undefined;
}

/** A fork has the past that is shown, and a revision is put back exactly. */
export const mayMend = ({ action, asIs, revision }: Intent): boolean =>
  action !== 'fork' && !asIs && revision === undefined;
