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
  const [survey, nameOf] = [history.projects.survey(), history.projectNamer()];
  const listed = history.catalog.rows.filter(
    ({ archived, relation }) => !archived && relation !== 'subagent',
  );
  const attended = listed.filter(({ scripted }) => !scripted);
  const refsByRoot = new Map<string | null, string[]>();
  for (const row of attended.length > 0 ? attended : listed) {
    const root = survey.ofSession(row)?.root ?? null;
    const refs = refsByRoot.get(root);
    if (!refs && refsByRoot.size < PROJECTS) refsByRoot.set(root, [row.ref]);
    else if (refs && refs.length < MOST_OF_ONE) refs.push(row.ref);
  }
  const share = Math.floor(SESSIONS / refsByRoot.size);
  return Array.from(refsByRoot, ([root, refs]) => ({
    project: nameOf(root),
    sessions: rowsOf(history, history.list({ refs: refs.slice(0, share) })),
  }));
}
