// The entry point of the thread that search-thread.ts starts.
import { parentPort } from 'node:worker_threads';
import { History } from './history.ts';
import { type ListingRequest, searched } from './listing.ts';
import type { SearchReply, SearchTask } from './search-thread.ts';

const WARM_UP_ROWS = 20;

let opened: { readonly config: string; readonly history: History } | undefined;
let callersStatesVersion = 0;

function close(): void {
  opened?.history.close();
  opened = undefined;
}

/** A thread's first search takes several times as long as the next, so it is not left to the first key. */
const warmUpRequest = ({ catalog, places }: History): ListingRequest => ({
  query: catalog.rows[0]?.title ?? '',
  shelf: 'together',
  limit: WARM_UP_ROWS,
  cwd: places.home,
});

function perform({ env, config, request, statesVersion, cancelled }: SearchTask): SearchReply {
  const signal = {
    throwIfAborted() {
      if (Atomics.load(cancelled, 0) !== 0) throw new Error('A later query has taken its place.');
    },
  };
  signal.throwIfAborted();
  if (opened?.config !== JSON.stringify(config)) close();
  const { history } = (opened ??= {
    config: JSON.stringify(config),
    history: new History(env, undefined, config),
  });
  history.loadForSearch();
  if (!request || statesVersion !== callersStatesVersion) history.checkStates();
  callersStatesVersion = statesVersion;
  const listing = searched(history, request ?? warmUpRequest(history), signal);
  return { ...listing, terms: listing.terms.map(({ text, options }) => ({ text, options })) };
}

parentPort?.on('message', (task: SearchTask | null) => {
  if (!task) {
    close();
    return parentPort?.close();
  }
  try {
    parentPort?.postMessage(perform(task));
  } catch {
    // The caller runs it again itself, if it still wants the answer or the error.
    parentPort?.postMessage(undefined);
  }
});
