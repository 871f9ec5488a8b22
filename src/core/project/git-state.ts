import type { Env } from '../base/places.ts';
import { askGit } from './git.ts';

export interface Change {
  /** Git's two letters, such as ` M` or `??`. */
  readonly status: string;
  /** Relative to the worktree, with `/`. */
  readonly path: string;
}

export interface GitState {
  /** Absent for a detached head. */
  readonly branch?: string;
  readonly changes: readonly Change[];
  /** Of tracked files, such as `+12 -3`. Empty if none has changed. */
  readonly totals: string;
}

export const STATUS = ['status', '--porcelain', '-z', '--no-renames', '--ignore-submodules=dirty'];

export const parseStatus = (output: string): Change[] =>
  output.split('\0').flatMap((line) => (line ? { status: line.slice(0, 2), path: line.slice(3) } : []));

/** Undefined outside a repository, or without git. */
export function gitStateOf(folder: string, env: Env): GitState | undefined {
  const status = askGit(folder, env, ...STATUS);
  if (status === undefined) return undefined;
  const lines = askGit(folder, env, 'diff-index', '--numstat', 'HEAD', '--')?.split('\n') ?? [];
  const sum = (column: number) =>
    lines.reduce((count, line) => count + (Number(line.split('\t')[column]) || 0), 0);
  return {
    branch: askGit(folder, env, 'symbolic-ref', '--quiet', '--short', 'HEAD')?.trim(),
    changes: parseStatus(status),
    totals: sum(0) + sum(1) > 0 ? `+${sum(0)} -${sum(1)}` : '',
  };
}

/** The files that these commits changed, relative to the worktree. A hash that the repository lacks is passed over. */
export function filesOfCommits(folder: string, env: Env, hashes: readonly string[]): string[] {
  if (hashes.length === 0) return [];
  const args = ['--no-walk', '--ignore-missing', '--no-show-signature', '--name-only', '--format=', '-z'];
  return (
    askGit(folder, env, 'log', ...args, ...hashes, '--')
      ?.split('\0')
      .filter(Boolean) ?? []
  );
}
