// Which sessions `exclude` covers: those that worked in an excluded folder at any time, and their subagents.
import type { Facts } from '../session/entries.ts';
import type { ReadJob } from './conversation.ts';
import type { Storage } from './storage.ts';
import type { Problem } from './stores.ts';

/** The folder for which a session is excluded, if it is. Without `facts`, it goes by what the index has. */
export function excludedFolderOf(storage: Storage, ref: string, facts?: Facts): string | undefined {
  if (storage.config.settings.exclude.length === 0) return undefined;
  const { index, library } = storage;
  const indexed = (one: string) => index.sources.summary(index.sources.shown(one)?.id ?? 0)?.facts;
  const lineage = new Map([[ref, facts ?? indexed(ref)]]);
  for (const [member, { cwd, otherFolders = [], parent, relation } = {}] of lineage) {
    const folders = [cwd, ...otherFolders, library.marks.get(member).cwd, library.excluded.folderOf(member)];
    const found = folders.map((folder) => storage.excludedFolders.match(folder)).find(Boolean);
    if (found) return found;
    const parentRef = library.aliases.current(`${member.split(':')[0]}:${parent}`);
    if (relation === 'subagent' && !lineage.has(parentRef)) lineage.set(parentRef, indexed(parentRef));
  }
  return undefined;
}

/** Stands in the index in place of an excluded folder, before the ref that a source is waiting for. */
const WAITS_FOR = 'waits for ';

/**
 * A subagent's log does not tell whether its parent is excluded, and neither does a list of prompts about its session.
 * While there are rules, such a source is put off until that session has been read. Gives the marker for the index.
 */
export function waitMarker(storage: Storage, job: ReadJob, facts: Facts): string | undefined {
  if (job.hasWaited || job.from !== 'store' || storage.config.settings.exclude.length === 0) return undefined;
  const id = facts.relation === 'subagent' ? facts.parent : facts.promptsOnly && job.source.id;
  return id ? `${WAITS_FOR}${job.store.agent}:${id}` : undefined;
}

/** Reads the jobs, and then those that were put off, one generation of subagents at a time. */
export async function readParentsFirst(
  storage: Storage,
  jobs: readonly ReadJob[],
  read: (jobs: readonly ReadJob[]) => Promise<Problem[]>,
): Promise<Problem[]> {
  const problems = await read(jobs);
  if (storage.config.settings.exclude.length === 0) return problems;
  const markers = new Map(storage.index.sources.excluded().map(({ name, cwd }) => [name, cwd]));
  let waiting = jobs.filter(({ name }) => markers.get(name)?.startsWith(WAITS_FOR));
  while (waiting.length > 0) {
    const unread = new Set(waiting.map(({ store, source }) => `${WAITS_FOR}${store.agent}:${source.id}`));
    const next = waiting.filter(({ name }) => !unread.has(markers.get(name) ?? ''));
    const ready = new Set(next.length > 0 ? next : waiting);
    problems.push(...(await read([...ready].map((job) => ({ ...job, hasWaited: true })))));
    waiting = waiting.filter((job) => !ready.has(job));
  }
  return problems;
}
