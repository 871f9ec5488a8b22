// A session's rows take long to fetch, and both stages of a refresh need them, one just after the other.

/** An idle server should be small. */
const KEPT_MS = 1000;

let offered: { readonly key: string; readonly logs: Map<string, Buffer> } | undefined;
let expiry: NodeJS.Timeout | undefined;

/** Holds the logs of one source, by path, in place of the last one's. `key` names the source and its state. */
export function offerLoaded(key: string, logs: Map<string, Buffer>): void {
  if (logs.size === 0) return;
  offered = { key, logs };
  expiry = expiry?.refresh() ?? setTimeout(() => (offered = undefined), KEPT_MS).unref();
}

export function takeLoaded(key: string): Map<string, Buffer> | undefined {
  if (offered?.key !== key) return undefined;
  const { logs } = offered;
  offered = undefined;
  return logs;
}
