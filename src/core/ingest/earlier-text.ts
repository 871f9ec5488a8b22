// The last stage of a refresh: makes searchable what only a session's earlier revisions, hidden copies or chat log say.
import { messageOf } from '../base/errors.ts';
import type { SourceRow } from '../index/source-table.ts';
import { conversationPassages } from '../index/text/passages.ts';
import {
  FIRST_EARLIER_POSITION,
  FIRST_LOGGED_POSITION,
  inUnknownTurns,
  KnownLines,
  KnownTexts,
  unknownEntries,
} from '../session/earlier.ts';
import type { Entry } from '../session/entries.ts';
import {
  continues,
  copiesInOtherFormats,
  type KeptRevision,
  withRevisions,
  withRevisionsOf,
} from './revisions.ts';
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
      const others = copiesInOtherFormats(this.#storage, row);
      withRevisionsOf(this.#storage, others, (revisions) => this.#compareOtherFormats(row, revisions));
      const unrecorded = unrecordedMessages(this.#storage, row);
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
    const known = new KnownTexts();
    if (differing.length > 0)
      for (const { entries, isStreamed } of current.reader.revisionChunks(current.snapshot))
        known.add(entries, isStreamed);
    this.#addUnknown(row, known, waiting, differing);
  }

  /** A migration may drop turns, or the session may have gone on in both formats. */
  #compareOtherFormats(row: SourceRow, revisions: readonly KeptRevision[]): void {
    if (revisions.length === 0) return;
    const { chunks } = this.#storage.index;
    const compared = chunks.compared(row.id);
    const waiting = revisions.filter(({ key }) => !compared.has(key));
    const lines = new KnownLines();
    for (const [, , , text] of chunks.conversation(row.id)) lines.add(text);
    // The index has the conversation of a copy's latest revision, so few originals need to be read.
    const differing = waiting.filter(
      (one) =>
        !one.isLatestOfCopy || chunks.conversation(one.row.id).some(([, , , text]) => lines.lacks(text)),
    );
    // What was added for this session just now must count as known.
    if (differing.length > 0) this.flush();
    this.#addUnknown(row, new KnownTexts(), waiting, differing, inUnknownTurns(lines));
  }

  /** Adds what the `differing` ones say that is not known, and notes all the `waiting` ones as compared. */
  #addUnknown(
    row: SourceRow,
    known: KnownTexts,
    waiting: readonly KeptRevision[],
    differing: readonly KeptRevision[],
    isWanted: (entry: Entry) => boolean = () => true,
  ): void {
    const { chunks } = this.#storage.index;
    let position = FIRST_EARLIER_POSITION;
    for (const chunk of differing.length > 0 ? chunks.earlier(row.id) : []) {
      known.add(chunks.earlierEntries(chunk) ?? []);
      position += chunk.count;
    }
    const added = new Set<KeptRevision>();
    for (const revision of differing) {
      for (const { entries } of revision.reader.revisionChunks(revision.snapshot)) {
        const unknown = unknownEntries(entries.filter(isWanted), known, position);
        if (unknown.length === 0) continue;
        known.add(unknown);
        added.add(revision);
        this.#addChunk(row, position, unknown);
        position += unknown.length;
      }
    }
    for (const revision of waiting)
      this.#writer.later(() => chunks.markCompared(row.id, revision.key, added.has(revision)));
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
