// Claude Code takes no lock, but each process keeps a note of its session, which follows /clear, /branch and /resume.
import { number, string } from '../../base/json.ts';
import type { Holder } from '../../session/state.ts';
import type { Presence } from '../presence.ts';
import { stillRunning } from '../toolkit/processes.ts';
import type { StoreScan } from '../toolkit/store-scan.ts';

const FOLDER = 'sessions';
const ACTIVITIES = new Map<unknown, 'running' | 'waiting' | 'idle'>([
  ['busy', 'running'],
  ['waiting', 'waiting'],
  ['idle', 'idle'],
]);

/** The notes of those of these processes that still run. A note outlives a process that is killed. */
export function liveNotes(store: StoreScan, pids: readonly number[]) {
  const notes = pids.flatMap((pid) => {
    const file = `${FOLDER}/${pid}.json`;
    const note = store.json(file);
    const id = string(note.sessionId);
    if (id === undefined || number(note.pid) !== pid) return [];
    return {
      id,
      pid,
      activity: ACTIVITIES.get(note.status),
      waitingFor: string(note.waitingFor),
      startTicks: /^\d+$/.exec(string(note.procStart) ?? '')?.[0],
      seenAt: store.stat(file)?.mtimeMs ?? 0,
    };
  });
  return stillRunning(notes);
}

export const presence: Presence = {
  folder: FOLDER,
  holders(store) {
    const pids = store.list(FOLDER).files.flatMap((name) => (/^\d+\.json$/.test(name) ? parseInt(name) : []));
    const holders = new Map<string, Holder>();
    for (const { id, pid, activity, waitingFor } of liveNotes(store, pids)) {
      // Two processes can have one session. The one that needs the user counts, then the one at work.
      const other = holders.get(id)?.activity;
      if (other !== 'waiting' && (other !== 'running' || activity === 'waiting'))
        holders.set(id, { pid, activity, waitingFor });
    }
    return holders;
  },
};
