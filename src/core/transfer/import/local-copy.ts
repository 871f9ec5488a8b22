import { formatOf } from '../../agents/agents.ts';
import { importedMessages } from '../../agents/imported.ts';
// How a session of the file compares with a copy of it that is here already.
import type { Store } from '../../agents/stores.ts';
import { isMissing } from '../../base/errors.ts';
import { sha256 } from '../../base/sha256.ts';
import { type History, storageOf } from '../../history/history.ts';
import type { Origin, SourceRow } from '../../index/source-table.ts';
import { conversationPassages, toolPassages } from '../../index/text/passages.ts';
import { isOneHistory, rankOf } from '../../ingest/settle.ts';
import { SourceReader } from '../../ingest/source-reader.ts';
import type { Snapshot } from '../../library/originals/originals.ts';
import { firstCheckpoint, readChunks } from '../../reading/chunks.ts';
import type { Entry } from '../../session/entries.ts';
import type { Message } from '../../session/model.ts';
import { maskMessage } from '../../session/secrets/mask.ts';
import { holds, holdsLogs, isIntact, keptState, restores, type State } from '../states.ts';
import { type Candidate, countEntries } from './candidate.ts';

/** `ahead`: the copy here has all that the file's has. `behind`: the reverse. `parted`: each has something of its own. */
export type Standing = 'ahead' | 'behind' | 'parted';

/** A digest of each tool call, result and thought, numbered where it recurs. The text itself may not fit in memory. */
function workOf(store: Store, { source, logs }: Pick<State, 'source' | 'logs'>): Set<string> {
  const { reader } = formatOf(store);
  const counts = new Map<string, number>();
  const work = new Set<string>();
  for (const { entries } of readChunks(reader, logs, firstCheckpoint(reader, source)))
    for (const [, , , text] of toolPassages(entries, 0)) {
      const digest = sha256(text);
      counts.set(digest, (counts.get(digest) ?? 0) + 1);
      work.add(`${digest} ${counts.get(digest)}`);
    }
  return work;
}

const includesAll = (outer: Set<string>, inner: Set<string>) => [...inner].every((one) => outer.has(one));

function textsOf({ id, role, parts }: Pick<Message, 'id' | 'role' | 'parts'>): string[] {
  const entries: Entry[] = [{ kind: 'message', id, role, parts }];
  return [...conversationPassages(entries, 0), ...toolPassages(entries, 0)].map(([, , , text]) => text);
}

const byTime = (a: State, b: State) => (a.keptAt ?? 0) - (b.keptAt ?? 0);

/** One source of this library. The caller closes it. */
export class LocalCopy {
  readonly row: SourceRow;
  readonly store: Store;
  /** Its revisions that can be read whole, oldest first. */
  readonly states: State[] = [];
  readonly #damaged: Snapshot[] = [];
  readonly #latest?: State;
  readonly #history: History;
  readonly #origin: Origin;
  readonly #reader: SourceReader;

  constructor(history: History, row: SourceRow, origin: Origin) {
    this.#history = history;
    this.#origin = origin;
    this.row = row;
    this.store = origin.store;
    this.#reader = new SourceReader(storageOf(history).library, row, origin);
    const { originals } = this.#reader;
    for (const snapshot of originals.revisions) {
      this.#latest = isIntact(originals, snapshot) ? keptState(originals, snapshot) : undefined;
      if (this.#latest) this.states.push(this.#latest);
      else this.#damaged.push(snapshot);
    }
  }

  /** Whether a state of the file is among its revisions. */
  holds({ store }: Candidate, state: State, test = holds): boolean {
    return store.format === this.store.format && this.states.some((own) => test(own, state));
  }

  /** Undefined if neither the originals nor the agent has the copy's bytes any more. */
  #work(): Set<string> | undefined {
    if (this.#latest) return workOf(this.store, this.#latest);
    try {
      const { source } = this.#origin;
      return this.row.gone ? undefined : workOf(this.store, { source, logs: this.#reader.live().logs });
    } catch (error) {
      if (isMissing(error)) return undefined;
      throw error;
    }
  }

  /** Exported messages are masked, so they are compared with a masked message too. */
  #hasMessage(message: Candidate['lastMessage']): boolean {
    if (!message || !this.row.ref) return false;
    const transcript = this.#history.transcript(this.row.ref, { allBranches: true });
    const own = transcript.messageAt(transcript.indexOf(message.id));
    if (!own) return false;
    const texts = [...textsOf(own), ...textsOf(maskMessage(own))];
    return textsOf(message).every((text) => texts.some((other) => other.startsWith(text)));
  }

  #standingAcrossFormats({ store, summary, lastMessage }: Candidate): Standing {
    const own = storageOf(this.#history).index.sources.summary(this.row.id);
    const ownRank = rankOf(store.agent, this.store.format, own?.facts.promptsOnly);
    const rank = rankOf(store.agent, store.format, summary.facts.promptsOnly);
    const messagesRank = rankOf(store.agent, importedMessages.name);
    if (store.format === importedMessages.name && ownRank <= rank)
      return this.#hasMessage(lastMessage) ? 'ahead' : 'parted';
    if (ownRank < rank) return 'ahead';
    return ownRank === messagesRank && summary.messageCount < (own?.messageCount ?? 0) ? 'parted' : 'behind';
  }

  standing(candidate: Candidate): Standing {
    if (candidate.store.format !== this.store.format) return this.#standingAcrossFormats(candidate);
    const { chunks } = storageOf(this.#history).index;
    const { said, states, latest, entryCount } = candidate;
    const ownLatest = this.#latest;
    // The file's session went on from this very state, even if its agent rewrote it afterwards.
    const isContinued = this.row.gone && ownLatest && states.some((state) => holdsLogs(state, ownLatest));
    if (isContinued) return 'behind';
    const ownSaid = chunks.conversation(this.row.id);
    if (!isOneHistory(ownSaid, said)) return 'parted';
    const ownWork = this.#work();
    if (!ownWork) return said.length >= ownSaid.length ? 'behind' : 'parted';
    const work = workOf(candidate.store, latest);
    const hasAll = ownSaid.length >= said.length && includesAll(ownWork, work);
    const isContained = said.length >= ownSaid.length && includesAll(work, ownWork);
    if (isContained && this.row.gone && entryCount > countEntries(chunks.skeletons(this.row.id)))
      return 'behind';
    if (hasAll) return 'ahead';
    // With as much said, the agent's own copy is the one shown, and it would hide the file's further tool text.
    return isContained && (this.row.gone || said.length > ownSaid.length) ? 'behind' : 'parted';
  }

  /** Whether its originals can be written again with the file's, losing nothing. */
  canMerge({ store, key, states }: Candidate): boolean {
    return (
      !this.store.device &&
      store.format === this.store.format &&
      key === this.#origin.source.key &&
      this.#damaged.every((snapshot) => states.some((state) => restores(state, snapshot)))
    );
  }

  /** Its revisions with some of the file's, which go before the one that is current here. */
  withEarlier(missing: readonly State[]): State[] {
    const earlier = this.states.filter((state) => state !== this.#latest);
    return [...[...earlier, ...missing].sort(byTime), ...(this.#latest ? [this.#latest] : [])];
  }

  /** Its revisions with the file's, whose last becomes current. */
  continuedBy({ store, states }: Candidate): State[] {
    // Exported messages are written anew each time, so the shorter list is no start of the longer.
    const own = store.format === importedMessages.name ? [] : this.states;
    const staying = own.filter((one) => !states.some((state) => holds(state, one)));
    const earlier = states.slice(0, -1).filter((state) => !staying.some((one) => holds(one, state)));
    return [...[...staying, ...earlier].sort(byTime), ...states.slice(-1)];
  }

  close(): void {
    this.#reader.close();
  }
}
