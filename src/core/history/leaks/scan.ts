// Where secrets have leaked to: the sessions and the agents' files that hold one.
import type { LogInfo } from '../../agents/agent.ts';
import { type Bytes, fileBytes } from '../../base/bytes.ts';
import { messageOf } from '../../base/errors.ts';
import { parseJson } from '../../base/json.ts';
import { sourcesOfRef } from '../../ingest/settle.ts';
import { SourceReader } from '../../ingest/source-reader.ts';
import { logName } from '../../reading/open-logs.ts';
import { cutLog } from '../../reading/records.ts';
import { parseQuery } from '../../search/query/parse.ts';
import { findPattern, messageMatches } from '../../session/find.ts';
import { pagesOf } from '../../session/message-list.ts';
import type { Session } from '../../session/model.ts';
import { maskSession } from '../../session/secrets/mask.ts';
import { type Sighting, sightingsIn } from '../../session/secrets/sightings.ts';
import { type History, storageOf } from '../history.ts';

export interface LeakRequest {
  /** As in a search. */
  readonly filters?: string;
  readonly cwd: string;
  readonly within?: string;
  readonly signal?: Pick<AbortSignal, 'aborted'>;
  readonly onProgress?: (done: number, total: number) => void;
}

export interface Holder extends Session {
  /** The agent's files that hold it. Empty if only Rethread's own copy still does. */
  readonly files: readonly string[];
  /** The first message that shows it. Null if it is only in the agent's bookkeeping. */
  readonly messageId: string | null;
}

/** One secret, however many sessions hold it. */
export interface Leak extends Omit<Sighting, 'value'> {
  /** Latest first. */
  readonly sessions: Holder[];
}

export interface LeakReport {
  /** Keys with a form of their own come before values that only a name gives away. */
  readonly secrets: readonly Leak[];
  readonly scanned: number;
  /** What could not be read, and so may hold more. */
  readonly problems: readonly { readonly ref: string; readonly message: string }[];
}

/** Some bytes of a session. `file` is absent for Rethread's own copy. */
interface Content {
  readonly bytes: Bytes;
  readonly shape: LogInfo['shape'];
  readonly file?: string;
}

type Found = Map<string, Sighting & { files: Set<string> }>;

/** Enough of a secret to find its message by. */
const NEEDLE_LENGTH = 200;
const GUESSED_KINDS = /^(?:Assignments|Passwords|Connection|Cookies|Kubernetes)/;

const shapeOf = (file: string) =>
  file.endsWith('.jsonl') ? 'lines' : file.endsWith('.json') ? 'document' : 'text';

/** The agent's files as they are now, then the kept revisions that may say something else. */
function* contentsOf(reader: SourceReader, isGone: boolean): Iterable<Content> {
  const live = isGone ? undefined : reader.live();
  for (const { info, bytes } of live?.logs ?? [])
    yield { bytes, shape: info.shape, file: reader.scan.resolve(info.path) };
  for (const side of live?.sideFiles() ?? []) {
    if (!reader.scan.stat(side)?.isFile()) continue;
    const file = reader.scan.resolve(side);
    const bytes = fileBytes(file);
    try {
      yield { bytes, shape: shapeOf(side), file };
    } finally {
      bytes.close();
    }
  }
  const { originals } = reader;
  for (const { logs, files } of originals.revisions.slice(0, isGone ? undefined : -1))
    for (const [name, kept] of files) {
      const log = logs.find((one) => logName(one) === name);
      yield { bytes: originals.salvage(kept), shape: log ? log.shape : shapeOf(name) };
    }
}

function recordsIn(text: string, shape: LogInfo['shape']): unknown[] {
  if (shape === 'text' || shape === 'document') return [text];
  return text.split('\n').map((line) => parseJson(line) ?? line);
}

function note(found: Found, records: unknown, file?: string): void {
  for (const sighting of sightingsIn(records)) {
    // A piece of a string would keep all of that string in memory.
    const known = found.get(sighting.value) ?? { ...structuredClone(sighting), files: new Set<string>() };
    found.set(known.value, known);
    if (file) known.files.add(file);
  }
}

/** Holds a chunk of one file at a time. */
async function scanSession(
  history: History,
  ref: string,
  { signal }: LeakRequest,
  report: (message: string) => void,
): Promise<Found> {
  const storage = storageOf(history);
  const found: Found = new Map();
  for (const row of sourcesOfRef(storage, ref)) {
    const origin = storage.index.sources.origin(row.id);
    if (!origin) continue;
    const reader = new SourceReader(storage.library, row, origin);
    try {
      for (const { bytes, shape, file } of contentsOf(reader, row.gone === 1))
        for (const { data } of cutLog(bytes, shape, 0)) {
          if (data) note(found, recordsIn(data.toString(), shape), file);
          else report('A record is too large to read.');
          await new Promise(setImmediate);
          if (signal?.aborted) return found;
        }
    } catch (error) {
      if (history.isDamage(error)) throw error;
      report(messageOf(error));
    } finally {
      reader.close();
    }
  }
  for (const record of history.chatLog(ref).records()) note(found, record);
  return found;
}

/** By value, the id of the first message that has it. */
async function firstMessages(
  history: History,
  ref: string,
  values: Iterable<string>,
): Promise<Map<string, string>> {
  const sought = new Map(
    Array.from(values, (value) => [value, findPattern(value.trim().slice(0, NEEDLE_LENGTH))]),
  );
  const ids = new Map<string, string>();
  try {
    for (const page of pagesOf(history.transcript(ref, { allBranches: true }))) {
      for (const [value, pattern] of sought) {
        const message = page.find((one) => messageMatches(one, pattern));
        if (!message) continue;
        ids.set(value, message.id);
        sought.delete(value);
      }
      if (sought.size === 0) break;
      await new Promise(setImmediate);
    }
  } catch (error) {
    // The session has changed under the scan. Its files are still worth naming.
    if (history.isDamage(error)) throw error;
  }
  return ids;
}

/** Reads every chosen session whole. No value is in the answer. Once aborted, it gives what it has. */
export async function findLeaks(history: History, request: LeakRequest): Promise<LeakReport> {
  const where = history.filter(parseQuery(request.filters ?? ''), request.cwd);
  const sessions = history.list({ all: true, within: request.within, where });
  const leaks = new Map<string, Leak>();
  const problems: LeakReport['problems'][number][] = [];
  let scanned = 0;
  for (const session of sessions) {
    const { ref } = session;
    request.onProgress?.(scanned, sessions.length);
    const found = await scanSession(history, ref, request, (message) => problems.push({ ref, message }));
    if (request.signal?.aborted) break;
    scanned++;
    if (found.size === 0) continue;
    const [ids, safe] = [await firstMessages(history, ref, found.keys()), maskSession(session)];
    for (const { value, kind, masked, files } of found.values()) {
      const leak = leaks.get(value) ?? { kind, masked, sessions: [] };
      leaks.set(value, leak);
      leak.sessions.push({ ...safe, files: [...files], messageId: ids.get(value) ?? null });
    }
  }
  const isGuessed = ({ kind }: Leak) => Number(GUESSED_KINDS.test(kind));
  const secrets = [...leaks.values()].sort(
    (a, b) => isGuessed(a) - isGuessed(b) || Number(a.kind > b.kind) - Number(a.kind < b.kind),
  );
  return { secrets, scanned, problems };
}
