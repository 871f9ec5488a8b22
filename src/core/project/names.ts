// What lists call the folder of a session.
import { projectName, projectRootOf } from './project.ts';

/** Where people and tools keep the worktrees of the repository above. */
const WORKTREES = /^[._]?(?:worktrees?|trees|wt)$/;

const segmentsOf = (folder: string) => folder.split(/[\\/]/).filter(Boolean);

/** Git knows while the folder is there. For one that is gone, or on another machine, the path may still tell. */
function repositoryOf(folder: string): string | undefined {
  const segments = segmentsOf(folder);
  const name = projectName(projectRootOf(folder));
  if (name !== segments.at(-1)?.replace(/(?<=.)\.git$/, '')) return name;
  const at = segments.slice(0, -1).findLastIndex((segment) => WORKTREES.test(segment));
  const isTools = segments[at - 1]?.startsWith('.');
  if (at > 0 && (!isTools || segments[at - 1] === '.claude')) return segments[at - (isTools ? 2 : 1)];
  return /^\d+$/.test(name) ? segments.at(-2) : undefined;
}

/**
 * Gives each of these folders a short name that none of the others has: `shop`, `shop/2` for a worktree or a folder
 * inside it, and `work/shop` beside another `shop`. It looks at the disk only for the folders that it is asked about.
 */
export function projectNamer(folders: Iterable<string>): (folder: string | null) => string {
  const byLastSegment = new Map<string | undefined, string[][]>();
  for (const segments of Array.from(new Set(folders), segmentsOf)) {
    const alike = byLastSegment.get(segments.at(-1));
    if (alike) alike.push(segments);
    else byLastSegment.set(segments.at(-1), [segments]);
  }

  function nameOf(folder: string): string {
    const segments = segmentsOf(folder);
    const [own = folder, repository] = [segments.at(-1), repositoryOf(folder)];
    const prefix = repository && !own.startsWith(repository) ? repository : undefined;
    const name = (prefix ? `${prefix}/${own}` : own).replace(/(?<=[^/])\.git$/, '');
    const rivals = (byLastSegment.get(own) ?? []).filter(
      (other) =>
        other.join('/') !== segments.join('/') &&
        (!prefix || other.includes(prefix) || !segments.includes(prefix)),
    );
    if (rivals.length === 0) return name;
    const telling = segments.findLast((segment) => rivals.every((other) => !other.includes(segment)));
    if (telling) return `${telling}/${name}`;
    const tail = (of: readonly string[], length: number) => of.slice(-length).join('/');
    let length = 2;
    while (length < segments.length && rivals.some((other) => tail(other, length) === tail(segments, length)))
      length++;
    return tail(segments, length);
  }

  const names = new Map<string | null, string>([[null, '']]);
  return (folder) => {
    if (folder !== null && !names.has(folder)) names.set(folder, nameOf(folder));
    return names.get(folder) ?? '';
  };
}

/** For a table or a sidebar of projects. */
export function withDistinctNames<T extends { readonly root: string | null; readonly name: string }>(
  projects: readonly T[],
): T[] {
  const nameOf = projectNamer(projects.flatMap(({ root }) => root ?? []));
  return projects.map((project) => ({ ...project, name: nameOf(project.root) || project.name }));
}
