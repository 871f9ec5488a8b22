import { StoreScan } from '../../agents/toolkit/store-scan.ts';
import { isSameVersion } from '../../base/bytes.ts';
import type { SessionRow } from '../../index/session-rows.ts';
import type { Origin, SourceEnd } from '../../index/source-table.ts';
import type { Storage } from '../../ingest/storage.ts';
import { excerptOf } from '../../session/progress/excerpt.ts';
import {
  ABANDONED_MS,
  type Holder,
  isMidTurn,
  type LogEnd,
  type SessionState,
  type Status,
  statusFrom,
} from '../../session/state.ts';
import { findHolders, marksAll } from './holders.ts';

const UNKNOWN: Status = { state: null, stateReason: null, isOpen: false };

/** Whether the agent has written to a session's own file since it was read. */
function hasChanged({ store, logs }: Origin): boolean {
  const last = logs.at(-1);
  if (!last?.version || last.isGenerated || store.device) return false;
  const now = new StoreScan(store.root).stat(last.path);
  return now !== undefined && !isSameVersion(last.version, [now.ino, now.size, now.ctimeMs]);
}

/** The states of all sessions at one moment. Processes are looked at once, and a log's end when it is asked for. */
export class States {
  readonly takenAt = Date.now();
  /** By ref. */
  readonly holders: ReadonlyMap<string, Holder>;
  /** Differs from an earlier one's if an open session has changed its state, or one was opened or closed. Empty if none is open. */
  readonly signature: string;
  readonly #storage: Storage;
  readonly #failedChats: ReadonlySet<string>;
  readonly #known = new Map<string, Status>();
  #isBehind = false;

  constructor(storage: Storage) {
    this.#storage = storage;
    this.holders = findHolders(storage, this.takenAt);
    const marks = [...storage.library.marks.all()];
    this.#failedChats = new Set(marks.flatMap(([ref, { chat }]) => (chat?.hasFailed ? ref : [])));
    const refs = [...this.holders.keys()].sort();
    this.signature = this.of(refs)
      .map((status, at) => JSON.stringify([refs[at], status]))
      .join();
  }

  /** In the order of the refs. */
  of(refs: readonly string[]): Status[] {
    const missing = refs.filter((ref) => !this.#known.has(ref));
    if (missing.length > 0)
      for (const row of this.#storage.index.sources.ends(missing)) this.#known.set(row.ref, this.#judge(row));
    return refs.map((ref) => this.#known.get(ref) ?? UNKNOWN);
  }

  /** The refs in a state, in no order. They may include sessions that are not listed. */
  refsIn(wanted: SessionState): string[] {
    const { sources } = this.#storage.index;
    const needsProcess = wanted === 'waiting' || wanted === 'running';
    const closed = needsProcess
      ? []
      : wanted === 'failed'
        ? [...sources.endingInError(), ...this.#failedChats]
        : sources.listings.refsFrom('');
    const refs = [...new Set([...this.holders.keys(), ...closed])];
    const statuses = this.of(refs);
    return refs.filter((_, at) => statuses[at]!.state === wanted);
  }

  /** For `is:waiting` and the like. */
  filter(wanted: SessionState): (row: SessionRow) => boolean {
    const refs = new Set(this.refsIn(wanted));
    return ({ ref }) => refs.has(ref);
  }

  /** Whether a refresh could change a state that was asked for. */
  get isBehind(): boolean {
    return this.#isBehind;
  }

  #endOf({ ref, end, isContinued }: SourceEnd): LogEnd | undefined {
    // An agent that moves on to a new session, as after a plan, leaves this one in the middle of a turn.
    if (isContinued && (isMidTurn(end) || end?.kind === 'interrupted')) return { kind: 'finished' };
    // An agent does not log every error that it reports in a chat.
    const isExplained = end && !isMidTurn(end) && end.kind !== 'interrupted';
    return !isExplained && this.#failedChats.has(ref) ? { kind: 'error' } : end;
  }

  #judge(row: SourceEnd): Status {
    const found = this.holders.get(row.ref);
    const holder = found?.waitingFor ? { ...found, waitingFor: excerptOf(found.waitingFor) } : found;
    const end = this.#endOf(row);
    const quietFor = this.takenAt - row.updatedAt;
    const mayBeLive = holder !== undefined || (isMidTurn(end) && quietFor < ABANDONED_MS);
    const origin = mayBeLive ? this.#storage.index.sources.origin(row.source) : undefined;
    const isBehind = origin !== undefined && hasChanged(origin);
    this.#isBehind ||= isBehind;
    // The turn may have ended well in what is not read yet.
    const isDoubtful = isBehind && isMidTurn(end) && (!holder || holder.activity === 'idle');
    return statusFrom({
      end: isDoubtful ? undefined : end,
      holder,
      quietFor,
      // A subagent runs in its parent's process, which marks only the parent.
      wouldShowHolder: origin !== undefined && !row.isSubagent && marksAll(origin.store),
    });
  }
}
