// Searches for a search field, on a thread of its own, so that a slow query holds up neither keys nor other requests.
import path from 'node:path';
import type { Worker } from 'node:worker_threads';
import { BUNDLE_FOLDER } from '../base/build.ts';
import type { Env } from '../base/places.ts';
import type { StorageConfig } from '../ingest/storage.ts';
import { Term } from '../search/query/term.ts';
import { type History, storageOf } from './history.ts';
import { EMPTY_LISTING, type Listing, listingOf, type ListingRequest } from './listing.ts';

/** Without a request, the thread opens the index and warms up. */
export interface SearchTask {
  readonly env: Env;
  readonly config: StorageConfig;
  readonly request?: ListingRequest;
  /** So that the thread's states are no older than those that made the caller ask. */
  readonly statesVersion: number;
  /** In shared memory. Once its one number is set, the answer is no longer wanted. */
  readonly cancelled: Int32Array;
}

/** Undefined if the search failed or was cancelled, or the query is not valid. */
export type SearchReply =
  | (Omit<Listing, 'terms'> & { readonly terms: readonly Pick<Term, 'text' | 'options'>[] })
  | undefined;

/** A search field asks anew at each key, and the thread must outlast the gap. */
const LINGER_MS = 5000;

interface Running {
  readonly worker: Worker;
  /** Aborted by the first query. */
  readonly warmUp: AbortController;
  /** One for each task that is not answered yet. The thread answers in order. */
  readonly waiting: ((reply: SearchReply) => void)[];
}

export class SearchThread {
  readonly #history: History;
  #running?: Running;
  #holders = 0;
  #linger?: NodeJS.Timeout;

  constructor(history: History) {
    this.#history = history;
  }

  /** Has the thread run until a little after every such signal is aborted. Its caches take tens of megabytes. */
  hold(signal: AbortSignal): void {
    if (signal.aborted) return;
    clearTimeout(this.#linger);
    this.#holders++;
    const release = () => {
      if (--this.#holders === 0) this.#linger = setTimeout(() => this.close(), LINGER_MS).unref();
    };
    signal.addEventListener('abort', release, { once: true });
    if (!this.#running) this.#start();
  }

  #start(): void {
    const { Worker } = process.getBuiltinModule('node:worker_threads');
    const running: Running = {
      worker: new Worker(path.join(BUNDLE_FOLDER, 'search-worker.cjs')),
      warmUp: new AbortController(),
      waiting: [],
    };
    const end = () => {
      if (this.#running === running) this.#running = undefined;
      for (const answer of running.waiting.splice(0)) answer(undefined);
    };
    running.worker.on('message', (reply: SearchReply) => running.waiting.shift()?.(reply));
    running.worker.on('error', end).on('exit', end).unref();
    this.#running = running;
    void this.#ask(running, undefined, running.warmUp.signal);
  }

  #ask({ worker, waiting }: Running, request?: ListingRequest, signal?: AbortSignal): Promise<SearchReply> {
    const cancelled = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
    const cancel = () => Atomics.store(cancelled, 0, 1);
    signal?.addEventListener('abort', cancel);
    const task: SearchTask = {
      env: { ...this.#history.env },
      config: storageOf(this.#history).config,
      request,
      statesVersion: this.#history.statesVersion,
      cancelled,
    };
    worker.postMessage(task);
    return new Promise<SearchReply>((answer) => waiting.push(answer)).finally(() =>
      signal?.removeEventListener('abort', cancel),
    );
  }

  /** As `listingOf`. The latest query wins: abort the signal of the one before, which then gives `previous`. */
  async listing(request: ListingRequest, signal: AbortSignal, previous = EMPTY_LISTING): Promise<Listing> {
    const running = request.query.trim() ? this.#running : undefined;
    running?.warmUp.abort();
    const reply = running && (await this.#ask(running, request, signal));
    if (signal.aborted) return previous;
    // What failed there is run again here, so that the caller gets the error itself and can repair a damaged index.
    if (!reply) return listingOf(this.#history, request, previous);
    return { ...reply, terms: reply.terms.map(({ text, options }) => new Term(text, options)) };
  }

  /** The thread closes its databases and ends, after the tasks that it has. */
  close(): void {
    clearTimeout(this.#linger);
    this.#running?.warmUp.abort();
    this.#running?.worker.postMessage(null);
    this.#running = undefined;
  }
}
