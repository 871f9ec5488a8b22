import type { History } from './history.ts';
import { type Row, rowsOf } from './listing.ts';

export interface ProjectWork {
  readonly project: string;
  /** Latest first. */
  readonly sessions: readonly Row[];
}

const PROJECTS = 6;
/** They are shared out among the projects. */
const SESSIONS = 18;
const MOST_OF_ONE = 8;

/** The latest sessions of the projects that were last worked in. Headless runs count only if there is nothing else. */
export function latestWork(history: History): ProjectWork[] {
  const nameOf = history.projectNamer();
  const listed = history.catalog.rows.filter(
    ({ archived, relation }) => !archived && relation !== 'subagent',
  );
  const attended = listed.filter(({ scripted }) => !scripted);
  const refsByProject = new Map<string, string[]>();
  for (const { ref, cwd } of attended.length > 0 ? attended : listed) {
    const project = nameOf(cwd);
    const refs = refsByProject.get(project);
    if (!refs && refsByProject.size < PROJECTS) refsByProject.set(project, [ref]);
    else if (refs && refs.length < MOST_OF_ONE) refs.push(ref);
  }
  const share = Math.floor(SESSIONS / refsByProject.size);
  return Array.from(refsByProject, ([project, refs]) => ({
    project,
    sessions: rowsOf(history, history.list({ refs: refs.slice(0, share) })),
  }));
}
