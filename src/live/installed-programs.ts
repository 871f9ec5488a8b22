import fs from 'node:fs';
import path from 'node:path';
import { canChat, type Profile, runsOnTerminal } from '../core/agents/profiles.ts';
import { LastResult } from '../core/base/last-result.ts';
import type { Env } from '../core/base/places.ts';
import { programFiles } from '../core/base/programs.ts';
import { Changes, poll } from './changes.ts';

/** Changes when a program is added to or removed from a folder in which an agent is looked for. */
function stampOf(profiles: readonly Profile[], env: Env): string {
  const files = profiles.flatMap(({ command, acp, env: own }) =>
    ['any', command, acp?.[0]].flatMap((name) => (name ? programFiles(name, { ...env, ...own }) : [])),
  );
  const folders = new Set(files.map((file) => path.dirname(file)));
  return Array.from(folders, (folder) => fs.existsSync(folder) && fs.statSync(folder).mtimeMs).join();
}

/**
 * What `describe` says of each profile that has a program to start, kept until the settings or the installed programs change: looking through PATH
 * is too slow to do for every message that an agent writes. `changes` notifies of a new program.
 */
export function watchInstalled<T>(
  configured: { readonly profiles: readonly Profile[] },
  env: Env,
  signal: AbortSignal,
  describe: (profile: Profile) => T,
): { changes: Changes; read: () => T[] } {
  const changes = new Changes();
  const described = new LastResult<T[]>();
  let stamp = stampOf(configured.profiles, env);
  poll(() => {
    const before = stamp;
    stamp = stampOf(configured.profiles, env);
    if (stamp !== before) changes.notify();
  }, signal);
  return {
    changes,
    read: () =>
      described.of([configured.profiles, stamp], () =>
        configured.profiles.filter((profile) => runsOnTerminal(profile) || canChat(profile)).map(describe),
      ),
  };
}
