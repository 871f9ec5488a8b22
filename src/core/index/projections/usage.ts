// What each request to a model used. A price depends on the request's model, date, size and kind of cache.
import type { Database } from '../../base/sqlite.ts';
import type { Entry, UsageEntry } from '../../session/entries.ts';
import { keyOf } from '../../session/stub-fields.ts';
import type { Owner } from '../words/segment-table.ts';
import type { Projection } from './projection.ts';

/** A copy of a request in another session has the same `key`, where the agent gives one. */
export type Request = Omit<UsageEntry, 'kind' | 'key'> & { readonly key?: number };

/** `position` is absent for what stands before every message, which is the session's own total. */
type Stored = Request & { readonly position?: number };

/** Of several with one key, the last stands in the place of the first. */
function distinct(requests: readonly Stored[]): Stored[] {
  const byKey = new Map<unknown, Stored>();
  for (const request of requests) {
    const key = request.key ?? request;
    byKey.set(key, { ...request, position: (byKey.get(key) ?? request).position });
  }
  return [...byKey.values()];
}

/** One that names no model or time has those of the message before it. */
function requestsIn(entries: readonly Entry[], firstPosition: number): Stored[] {
  const requests: Stored[] = [];
  let before: Pick<Request, 'model' | 'time'> | undefined = firstPosition > 0 ? {} : undefined;
  entries.forEach((entry, at) => {
    if (entry.kind === 'message')
      before = { model: entry.model ?? before?.model, time: entry.time ?? before?.time };
    if (entry.kind !== 'usage') return;
    const { tokens, cacheWriteHour, cost, isTotal, model = before?.model, time = before?.time } = entry;
    const key = entry.key === undefined ? undefined : keyOf(entry.key);
    requests.push({
      position: before && firstPosition + at,
      key,
      model,
      time,
      tokens,
      cacheWriteHour,
      cost,
      isTotal,
    });
  });
  return distinct(requests);
}

export const usage: Projection = {
  name: 'usage',
  version: 1,
  schema: 'CREATE TABLE requests (chunk INTEGER PRIMARY KEY, list TEXT NOT NULL)',
  isUrgent: true,
  start(db) {
    const rows: [Owner, string][] = [];
    return {
      add(owner, entries, position) {
        const requests = requestsIn(entries, position);
        if (requests.length > 0) rows.push([owner, JSON.stringify(requests)]);
      },
      finish() {
        const taken = rows.splice(0);
        const sql = 'REPLACE INTO requests SELECT id, ? FROM chunks WHERE id = ?';
        return () => taken.forEach(([{ chunk }, list]) => db.run(sql, list, chunk));
      },
    };
  },
  drop: (db, chunk) => db.run('DELETE FROM requests WHERE chunk = ?', chunk),
};

/** In recorded order, without those before `ownFrom`, which a fork inherited. `model` stands in where none is known. */
export function requestsOf(db: Database, source: number, ownFrom: number, model?: string): Request[] {
  const sql =
    'SELECT json_group_array(json(list) ORDER BY id) FROM chunks JOIN requests ON chunk = id WHERE source = ?';
  let before: Pick<Request, 'model' | 'time'> = { model };
  return distinct(db.json<Stored[][]>(sql, source).flat()).flatMap(({ position = Infinity, ...request }) => {
    before = { model: request.model ?? before.model, time: request.time ?? before.time };
    return position < ownFrom ? [] : { ...request, ...before };
  });
}
