import type { SearchIndex } from '../index/search-index.ts';
import { addPassages, conversationPassages, workPassages } from '../index/text/passages.ts';
import { SegmentBuilder } from '../index/words/segment-builder.ts';
import type { Owner } from '../index/words/segment-table.ts';
import type { Entry } from '../session/entries.ts';

/** The tool text and reasoning of some chunks, on its way into the index. */
export class WorkBatch {
  readonly words = new SegmentBuilder<Owner>('tools');
  readonly #filters: [Owner, Uint8Array][] = [];

  /** The owner may be filled in later, before the batch is written. */
  add(owner: Owner, entries: readonly Entry[], firstPosition: number): void {
    addPassages(this.words, owner, workPassages(entries, firstPosition));
    const conversation = conversationPassages(entries, firstPosition).map((passage) => passage[3]);
    this.#filters.push([owner, this.words.takeFilter(conversation)]);
  }

  /** Returns what writes it, within a transaction, and starts anew. */
  finish(): (index: SearchIndex) => void {
    const [segment, filters] = [this.words.finish(), this.#filters.splice(0)];
    return ({ segments, chunks }) => {
      segments.add(segment, (owner) => owner);
      for (const [{ chunk }, pairs] of filters) chunks.markWorkIndexed(chunk, pairs);
    };
  }
}
