// What a tab's next message will do, worked out from the tab and the marks of its session.
import fs from 'node:fs';
import type { History } from '../../core/history/history.ts';
import type { MessageRange } from '../../core/session/model.ts';
import { agentOfRef } from '../../core/session/refs.ts';
import type { PlacedTab } from '../workspace/workspaces.ts';
import type { SessionKind, Prefix, TabState } from './model.ts';

export interface Setup extends Pick<TabState, 'fork'> {
  readonly cwd: string;
  readonly profile: string;
  readonly kind: SessionKind;
  readonly chosen: Readonly<Record<string, string>>;
  /** The session that it continues. Absent if it starts one. */
  readonly ref?: string;
  /** The tab's session, if that is to be left for a new one. */
  readonly leaves?: string;
  readonly local: readonly Prefix[];
  /** What the session's handoff left out. */
  readonly dropped: readonly MessageRange[];
}

/** The profile that has a session, if the history or a chat knows. */
function ownerOf(history: History, ref: string): string | undefined {
  const row = history.catalog.find(ref);
  return history.marks.get(ref).chat?.profile ?? (row && history.catalog.session(row).profile);
}

export function setupOf(history: History, { worktree, tab }: PlacedTab): Setup {
  const state: TabState = tab.state ?? {};
  const origin = tab.ref ?? state.fork?.ref;
  const owner = origin && ownerOf(history, origin);
  const profile = tab.profile ?? owner ?? agentOfRef(origin ?? '');
  const isOwn = profile === (owner ?? profile);
  const marks = origin ? history.marks.get(origin).chat : undefined;
  const isContinued = isOwn && !state.startsOver;
  // A fork may have been planned for another folder, such as a new worktree.
  const known = !tab.ref && state.cwd ? undefined : origin && history.catalog.find(origin)?.cwd;
  const cwd = known ?? state.cwd ?? worktree;
  const isForked = (state.forkProfile ?? profile) === profile;
  return {
    // A new session need not be in a folder that is gone.
    cwd: (tab.ref && isContinued) || fs.existsSync(cwd) ? cwd : worktree,
    profile,
    kind: (tab.ref && isContinued ? undefined : state.kind) ?? marks?.kind ?? 'agent',
    chosen: state.chosen ?? (isOwn ? marks?.chosen : undefined) ?? {},
    ref: isContinued ? tab.ref : undefined,
    leaves: isContinued ? undefined : tab.ref,
    fork: isForked ? state.fork : undefined,
    local: [...(state.local ?? []), ...(state.fork && !isForked ? [state.fork] : [])],
    dropped: marks?.dropped ?? [],
  };
}
