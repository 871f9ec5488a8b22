// How a command that runs in a tab knows which.
import type { Env } from '../../core/base/places.ts';

/** The library is named because a profile may move the home folder. */
export const tabVariables = (library: string, id: string): Env => ({
  RETHREAD_TAB: id,
  RETHREAD_TAB_LIBRARY: library,
});

export function enclosingTab(env: Env): { id: string; library: string } | undefined {
  const { RETHREAD_TAB: id, RETHREAD_TAB_LIBRARY: library } = env;
  return id && library ? { id, library } : undefined;
}
