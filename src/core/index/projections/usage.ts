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

/** Field names would be two thirds of the table. The rare fields come last, and are left off where they are empty. */
type Packed = [
  position: number | null,
  key: number | null,
  model: string | null,
  time: number | null,
  input: number,
  output: number,
  cacheRead: number,
  cacheWrite: number,
  rare?: Pick<Request, 'cacheWriteHour' | 'cost' | 'isTotal'>,
];

function pack({ position, key, model, time, tokens, ...rare }: Stored): Packed {
  const { input, output, cacheRead, cacheWrite } = tokens;
  const packed: Packed = [
    position ?? null,
    key ?? null,
    model ?? null,
    time ?? null,
    input,
    output,
    cacheRead,
    cacheWrite,
  ];
  if (rare.cacheWriteHour || rare.cost !== undefined || rare.isTotal) packed[8] = rare;
  return packed;
}

const unpack = ([
  position,
  key,
  model,
  time,
  input,
  output,
  cacheRead,
  cacheWrite,
  rare,
]: Packed): Stored => ({
  position: position ?? undefined,
  key: key ?? undefined,
  model: model ?? undefined,
  time: time ?? undefined,
  tokens: { input, output, cacheRead, cacheWrite },
  cacheWriteHour: rare?.cacheWriteHour,
  cost: rare?.cost,
  isTotal: rare?.isTotal,
});

/** Of several with one key, the last stands in the place of the first. */
function distinct(requests: readonly Stored[]): Stored[] {
  const byKey = new Map<unknown, Stored>();
  for (const request of requests) {
    const key = request.key ?? request;
    const first = byKey.get(key);
    byKey.set(key, first ? { ...request, position: first.position } : request);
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
        if (requests.length > 0) rows.push([owner, JSON.stringify(requests.map(pack))]);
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
  const sql = `SELECT '[' || group_concat(list ORDER BY id) || ']' FROM chunks JOIN requests ON chunk = id WHERE source = ?`;
  const own: Request[] = [];
  let time: number | undefined;
  for (const request of distinct((db.json<Packed[][] | null>(sql, source) ?? []).flat().map(unpack))) {
    [model, time] = [request.model ?? model, request.time ?? time];
    if ((request.position ?? Infinity) >= ownFrom) own.push(Object.assign(request, { model, time }));
  }
  return own;
}
