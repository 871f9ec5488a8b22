import type { Source } from '../../agents/agent.ts';
import { formatOf } from '../../agents/agents.ts';
import { StoreScan } from '../../agents/toolkit/store-scan.ts';
// Compares a session as it is shown with the file that its agent would really open under its id.
import { inStore, wasRewritten } from '../../history/agent-files.ts';
import type { History, Located } from '../../history/history.ts';
import { firstCheckpoint, readChunks } from '../../reading/chunks.ts';
import { foldOutline, type Outline, type OutlineMessage } from '../../session/outline.ts';
import { encodeStubs } from '../../session/stubs.ts';
import type { Runner } from './target.ts';

/** Not its id, since a copy may have new ids and two histories may use the same ones. */
const identityOf = ({ role, time, prompt }: OutlineMessage) => `${role} ${time} ${prompt}`;

/** How many messages of the current branch of `shown` are missing from `held`, or lack a tool's result there. */
function countLacking(shown: Outline, held: Outline): number {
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

/** How many of the shown messages the agent's file lacks. 0 also if it has no file, since one can then be put back. */
export function countBehind(history: History, located: Located, runner: Runner): number {
  const source = runner.target.isOwn ? sourceInDoubt(history, located, runner) : undefined;
  const held =
    source &&
    inStore(history, located, source, (logs, reader) => {
      const chunks = readChunks(reader, logs, firstCheckpoint(reader, source), 'outline');
      return foldOutline(Array.from(chunks, ({ entries }) => encodeStubs(entries)));
    });
  return held ? countLacking(history.transcript(located.session.ref).outline, held) : 0;
}

/** The latest fork that has all of a session, and that the agent still has. */
export function wholeCopyOf(history: History, ref: string): string | undefined {
  const outlineOf = (one: string) => history.transcript(one).outline;
  return history.catalog.rows
    .filter(({ parent, relation, gone }) => parent === ref && relation === 'fork' && !gone)
    .find((fork) => countLacking(outlineOf(ref), outlineOf(fork.ref)) === 0)?.ref;
}
