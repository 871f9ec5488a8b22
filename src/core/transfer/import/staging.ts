// Prepares, beside the library, all that an import adds to it.
import fs from 'node:fs';
import { importedMessages } from '../../agents/imported.ts';
import type { Store } from '../../agents/stores.ts';
import { createPrivateFile } from '../../base/private-files.ts';
import { type History, storageOf } from '../../history/history.ts';
import { excludedFolderOf } from '../../ingest/exclusion.ts';
import type { Addition } from '../../ingest/incoming.ts';
import { sourcesOfRef } from '../../ingest/settle.ts';
import { type KeptRecord, sourceName } from '../../library/library.ts';
import { keepSource } from '../../library/originals/keep.ts';
import { Originals } from '../../library/originals/originals.ts';
import { asTitle } from '../../session/model.ts';
import { partedRef, withoutSuffix } from '../../session/refs.ts';
import { holdsLogs, type State } from '../states.ts';
import { type Arrival, type Candidate, fromMessages, fromOriginals } from './candidate.ts';
import { Fault } from './fault.ts';
import { LocalCopy } from './local-copy.ts';

export interface ImportedSession {
  /** Its ref here, which differs from the file's if another history has that one. */
  readonly ref: string;
  /** `present`: this history has it already. `excluded`: the settings exclude its folder. */
  readonly outcome: 'added' | 'updated' | 'present' | 'excluded';
  readonly note?: string;
}

/** A session here with the same id as one of the file. The copy that is shown comes first. */
interface Namesake {
  readonly ref: string;
  readonly copies: readonly LocalCopy[];
}

/** The namesake that is the same session, and the copy of it that the file's was compared with. */
interface Match extends Namesake {
  readonly copy: LocalCopy;
  readonly isBehind: boolean;
}

export class Staging {
  readonly additions: Addition[] = [];
  readonly sessions: ImportedSession[] = [];
  readonly #history: History;
  readonly #seen = new Set<string>();
  /** Refs that this import has given or extended. Two sessions of one file never become one. */
  readonly #claimed = new Set<string>();

  constructor(history: History) {
    this.#history = history;
  }

  #staged(file: string): string {
    return storageOf(this.#history).library.stagedPath(file);
  }

  #stagedOriginals(agent: string, name: string): string {
    return this.#staged(storageOf(this.#history).library.originalsFile({ agent, name }));
  }

  /** Returns the source as the library will record it. */
  #keep(store: Store, name: string, states: readonly State[]): KeptRecord {
    let size = 0;
    for (const state of states) {
      const kept = new Originals(this.#stagedOriginals(store.agent, name));
      try {
        size = keepSource(kept, size, { ...state, store }).size;
      } finally {
        kept.close();
      }
    }
    return { agent: store.agent, name, stamp: states.at(-1)?.source.stamp ?? '', sideStamp: '', size };
  }

  /** Never under a name that is in use: which copy is shown is for the refresh to decide. */
  #keepAsNew({ store, key, states }: Candidate): KeptRecord {
    const { index, library } = storageOf(this.#history);
    for (let copy = 0; ; copy++) {
      const own = copy > 0 ? { ...store, copy } : store;
      const name = sourceName(own, key);
      const file = library.originalsFile({ agent: store.agent, name });
      if (!index.sources.named(name) && !fs.existsSync(file) && !fs.existsSync(this.#staged(file)))
        return this.#keep(own, name, states);
    }
  }

  /** Keeps what the session here lacks, in the originals of its copy where that can be. Undefined if it lacks nothing. */
  #merge(candidate: Candidate, { copies, copy, isBehind }: Match): KeptRecord | undefined {
    const { store, row } = copy;
    const isMergeable =
      copy.canMerge(candidate) && !fs.existsSync(this.#stagedOriginals(store.agent, row.name));
    // Originals follow the agent's file for as long as it has one, so they cannot run ahead of it.
    if (isBehind)
      return isMergeable && row.gone
        ? this.#keep(store, row.name, copy.continuedBy(candidate))
        : this.#keepAsNew(candidate);
    if (candidate.store.format === importedMessages.name) return undefined;
    const missing = candidate.states.filter((state) => !copies.some((one) => one.holds(candidate, state)));
    if (missing.length === 0) return undefined;
    return isMergeable ? this.#keep(store, row.name, copy.withEarlier(missing)) : this.#keepAsNew(candidate);
  }

  /** The caller closes their copies. */
  #namesakes({ agent, id, ref: wanted }: Arrival['entry']['session']): Namesake[] {
    const storage = storageOf(this.#history);
    const { sources } = storage.index;
    const refs = sources.copies(agent, id).flatMap(({ ref }) => ref ?? []);
    return refs
      .sort((a, b) => Number(b === wanted) - Number(a === wanted))
      .map((ref) => ({
        ref,
        copies: sourcesOfRef(storage, ref).flatMap((row) => {
          const origin = sources.origin(row.id);
          return origin ? new LocalCopy(this.#history, row, origin) : [];
        }),
      }));
  }

  #match(candidate: Candidate, namesakes: readonly Namesake[]): Match | undefined {
    const free = namesakes.filter(({ ref }) => !this.#claimed.has(ref));
    for (const namesake of free) {
      const copy = namesake.copies.find((one) => one.holds(candidate, candidate.latest, holdsLogs));
      if (copy) return { ...namesake, copy, isBehind: false };
    }
    let behind: Match | undefined;
    for (const namesake of free) {
      const [copy] = namesake.copies;
      const standing = copy?.standing(candidate);
      if (copy && standing === 'ahead') return { ...namesake, copy, isBehind: false };
      if (copy && standing === 'behind') behind ??= { ...namesake, copy, isBehind: true };
    }
    return behind;
  }

  /** A further copy that the file has of a session, such as one in its agent's earlier format. */
  #keepOtherCopy(candidate: Candidate, copies: readonly LocalCopy[]): KeptRecord | undefined {
    if (candidate.states.every((state) => copies.some((copy) => copy.holds(candidate, state))))
      return undefined;
    const copy = copies
      .slice(1)
      .find((one) => one.canMerge(candidate) && one.standing(candidate) === 'behind');
    return copy
      ? this.#merge(candidate, { ref: '', copies, copy, isBehind: true })
      : this.#keepAsNew(candidate);
  }

  add(arrival: Arrival, scratch: string): void {
    const { entry, where } = arrival;
    const { session, originals, otherCopies = [] } = entry;
    // The export could not read this session to its end, and said so then.
    if (entry.failure !== undefined) return;
    const plainRef = `${session.agent}:${session.id}`;
    if (withoutSuffix(session.ref) !== plainRef && session.ref !== plainRef)
      throw new Fault(`${where}.session.ref`, `must be its agent and id, "${plainRef}"`);
    if (this.#seen.has(session.ref)) throw new Fault(where, `is ${session.ref} for the second time`);
    this.#seen.add(session.ref);
    const candidate = originals
      ? fromOriginals(this.#history, arrival, originals, scratch)
      : fromMessages(this.#history, arrival);
    let namesakes: Namesake[] = [];
    try {
      const others = otherCopies.map((copy) => fromOriginals(this.#history, arrival, copy, scratch));
      if (candidate.summary.messageCount === 0) throw new Fault(where, 'has no messages');
      for (const { summary, latest } of [candidate, ...others])
        if ((summary.facts.id ?? latest.source.id) !== session.id)
          throw new Fault(where, `has the originals of another session than ${session.ref}`);
      if (excludedFolderOf(storageOf(this.#history), session.ref, candidate.summary.facts))
        return void this.sessions.push({ ref: session.ref, outcome: 'excluded' });
      namesakes = this.#namesakes(session);
      this.sessions.push(this.#stage(arrival, candidate, others, namesakes));
    } finally {
      for (const { logs } of candidate.states) logs.forEach(({ bytes }) => bytes.close());
      for (const { copies } of namesakes) copies.forEach((copy) => copy.close());
    }
  }

  #stage(
    { entry: { session, marks, ownFiles = [], chatLog = [] }, spool, where }: Arrival,
    candidate: Candidate,
    others: readonly Candidate[],
    namesakes: readonly Namesake[],
  ): ImportedSession {
    const { library } = storageOf(this.#history);
    const match = this.#match(candidate, namesakes);
    const own = match ? this.#merge(candidate, match) : this.#keepAsNew(candidate);
    const kept = [own, ...others.map((other) => this.#keepOtherCopy(other, match?.copies ?? []))].filter(
      (record) => record !== undefined,
    );
    const isTaken =
      this.#claimed.has(session.ref) ||
      library.aliases.current(session.ref) !== session.ref ||
      namesakes.some(({ ref }) => ref === session.ref);
    const ref =
      match?.ref ?? (isTaken ? partedRef(`${session.agent}:${session.id}`, own?.name ?? '') : session.ref);
    if (!match || match.isBehind) this.#claimed.add(ref);

    for (const file of ownFiles) spool.extract(file, this.#staged(library.local.sessionFolder(ref)), where);
    if (chatLog.length > 0) {
      const file = this.#staged(library.chatLog(ref).file);
      createPrivateFile(file);
      fs.writeFileSync(file, chatLog.map((record) => `${JSON.stringify(record)}\n`).join(''));
    }
    const isHandoff = session.parent && !session.parent.startsWith(`${session.agent}:`);
    this.additions.push({
      ref,
      kept,
      marks: {
        ...(isHandoff && { parent: session.parent ?? undefined, relation: 'handoff' }),
        ...marks,
        title: asTitle(marks?.title ?? '') || undefined,
      },
    });
    const { leftOut } = candidate;
    const note = leftOut.length > 0 ? `Left out, as not the session's own: ${leftOut.join(', ')}` : undefined;
    return { ref, outcome: !match ? 'added' : kept.length > 0 ? 'updated' : 'present', note };
  }
}
