// Gathers what a handoff says from the session, the index and the folder.
import path from 'node:path';
import { profileLabel } from '../../agents/profiles.ts';
import { StoreScan } from '../../agents/toolkit/store-scan.ts';
import { LastResult } from '../../base/last-result.ts';
import type { History, Located } from '../../history/history.ts';
import { filesOfCommits, type GitState, gitStateOf } from '../../project/git-state.ts';
import type { NewWorktree } from '../../project/new-worktree.ts';
import { worktreeOf } from '../../project/worktree.ts';
import type { MessageRange } from '../../session/model.ts';
import { commitsIn } from '../../session/progress/results.ts';
import { countMasks } from '../../session/secrets/tally.ts';
import type { Excerpt } from '../excerpt.ts';
import { WRITE_DELAY_MS } from '../observe/folder.ts';
import { ownProfile } from '../observe/target.ts';
import type { StateItem } from '../plan.ts';
import { asDocument, DEFAULT_BUDGET, type Digest, digestOf } from './digest.ts';
import { type Material, readMaterial } from './material.ts';
import { stateOf } from './state.ts';

export interface Handoff {
  readonly digest: Digest;
  readonly state: readonly StateItem[];
  /** How many values are masked in it. Those that the state only repeats count once. */
  readonly masked: number;
  /** The messages of which nothing is carried. */
  readonly dropped: readonly MessageRange[];
}

interface Request {
  /** The folder that the files are in now. */
  readonly folder: string;
  readonly worktree?: NewWorktree;
  readonly budget?: number;
}

const COMMITS_ASKED_FOR = 100;

/** Each plan wants it, and carrying one out does again. */
const lastMaterial = new LastResult<Material>();

/** What git shows of the session's work, whatever tool did it: its commits, and uncommitted files from its time. */
function filesChangedInGit(
  { env }: History,
  { session }: Located,
  material: Material,
  folder: string,
  git: GitState,
  until: number,
) {
  const root = new StoreScan(worktreeOf(folder));
  const isOfSession = (file: string) => {
    // Deleting a file changes its folder.
    const time = (root.stat(file) ?? root.stat(path.posix.dirname(file)))?.mtimeMs ?? until;
    return time >= Date.parse(session.createdAt) && time <= until + WRITE_DELAY_MS;
  };
  const hashes = commitsIn(material.recent).flatMap(({ hash }) => hash ?? []);
  return [
    ...git.changes.map((change) => change.path).filter(isOfSession),
    ...filesOfCommits(folder, env, hashes.slice(-COMMITS_ASKED_FOR)),
  ].map((file) => path.relative(folder, root.resolve(file)));
}

export function handoffOf(history: History, located: Located, excerpt: Excerpt, request: Request): Handoff {
  const { folder, worktree, budget = DEFAULT_BUDGET } = request;
  const { session, summary, source } = located;
  const material = lastMaterial.of([...excerpt.identity, budget], () =>
    readMaterial(excerpt.messages, budget),
  );
  const git = gitStateOf(folder, history.env);
  const editedLater = excerpt.editedLater();
  const indexed = material.recentFrom > 0 && !editedLater ? history.usedFiles(source.id) : [];
  const state = stateOf(material, {
    recordedFolder: summary.facts.cwd,
    folder: worktree?.cwd ?? folder,
    recordedBranch: session.branch ?? undefined,
    git: git && worktree ? { ...git, branch: worktree.branch } : git,
    otherFiles: [
      ...(git ? filesChangedInGit(history, located, material, folder, git, excerpt.lastActivity) : []),
      ...indexed.flatMap((use) => (use.action === 'edit' ? use.path : [])),
    ],
    editedLater,
    isTaskListAhead: editedLater && excerpt.isChangedLater,
  });
  const label = profileLabel(ownProfile(history, located));
  const digest = digestOf(material, { ref: session.ref, label, state }, budget);
  const idAt = (at: number) => excerpt.messages.items[at]?.id ?? '';
  return {
    digest,
    state,
    masked: Math.max(countMasks(asDocument({ ...digest, state: undefined })), countMasks(digest.state ?? '')),
    dropped: digest.dropped.map(([first, last]) => ({ first: idAt(first), last: idAt(last) })),
  };
}
