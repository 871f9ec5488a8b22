// The last stage of a refresh: makes searchable what only a session's earlier revisions, or its chat log, say.
import { messageOf } from '../base/errors.ts';
import type { SourceRow } from '../index/source-table.ts';
import { conversationPassages } from '../index/text/passages.ts';
import {
  FIRST_EARLIER_POSITION,
  FIRST_LOGGED_POSITION,
  KnownTexts,
  unknownEntries,
} from '../session/earlier.ts';
import type { Entry } from '../session/entries.ts';
import { continues, type KeptRevision, withRevisions } from './revisions.ts';
import { IndexWriter, type Stage, type StageRunner } from './stage.ts';
import type { Storage } from './storage.ts';
import type { Problem } from './stores.ts';
import { unrecordedMessages } from './unrecorded.ts';

class RevisionRunner implements StageRunner<SourceRow> {
  readonly #storage: Storage;
  readonly #writer: IndexWriter;

  constructor(storage: Storage) {
    this.#storage = storage;
    this.#writer = new IndexWriter(storage);
  }

  run(row: SourceRow): Problem | undefined {
    const { index, library } = this.#storage;
    try {
      if (!row.ref) return undefined;
      withRevisions(this.#storage, row, (revisions) => this.#compare(row, revisions));
      const unrecorded = unrecordedMessages(index, library, row);
      if (unrecorded.length > 0)
        this.#addChunk(row, FIRST_LOGGED_POSITION + index.chunks.logged(row.id).length, unrecorded);
      return undefined;
    } catch (error) {
      this.#writer.rethrowOwn(error);
      return {
        where: library.originalsFile(row),
        message: `Earlier revisions not indexed: ${messageOf(error)}`,
      };
    } finally {
      this.#writer.later(() => index.sources.clearRevised(row.id));
    }
  }

  #compare(row: SourceRow, revisions: readonly KeptRevision[]): void {
    const { chunks } = this.#storage.index;
    const compared = chunks.compared(row.id);
    const last = revisions.at(-1);
    if (last?.row !== row || revisions.length === 1) return;
    // The index shows the last revision that has a conversation.
    const readable = last.reader.lastReadable();
    const current =
      revisions.find((one) => one.row === row && one.snapshot.revision === readable?.revision) ?? last;
    const waiting = revisions.filter((one) => one !== current && !compared.has(one.key));
    const differing = waiting.filter((revision) => !continues(current, revision));
    const added = differing.length > 0 ? this.#addUnknown(row, current, differing) : new Set();
    for (const revision of waiting)
      this.#writer.later(() => chunks.markCompared(row.id, revision.key, added.has(revision)));
  }

  /** Returns the revisions that had text of their own. */
  #addUnknown(row: SourceRow, current: KeptRevision, earlier: readonly KeptRevision[]): Set<KeptRevision> {
    const { chunks } = this.#storage.index;
    const known = new KnownTexts();
    for (const { entries, isStreamed } of current.reader.revisionChunks(current.snapshot))
      known.add(entries, isStreamed);
    let position = FIRST_EARLIER_POSITION;
    for (const chunk of chunks.earlier(row.id)) {
      known.add(chunks.earlierEntries(chunk) ?? []);
      position += chunk.count;
    }
    const added = new Set<KeptRevision>();
    for (const revision of earlier) {
      for (const { entries } of revision.reader.revisionChunks(revision.snapshot)) {
        const unknown = unknownEntries(entries, known, position);
        if (unknown.length === 0) continue;
        known.add(unknown);
        added.add(revision);
        this.#addChunk(row, position, unknown);
        position += unknown.length;
      }
    }
    return added;
  }

  #addChunk(row: SourceRow, position: number, entries: readonly Entry[]): void {
    const { chunks } = this.#storage.index;
    const owner = { chunk: 0, source: row.id };
    const passages = conversationPassages(entries, position);
    this.#writer.projections.add(owner, entries, position);
    this.#writer.later(() => (owner.chunk = chunks.addEarlier(row.id, position, entries, passages)));
    if (this.#writer.isDue) this.flush();
  }

  flush(): void {
    this.#writer.commit();
  }
}

export const revisionStage: Stage<SourceRow> = {
  name: 'revisions',
  start: (storage) => new RevisionRunner(storage),
};
