import { agentNameOf, profileNamed } from '../agents/profiles.ts';
import { RethreadError } from '../base/errors.ts';
import { isSamePath } from '../base/paths.ts';
import { currentFolder } from '../base/places.ts';
import type { History } from '../history/history.ts';
import { isOnDisk } from '../project/folder-register.ts';
import { worktreeOf } from '../project/worktree.ts';
import { agentOfRef } from '../session/refs.ts';
import { folderHere } from '../transfer/sync/carrying-on.ts';
import { chosenFolder } from './observe/folder.ts';
import { latestOf } from './observe/machine.ts';
import { observe } from './observe/observe.ts';
import { ownProfile } from './observe/target.ts';
import { learnVersion } from './observe/version.ts';
import type { Intent, Plan } from './plan.ts';
import { makePlan } from './planner.ts';

/** Looks at the machine and plans. Changes nothing but the record of projects. To take one of an obstacle's choices, plan its intent. */
export function planFor(history: History, asked: Intent): Plan {
  if (asked.prompt?.trim() === '') throw new RethreadError('usage', 'The prompt is empty.');
  const { cwd } = history.session(asked.ref);
  // Its folder may have been renamed, or moved to where the user is.
  if (cwd && !isOnDisk(cwd)) history.projects.surveyAll([history.cwd ?? currentFolder()]);
  const opened = asked.action === 'resume' ? latestOf(history, history.session(asked.ref).ref) : asked.ref;
  const chosen = asked.cwd ?? folderHere(history, opened, history.cwd ?? currentFolder());
  const intent = {
    ...asked,
    ref: history.session(asked.ref).ref,
    cwd: chosen === undefined ? undefined : chosenFolder(chosen),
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

/** The ref of a folder's latest session or, if it has none, of its worktree's. Headless runs are passed over. */
export function latestIn(history: History, folder: string): string {
  history.projects.followMoveTo(folder);
  const [session] = [
    ...history.list({ limit: 1, where: ({ cwd, scripted }) => !scripted && isSamePath(cwd, folder) }),
    ...history.list({ limit: 1, within: worktreeOf(folder), where: ({ scripted }) => !scripted }),
    // Where there is nothing else, a headless run must be what is meant.
    ...history.list({ limit: 1, within: worktreeOf(folder) }),
  ];
  if (!session)
    throw new RethreadError(
      'not-found',
      `${folder} has no session yet. "rethread list" shows those of other folders.`,
    );
  return session.ref;
}

/** The session that some words clearly mean: the only one that has them all, or the best match if only its title does. */
export function standingOut(history: History, query: string, cwd: string): string | undefined {
  const { sessions } = history.search(query, {
    cwd,
    exact: true,
    where: ({ relation }) => relation !== 'subagent',
  });
  const wordsOf = (text: string): string[] => text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
  const named = sessions.filter(({ title }) => wordsOf(query).every((word) => wordsOf(title).includes(word)));
  const [best] = sessions;
  return sessions.length === 1 || (named.length === 1 && named[0] === best) ? best?.ref : undefined;
}

/**
 * Whether a word names a session, rather than being one to search for. One that only looks like a ref counts, or a
 * mistyped ref would open a session that quotes it. The start of an id counts if it stands alone.
 */
export function isMeantAsRef(history: History, word: string, isAlone: boolean): boolean {
  const hasAgent = history.profiles.some((profile) => word.startsWith(`${agentNameOf(profile)}:`));
  if (hasAgent || /^(?:(?=.*\d)[\da-f]{8}[\da-f-]*|ses_\w+)$/.test(word)) return true;
  return (
    isAlone &&
    history.catalog.rows.some(({ ref }) =>
      ref.startsWith(word.includes(':') ? word : `${agentOfRef(ref)}:${word}`),
    )
  );
}
