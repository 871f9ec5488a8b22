// What blame is asked about, and reading it from the disk and from git.
import fs from 'node:fs';
import path from 'node:path';
import { RethreadError } from '../../base/errors.ts';
import { realPath } from '../../base/paths.ts';
import { findProgram } from '../../base/programs.ts';
import { lineOrigins } from '../../project/git-history.ts';
import type { GitPlace } from '../../project/git.ts';
import { hasGit } from '../../project/worktree.ts';
import { counted } from '../../session/labels.ts';
import { type FileLines, MARGIN } from './file.ts';

export interface FileTarget {
  /** Absolute. */
  readonly file: string;
  /** Counted from 1. Without them, the whole file. */
  readonly from?: number;
  readonly to?: number;
  /** What an editor has, in place of what is on disk. */
  readonly text?: string;
}

export type BlameTarget = FileTarget | { readonly commit: string };

const LARGEST_FILE_MB = 8;

/** From `FILE`, `FILE:LINE` or `FILE:LINE-LINE`. A column after the line, as compilers print it, is ignored. */
export function fileTarget(given: string, cwd: string): FileTarget {
  const [, name, from, to = from] = /^(.+?):(\d+)(?:[-,](\d+)|:\d+)?:?$/.exec(given) ?? [];
  const whole = path.resolve(cwd, given);
  if (name === undefined || fs.existsSync(whole)) return { file: whole };
  return { file: path.resolve(cwd, name), from: Number(from), to: Number(to) };
}

/** The repository that a folder lies in. Unlike a project, it may be the one at the home folder. */
export function repositoryOf(folder: string): string | undefined {
  const parent = path.dirname(folder);
  return hasGit(folder) ? folder : parent === folder ? undefined : repositoryOf(parent);
}

function readBytes({ file, text }: FileTarget): { bytes: Buffer; modifiedAt: number } {
  if (text !== undefined) return { bytes: Buffer.from(text), modifiedAt: Date.now() };
  if (!fs.existsSync(file)) throw new RethreadError('not-found', `There is no file ${file}.`);
  const stats = fs.statSync(file);
  if (!stats.isFile()) throw new RethreadError('usage', `${file} is not a file.`);
  if (stats.size > LARGEST_FILE_MB * 1e6)
    throw new RethreadError(
      'refused',
      `${file} is larger than ${LARGEST_FILE_MB} MB, which is the limit for blame.`,
    );
  return { bytes: fs.readFileSync(file), modifiedAt: stats.mtimeMs };
}

/** Outside a repository, or without git, every line counts as uncommitted. */
export function readFileLines(target: FileTarget, git: GitPlace): FileLines & { worktree: string } {
  const { bytes, modifiedAt } = readBytes(target);
  const text = bytes.toString();
  if (text.includes('\0')) throw new RethreadError('refused', `${target.file} is not UTF-8 text.`);
  const texts = text === '' ? [] : text.replace(/\r?\n$/, '').split(/\r?\n/);
  const { from = 1, to: last = texts.length } = target;
  if (target.from !== undefined && (from < 1 || from > last))
    throw new RethreadError(
      'usage',
      'Lines are counted from 1, and a range goes from the first to the last.',
    );
  if (target.from !== undefined && from > texts.length)
    throw new RethreadError('usage', `${target.file} has only ${counted(texts.length, 'line')}.`);
  const to = Math.min(last, texts.length);

  const file = realPath(target.file);
  const repository = repositoryOf(path.dirname(file));
  const worktree = repository ?? path.dirname(file);
  const inWorktree = path.relative(worktree, file).replaceAll(path.sep, '/');
  const origins =
    repository && to > 0 && findProgram('git', git.env)
      ? lineOrigins({ ...git, cwd: worktree }, inWorktree, {
          bytes,
          from: Math.max(1, from - MARGIN),
          to: Math.min(texts.length, to + MARGIN),
        })
      : new Map();
  return { worktree, path: inWorktree, texts, from, to, origins, modifiedAt };
}
