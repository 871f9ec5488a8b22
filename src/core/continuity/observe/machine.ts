// What this machine lacks of the one that a session came from.
import type { History, Located } from '../../history/history.ts';
import { askGit } from '../../project/git.ts';
import { hasBranch, isRepository, projectRootOf } from '../../project/project.ts';
import { machineFacts } from '../../transfer/sync/carrying-on.ts';
import type { Folder, OtherMachine } from '../situation.ts';

export function observeMachine(history: History, located: Located, folder: Folder): OtherMachine | undefined {
  const { machine, branch } = located.session;
  const { runningOn, commit } = machineFacts(history, located);
  if (machine === null) return runningOn && { runningOn };
  const root = folder.exists && projectRootOf(folder.path);
  if (!root || !isRepository(root) || !branch || branch === 'HEAD') return { runningOn };
  const git = (...args: string[]) => askGit(folder.path, history.env, ...args) !== undefined;
  const isKnown = commit !== undefined && git('cat-file', '-e', `${commit}^{commit}`);
  const lacksBranch = !hasBranch(root, branch);
  // Without git nothing can be said of commits.
  const lacksCommits = commit !== undefined && !isKnown && git('--version');
  const isBehind =
    isKnown && !lacksBranch && !git('merge-base', '--is-ancestor', commit, `refs/heads/${branch}`);
  return {
    runningOn,
    lacksBranch,
    commits: lacksCommits ? 'missing' : isBehind ? 'not-on-branch' : undefined,
    commit,
  };
}

/** The copy that has carried a session on since it came back from another machine, unless the session itself has gone on. */
export function latestOf(history: History, ref: string): string {
  const line = new Set([ref]);
  for (const one of line) {
    const { supersededBy = '', supersededAt } = history.marks.get(one);
    const successor =
      supersededAt &&
      supersededAt === history.catalog.find(one)?.updatedAt &&
      history.catalog.find(supersededBy);
    if (successor) line.add(successor.ref);
  }
  return [...line].at(-1) ?? ref;
}
