import { profileNamed } from '../agents/profiles.ts';
import { RethreadError } from '../base/errors.ts';
import { isSamePath } from '../base/paths.ts';
import { currentFolder } from '../base/places.ts';
import type { History } from '../history/history.ts';
import { isOnDisk } from '../project/folder-register.ts';
import { worktreeOf } from '../project/worktree.ts';
import { chosenFolder } from './observe/folder.ts';
import { observe } from './observe/observe.ts';
import { ownProfile } from './observe/target.ts';
import { learnVersion } from './observe/version.ts';
import type { Intent, Plan } from './plan.ts';
import { makePlan } from './planner.ts';

/** Looks at the machine and plans. Changes nothing but the record of projects. To take one of an obstacle's choices, plan its intent. */
export function planFor(history: History, asked: Intent): Plan {
  const { cwd } = history.session(asked.ref);
  // Its folder may have been renamed, or moved to where the user is.
  if (cwd && !isOnDisk(cwd)) history.projects.survey([history.cwd ?? currentFolder()]);
  const intent = {
    ...asked,
    ref: history.session(asked.ref).ref,
    cwd: asked.cwd === undefined ? undefined : chosenFolder(asked.cwd),
  };
  return makePlan(intent, observe(history, intent));
}

/** As `planFor`, for a process that serves others meanwhile. Carrying the plan out with this history does not block either. */
export async function planPatiently(history: History, asked: Intent): Promise<Plan> {
  const { to, ref } = asked;
  await learnVersion(
    history,
    to === undefined ? ownProfile(history, history.locate(ref)) : profileNamed(history, to),
  );
  return planFor(history, asked);
}

/** The ref of a folder's latest session or, if it has none, of its worktree's. */
export function latestIn(history: History, folder: string): string {
  history.projects.followMoveTo(folder);
  const [session] = [
    ...history.list({ limit: 1, where: ({ cwd }) => isSamePath(cwd, folder) }),
    ...history.list({ limit: 1, within: worktreeOf(folder) }),
  ];
  if (!session)
    throw new RethreadError(
      'not-found',
      `${folder} has no session yet. "rethread list" shows those of other folders.`,
    );
  return session.ref;
}
