// A chat is one JSON object: in a `.json` file as it is, in a `.jsonl` file as a snapshot and a log of changes to it.
// A change may reach back to any turn, so the file is replayed whole, and what comes of it is read and kept as rows.
import { NEWLINE } from '../../base/bytes.ts';
import { isObject, type JsonObject, list, object, parseJson, string } from '../../base/json.ts';
import type { Row } from '../toolkit/rows.ts';

const [SNAPSHOT, SET, PUSH, DELETE] = [0, 1, 2, 3];
const [QUOTE, BACKSLASH, OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = Buffer.from('"\\[]{}');
const REQUESTS_KEY = /"requests"\s*:\s*$/;

function endOfString(bytes: Buffer, start: number): number {
  for (let end = start; (end = bytes.indexOf(QUOTE!, end + 1)) >= 0;) {
    let escapes = 0;
    while (bytes[end - escapes - 1] === BACKSLASH) escapes++;
    if (escapes % 2 === 0) return end;
  }
  return bytes.length;
}

/**
 * Parses all but the list `requests` that lies `level` objects deep, whose items stay bytes. A chat can be hundreds of
 * megabytes, and parsed at once it would take many times that. Of a file that was cut short, the whole requests are left.
 */
function takeApart(bytes: Buffer, level: number): { rest: unknown; requests: Buffer[] } {
  const requests: Buffer[] = [];
  const parsed = (text: string) => ({ rest: parseJson(text.trim()), requests });
  let [depth, listAt, itemAt] = [0, -1, 0];
  for (let at = 0; at < bytes.length; at++) {
    const byte = bytes[at];
    if (byte === QUOTE) at = endOfString(bytes, at);
    else if (byte === OPEN_OBJECT || byte === OPEN_LIST) {
      if (depth === level + 1) itemAt = at;
      if (depth++ === level && REQUESTS_KEY.test(bytes.toString('latin1', Math.max(0, at - 32), at)))
        listAt = at;
    } else if (byte === CLOSE_OBJECT || byte === CLOSE_LIST) {
      if (--depth === level + 1 && listAt >= 0) requests.push(bytes.subarray(itemAt, at + 1));
      if (depth === level && listAt >= 0)
        return parsed(bytes.toString('utf8', 0, listAt + 1) + bytes.toString('utf8', at));
    }
  }
  return parsed(bytes.toString());
}

const whole = (request: unknown) => (Buffer.isBuffer(request) ? parseJson(request.toString()) : request);

type Container = Record<string | number, unknown>;

class Chat {
  #fields: Container = {};
  /** Requests that a later change took back, as when a prompt is edited or tried again. */
  #undone: unknown[] = [];
  /** What could not be read. It is kept as it is, since it may hold the only copy of a prompt. */
  #damaged: string[] = [];

  get #requests(): readonly unknown[] {
    return list(this.#fields.requests);
  }

  #undo(requests: readonly unknown[]): void {
    for (const request of requests) if (request !== undefined) this.#undone.push(request);
  }

  /** `text` holds the chat, or at `level` 2 a snapshot of it. */
  start(text: Buffer, level: 1 | 2): void {
    const { rest, requests } = takeApart(text, level);
    const fields = level === 1 ? rest : object(rest).v;
    if (!isObject(fields)) {
      const last = requests.at(-1);
      const [opening = 0, end = 0] = last
        ? [requests[0]!.byteOffset, last.byteOffset + last.length].map((at) => at - text.byteOffset)
        : [];
      this.#damaged.push(text.toString('utf8', 0, opening) + text.toString('utf8', end));
    }
    this.#undo(this.#requests);
    this.#fields = { ...object(fields), requests };
  }

  /** What holds the last key of a path. Only own keys are followed, so no path leads to a prototype. */
  #holder(keys: readonly unknown[]): Container | undefined {
    let holder = this.#fields;
    for (const key of keys.slice(0, -1).map(String)) {
      const inner = Object.hasOwn(holder, key) ? (holder[key] = whole(holder[key])) : undefined;
      if (typeof inner !== 'object' || inner === null) return undefined;
      holder = inner as Container;
    }
    const last = keys.at(-1);
    const fits = Array.isArray(holder)
      ? typeof last === 'number' && last <= holder.length
      : typeof last === 'string' && last !== '__proto__';
    return fits ? holder : undefined;
  }

  /** Returns whether it could be made. */
  #change({ kind, k, v: value, i: from }: JsonObject): boolean {
    const holder = this.#holder(list(k));
    const key = String(list(k).at(-1));
    if (holder && (kind === SET || kind === DELETE)) {
      if (holder === this.#fields && key === 'requests') this.#undo(this.#requests);
      else if (holder === this.#fields.requests) this.#undo([holder[key]]);
      holder[key] = value;
    } else if (holder && kind === PUSH) {
      const items = (holder[key] = list(holder[key])) as unknown[];
      const removed = typeof from === 'number' ? items.splice(from) : [];
      if (items === this.#requests) this.#undo(removed);
      for (const item of list(value)) items.push(item);
    } else return false;
    return true;
  }

  replay(log: Buffer): void {
    for (let start = 0, end; start < log.length; start = end + 1) {
      end = log.indexOf(NEWLINE, start);
      const isFinished = end >= 0;
      const line = log.subarray(start, (end = isFinished ? end : log.length));
      if (line.subarray(0, 16).includes(`{"kind":${SNAPSHOT},`)) {
        this.start(line, 2);
        continue;
      }
      const text = line.toString().trim();
      const change = parseJson(text);
      // The editor may still be writing an unfinished line.
      if (isObject(change) ? !this.#change(change) : text && isFinished) this.#damaged.push(text);
    }
  }

  *rows(): Iterable<Row> {
    const seen = new Set<string>();
    const { length } = this.#requests;
    for (const [at, stored] of this.#requests.concat(this.#undone).entries()) {
      const row = whole(stored);
      const id = string(object(row).requestId) ?? String(at);
      if (!isObject(row))
        this.#damaged.push(Buffer.isBuffer(stored) ? stored.toString() : JSON.stringify(stored));
      else if (!seen.has(id)) yield { table: 'requests', id, row, derived: { isUndone: at >= length } };
      seen.add(id);
    }
    // What is in the input box was never sent.
    yield { table: 'chat', id: '', row: { ...this.#fields, requests: undefined, inputState: undefined } };
    if (this.#damaged.length > 0) yield { table: 'damaged', id: '', row: { texts: this.#damaged } };
  }
}

export function chatRows(bytes: Buffer, isLog: boolean): Iterable<Row> {
  if (bytes.length === 0) return [];
  const chat = new Chat();
  if (isLog) chat.replay(bytes);
  else chat.start(bytes, 1);
  return chat.rows();
}
