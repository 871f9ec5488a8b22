import path from 'node:path';
import { isWithin } from '../base/paths.ts';
import type { History } from '../history/history.ts';
import type { SessionRow } from '../index/session-rows.ts';
import type { Project } from '../project/identity.ts';
import { worktreesOf } from '../project/project.ts';
import { drawMap, type RepositoryMap } from '../project/repository/map.ts';
import { indexedFiles } from '../project/repository/repository-index.ts';
import { worktreeOf } from '../project/worktree.ts';

const MAP_TOKENS = 2000;

const RECENT_SESSIONS = 10;
const WEIGHTS = { edit: 1, read: 0.3 };
/** Each older session counts this much of the one after it. */
const DECAY = 0.75;

/** Latest activity first, from every worktree. */
function sessionsOf(history: History, project: Project): SessionRow[] {
  const belongs = history.projects.survey().belongsTo(project);
  return history.catalog.rows.filter(belongs);
}

/** Paths are relative to each session's own worktree, so that work in one counts in the others. */
function recentlyTouched(history: History, project: Project): Map<string, number> {
  const weights = new Map<string, number>();
  const worktrees = project.roots.flatMap(worktreesOf).map((worktree) => worktree.path);
  for (const [age, { source, cwd }] of sessionsOf(history, project).slice(0, RECENT_SESSIONS).entries()) {
    const folder = cwd ?? project.root;
    const roots = [worktreeOf(folder), ...worktrees].sort((a, b) => b.length - a.length);
    for (const use of history.usedFiles(source)) {
      const file = path.resolve(folder, use.path);
      const root = roots.find((candidate) => isWithin(file, candidate));
      if (!root) continue;
      const relative = path.relative(root, file).replaceAll(path.sep, '/');
      weights.set(relative, (weights.get(relative) ?? 0) + WEIGHTS[use.action] * DECAY ** age);
    }
  }
  return weights;
}

/** From the index as it stands: call `refreshRepository` first. */
export const repositoryMap = (history: History, folder: string, budget = MAP_TOKENS): RepositoryMap =>
  drawMap(indexedFiles(folder, history.env), recentlyTouched(history, history.projects.of(folder)), budget);
