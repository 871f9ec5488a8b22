// What an app can offer for the `agent:` and `project:` filters.
import type { SessionRow } from '../index/session-rows.ts';
import type { History } from './history.ts';

export interface FilterChoices {
  readonly agents: readonly string[];
  /** `value` is what to write after `project:`. */
  readonly projects: readonly { readonly name: string; readonly value: string }[];
}

/** More make a menu of no use. Any other can still be typed. */
const PROJECTS = 40;

/** Those that have sessions, last used first. */
export function filterChoices(history: History): FilterChoices {
  const [{ rows }, survey, nameOf] = [history.catalog, history.projects.survey(), history.projectNamer()];
  const latest = new Map<string, { id: string; root: string; row: SessionRow }>();
  for (const row of rows) {
    const project = survey.ofSession(row);
    if (project && !latest.has(project.id)) latest.set(project.id, { ...project, row });
  }
  const all = [...latest.values()];
  const projects = all.slice(0, PROJECTS).map(({ id, root, row }) => {
    const segments = root.split(/[\\/]/).filter(Boolean);
    const tails = segments.map((_, at) => segments.slice(-at - 1).join('/'));
    const value = tails.find((tail) => {
      const isNamed = survey.isNamed(tail);
      return !/["”]/.test(tail) && all.every((other) => isNamed(other.row) === (other.row === row));
    });
    return { name: nameOf(root), value: value ?? id };
  });
  return { agents: [...new Set(rows.map(({ agent }) => agent))], projects };
}
