// The entry point of the thread that search-thread.ts starts.
import { parentPort } from 'node:worker_threads';
import { compileSecretRules } from '../search/rank/snippet.ts';
import { History } from './history.ts';
import { searched } from './listing.ts';
import type { SearchReply, SearchTask } from './search-thread.ts';

let opened: { readonly config: string; readonly history: History } | undefined;
let callersStatesVersion = 0;

function close(): void {
  opened?.history.close();
  opened = undefined;
}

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
  if (!request) return undefined;
  const listing = searched(history, request, signal);
  return { ...listing, terms: listing.terms.map(({ text, options }) => ({ text, options })) };
}

compileSecretRules();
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
