import type { Presence } from '../presence.ts';
import { stillRunning } from '../toolkit/processes.ts';

// A resumed session may have no such file, and the file outlives a killed process.
export const presence: Presence = {
  holders(store, likely) {
    const marks = likely().flatMap((id) =>
      store.list(`session-state/${id}`).files.flatMap((name) => {
        const pid = Number(/^inuse\.(\d+)\.lock$/.exec(name)?.[1]);
        return pid ? { id, pid, seenAt: store.stat(`session-state/${id}/${name}`)?.mtimeMs ?? 0 } : [];
      }),
    );
    return new Map(stillRunning(marks).map(({ id, pid }) => [id, { pid }]));
  },
};
