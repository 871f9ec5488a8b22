// What git knows of a commit, and of which commit each line of a file comes from.
import { RethreadError } from '../base/errors.ts';
import { type GitPlace, gitOutput, runGit } from './git.ts';

export interface CommitTimes {
  readonly hash: string;
  /** Epoch milliseconds. A rebase keeps it, and so does an amendment that adds later work. */
  readonly authoredAt: number;
  readonly committedAt: number;
}

export interface GitCommit extends CommitTimes {
  readonly message: string;
  /** Against its first parent. Its paths start with `a/` or `b/`. */
  readonly diff: string;
}

/** The commit that last changed a line, and the file's path in it. */
export interface LineOrigin extends CommitTimes {
  readonly path: string;
}

/** Git writes an unusual path as a C string. */
export function unquotedPath(path: string): string {
  return path.startsWith('"') ? path.slice(1, -1).replace(/\\(["\\])/g, '$1') : path;
}

/** Undefined if the repository has no such commit, or there is no repository. */
export function readCommit(place: GitPlace, name: string): GitCommit | undefined {
  const found = runGit(place, ['rev-parse', '--verify', '--quiet', '--end-of-options', `${name}^{commit}`]);
  if (found.status !== 0) return undefined;
  const hash = found.stdout.trim();
  const header = gitOutput(place, ['rev-list', '-1', '--format=%P%n%at%n%ct%n%B', hash]);
  const [, parents = '', authored, committed, ...message] = header.split('\n');
  const range = parents ? [parents.split(' ')[0]!, hash] : ['--root', hash];
  return {
    hash,
    authoredAt: Number(authored) * 1000,
    committedAt: Number(committed) * 1000,
    message: message.join('\n').trim(),
    diff: gitOutput(place, ['diff-tree', '-r', '-p', '-M', '--no-commit-id', ...range]),
  };
}

/** False also if the repository does not have the first. */
export const isAncestor = (place: GitPlace, ancestor: string, hash: string): boolean =>
  runGit(place, ['merge-base', '--is-ancestor', ancestor, hash]).status === 0;

const BLAME_HEADER = /^([\da-f]{40,64}) \d+ (\d+) (\d+)$/;
const UNTRACKED = /no such path|no such ref|ambiguous argument 'HEAD'|bad revision 'HEAD'/i;

/** By line number, for the committed ones among lines `from` to `to` of `bytes`. `file` is relative to the folder. */
export function lineOrigins(
  place: GitPlace,
  file: string,
  { bytes, from, to }: { bytes: Buffer; from: number; to: number },
): Map<number, LineOrigin> {
  const options = ['--incremental', '-w', '-M', '--no-textconv', '--contents', '-', '-L', `${from},${to}`];
  const { status, stdout, stderr } = runGit(place, ['blame', ...options, '--', file], bytes);
  if (status !== 0 && !UNTRACKED.test(stderr))
    throw new RethreadError('unavailable', `git could not blame ${file}: ${stderr.trim()}`);

  const origins = new Map<number, LineOrigin>();
  // Git describes a commit only the first time that it names it.
  const commits = new Map<string, { authoredAt: number; committedAt: number }>();
  let [hash, first, count] = ['', 0, 0];
  for (const line of stdout.split('\n')) {
    const header = BLAME_HEADER.exec(line);
    if (header) [hash, first, count] = [header[1]!, Number(header[2]), Number(header[3])];
    const times = commits.get(hash) ?? { authoredAt: 0, committedAt: 0 };
    commits.set(hash, times);
    const value = line.slice(line.indexOf(' ') + 1);
    if (line.startsWith('author-time ')) times.authoredAt = Number(value) * 1000;
    if (line.startsWith('committer-time ')) times.committedAt = Number(value) * 1000;
    if (!line.startsWith('filename ') || /^0+$/.test(hash)) continue;
    const origin = { hash, ...times, path: unquotedPath(value) };
    for (let number = first; number < first + count; number++) origins.set(number, origin);
  }
  return origins;
}
