import { type History, storageOf } from './history.ts';
import type { Transcript } from './transcript.ts';

const KEPT = 3;
/** A skeleton and its decoded chunks are large, and an idle server should be small. */
const KEPT_MS = 60_000;

interface Opened {
  readonly transcript: Transcript;
  readonly stamp: string;
}

/** Changes when a session's content does. Empty for a session that the history does not have. */
export function contentStamp(history: History, ref: string): string {
  if (!history.catalog.find(ref)) return '';
  const { id, stamp, gone, pending } = history.locate(ref).source;
  return `${id} ${stamp} ${gone} ${pending > 0} ${storageOf(history).index.chunks.earlier(id).length} ${history.chatLog(ref).size}`;
}

/** The transcripts being read, so that each page does not fold the skeleton again. */
export class OpenTranscripts {
  readonly #history: History;
  readonly #opened = new Map<string, Opened>();
  readonly #expiry = setTimeout(() => this.#opened.clear(), KEPT_MS).unref();

  constructor(history: History) {
    this.#history = history;
  }

  stampOf(ref: string): string {
    return contentStamp(this.#history, ref);
  }

  get({ ref, allBranches = false }: { ref: string; allBranches?: boolean }): Opened {
    const [key, stamp] = [`${allBranches} ${ref}`, this.stampOf(this.#history.catalog.resolve(ref).ref)];
    const known = this.#opened.get(key);
    const opened =
      known?.stamp === stamp ? known : { stamp, transcript: this.#history.transcript(ref, { allBranches }) };
    this.#opened.delete(key);
    this.#opened.set(key, opened);
    for (const oldest of [...this.#opened.keys()].slice(0, -KEPT)) this.#opened.delete(oldest);
    this.#expiry.refresh();
    return opened;
  }
}
