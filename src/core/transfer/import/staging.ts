// Prepares, beside the library, all that an import adds to it.
import fs from 'node:fs';
import type { Store } from '../../agents/stores.ts';
import { createPrivateFile } from '../../base/private-files.ts';
import type { History } from '../../history/history.ts';
import type { SourceRow } from '../../index/source-table.ts';
import { isOneHistory, rankOf } from '../../ingest/settle.ts';
import { ChatLog } from '../../library/chat-log.ts';
import { sourceName } from '../../library/library.ts';
import { type Keepable, keepSource } from '../../library/originals/keep.ts';
import { Originals } from '../../library/originals/originals.ts';
import { logName } from '../../reading/open-logs.ts';
import { asTitle } from '../../session/model.ts';
import { type Arrival, type Candidate, countEntries, fromMessages, fromOriginals } from './candidate.ts';
import { type Addition, stagedPath } from './commit.ts';
import { Fault } from './fault.ts';

export interface ImportedSession {
  /** Its ref here, which differs from the file's if another history has that one. */
  readonly ref: string;
  /** `present`: this history has it already. `excluded`: the settings exclude its folder. */
  readonly outcome: 'added' | 'updated' | 'present' | 'excluded';
  readonly note?: string;
}

interface LocalCopy {
  readonly row: SourceRow;
  readonly store: Store;
  /** It holds all that the file's does, or is of a better kind. */
  readonly covers: boolean;
}

export class Staging {
  readonly additions: Addition[] = [];
  readonly sessions: ImportedSession[] = [];
  readonly #history: History;
  readonly #seen = new Set<string>();

  constructor(history: History) {
    this.#history = history;
  }

  #staged(file: string): string {
    return stagedPath(this.#history.storage.library, file);
  }

  /** The sources here that hold the same session. */
  #copiesOf(id: string, { store, said, entryCount, summary }: Candidate): LocalCopy[] {
    const { sources, chunks } = this.#history.storage.index;
    const rank = rankOf(store.agent, store.format, summary.facts.promptsOnly);
    return sources.copies(store.agent, id).flatMap((row) => {
      const here = sources.origin(row.id)?.store;
      if (!here) return [];
      if (here.format !== store.format)
        return {
          row,
          store: here,
          covers: rankOf(here.agent, here.format, sources.summary(row.id)?.facts.promptsOnly) < rank,
        };
      const own = chunks.conversation(row.id);
      const covers = own.length >= said.length && countEntries(chunks.outlines(row.id)) >= entryCount;
      return isOneHistory(own, said) ? { row, store: here, covers } : [];
    });
  }

  /** Returns the source as the library will record it. */
  #keep(store: Store, name: string, states: readonly Omit<Keepable, 'store'>[]): Addition['kept'] {
    const file = this.#staged(this.#history.storage.library.originalsFile({ agent: store.agent, name }));
    let size = 0;
    for (const state of states) {
      const kept = new Originals(file);
      try {
        size = keepSource(kept, size, { ...state, store });
      } finally {
        kept.close();
      }
    }
    return { agent: store.agent, name, stamp: states.at(-1)?.source.stamp ?? '', sideStamp: '', size };
  }

  /** Never under a name that is in use: which copy is shown is for the refresh to decide. */
  #keepAsNew({ store, key, states }: Candidate): Addition['kept'] {
    const { index, library } = this.#history.storage;
    for (let copy = 0; ; copy++) {
      const own = copy > 0 ? { ...store, copy } : store;
      const name = sourceName(own, key);
      const file = library.originalsFile({ agent: store.agent, name });
      if (!index.sources.named(name) && !fs.existsSync(file) && !fs.existsSync(this.#staged(file)))
        return this.#keep(own, name, states);
    }
  }

  /** A backup may have earlier revisions of a session that is here. They go before the state that is kept now. */
  #keepEarlierRevisions(
    { row, store }: LocalCopy,
    { states, key, store: { format } }: Candidate,
  ): Addition['kept'] {
    const originals = this.#history.storage.library.openOriginals(row);
    try {
      const { latest, revisions } = originals;
      if (store.format !== format || latest?.source.key !== key) return undefined;
      if (revisions.length > 1 || states.length < 2) return undefined;
      const files = Array.from(latest.files, ([name, file]) => ({
        info: latest.logs.find((log) => logName(log) === name) ?? { path: file.path },
        bytes: originals.bytes(file),
      }));
      const logs = latest.logs.flatMap((log) => files.filter(({ info }) => info === log));
      const sideFiles = files.filter((file) => !logs.includes(file));
      return this.#keep(store, row.name, [...states, { ...latest, logs, sideFiles }]);
    } finally {
      originals.close();
    }
  }

  add(arrival: Arrival, scratch: string): void {
    const { session, originals } = arrival.entry;
    const plainRef = `${session.agent}:${session.id}`;
    if (session.ref.replace(/~[\da-f]{6}$/, '') !== plainRef && session.ref !== plainRef)
      throw new Fault(`${arrival.where}.session.ref`, `must be its agent and id, "${plainRef}"`);
    if (this.#seen.size === this.#seen.add(session.ref).size)
      throw new Fault(arrival.where, `is ${session.ref} for the second time`);
    const candidate = originals
      ? fromOriginals(this.#history, arrival, originals, scratch)
      : fromMessages(this.#history, arrival);
    try {
      const { facts, messageCount } = candidate.summary;
      if (messageCount === 0) throw new Fault(arrival.where, 'has no messages');
      if ((facts.id ?? candidate.states.at(-1)?.source.id) !== session.id)
        throw new Fault(arrival.where, `has the originals of another session than ${session.ref}`);
      const isExcluded = this.#history.storage.isExcluded(facts.cwd);
      this.sessions.push(
        isExcluded ? { ref: session.ref, outcome: 'excluded' } : this.#stage(arrival, candidate),
      );
    } finally {
      for (const { logs } of candidate.states) logs.forEach(({ bytes }) => bytes.close());
    }
  }

  #stage(
    { entry: { session, marks, ownFiles = [], chatLog = [] }, spool, where }: Arrival,
    candidate: Candidate,
  ): ImportedSession {
    const { index, library } = this.#history.storage;
    const plainRef = `${session.agent}:${session.id}`;
    const refOf = ({ row }: LocalCopy) => row.ref ?? library.ownRef(row.name) ?? plainRef;
    const copies = this.#copiesOf(session.id, candidate).sort(
      (a, b) =>
        Number(refOf(b) === session.ref) - Number(refOf(a) === session.ref) ||
        Number(!a.row.ref) - Number(!b.row.ref),
    );
    const covering = copies.find(({ covers }) => covers);
    const kept = covering ? this.#keepEarlierRevisions(covering, candidate) : this.#keepAsNew(candidate);
    const twin = covering ?? copies[0];
    const isTaken = index.sources.shown(session.ref) !== undefined;
    const ref = twin ? refOf(twin) : isTaken ? `${plainRef}~${kept?.name.slice(0, 6)}` : session.ref;

    for (const file of ownFiles) spool.extract(file, this.#staged(library.sessionFolder(ref)), where);
    if (chatLog.length > 0) {
      const file = this.#staged(new ChatLog(library, ref).file);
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
    const isLonger =
      covering &&
      candidate.summary.messageCount > (index.sources.summary(covering.row.id)?.messageCount ?? 0);
    const note = isLonger
      ? "The file has more messages, but the agent's own copy is the one shown. Export with --full to carry them over."
      : candidate.leftOut.length > 0
        ? `Left out, as not the session's own: ${candidate.leftOut.join(', ')}`
        : undefined;
    return { ref, outcome: covering ? 'present' : twin ? 'updated' : 'added', note };
  }
}
