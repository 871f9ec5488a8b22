import { isSyncOn } from '../../base/sync-file.ts';
// What sync knows that a plan needs, to carry on here with another machine's session.
import { type History, type Located, storageOf } from '../../history/history.ts';
import { withoutSuffix } from '../../session/refs.ts';
import { folderForMirror } from './projects.ts';

interface MachineFacts {
  /** Another machine on which an agent had the session open when that last synced. */
  readonly runningOn?: { readonly machine: string; readonly asOf: string };
  /** The tip of its branch on the machine that it came from. */
  readonly commit?: string;
}

export function machineFacts(history: History, { session, source }: Located): MachineFacts {
  const { library } = storageOf(history);
  const isOpenThere = (refs: readonly string[]) =>
    refs.includes(session.ref) || refs.includes(withoutSuffix(session.ref));
  const open = (isSyncOn(history.places) ? library.sync.allSeries() : []).find(
    ({ device, isClosed, running }) =>
      !isClosed &&
      isOpenThere(running) &&
      device !== library.device.id &&
      !library.journal.fields('device', device).retired,
  );
  return {
    runningOn: open && {
      machine: library.nameOfDevice(open.device),
      asOf: new Date(open.time).toISOString(),
    },
    commit: library.sync.streams.named(source.name)?.description?.workplace?.commit,
  };
}

/** The same project's folder here, for another machine's session that is not known by it yet. A folder that the user chose stands. */
export function folderHere(history: History, ref: string, current: string): string | undefined {
  const { session, source } = history.locate(ref);
  if (!session.machine || !session.cwd || history.marks.get(session.ref).cwd) return undefined;
  return folderForMirror(storageOf(history), history.env, source.name, session.cwd, current);
}
