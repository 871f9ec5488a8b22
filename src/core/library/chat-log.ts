import fs from 'node:fs';
import path from 'node:path';
import { CHAT_LOG_EXTENSION, chatLogFormat } from '../agents/chat-log.ts';
import type { Store } from '../agents/stores.ts';
import { StoreScan } from '../agents/toolkit/store-scan.ts';
import { NEWLINE } from '../base/bytes.ts';
import { isObject, parseJson } from '../base/json.ts';
import { createPrivateFile } from '../base/private-files.ts';
import { type Message, withChunk } from '../session/model.ts';
import { agentOfRef, idOfRef } from '../session/refs.ts';

/** A file as it was when it was attached. Its content is in the prompt. */
export interface SentFile {
  readonly path: string;
  readonly digest: string;
}

/** `interrupted`: Rethread itself ended during the run. */
export type Outcome = 'done' | 'cancelled' | 'failed' | 'interrupted';

export type ChatRecord =
  | { readonly type: 'session'; readonly version: 1; readonly cwd: string; readonly time: string }
  | { readonly type: 'title'; readonly title: string }
  /** `after` is the id of the last message that the agent's own record had. */
  | {
      readonly type: 'prompt';
      readonly message: Message;
      readonly after?: string;
      readonly files: readonly SentFile[];
    }
  /** Replaces an earlier one of the same id, and its chunks. */
  | { readonly type: 'message'; readonly message: Message }
  | {
      readonly type: 'chunk';
      readonly id: string;
      readonly kind: 'text' | 'reasoning';
      readonly text: string;
    }
  | { readonly type: 'end'; readonly outcome: Outcome }
  /** The agent goes on by itself after the turn's end. */
  | { readonly type: 'reopen' };

export interface LoggedTurn {
  readonly prompt: Message;
  readonly after?: string;
  readonly files: readonly SentFile[];
  readonly replies: Map<string, Message>;
  /** Absent while it runs, and after a crash. */
  outcome?: Outcome;
}

const recordsIn = (bytes: Buffer) =>
  bytes.toString().split('\n').map(parseJson).filter(isObject) as ChatRecord[];

/** Each turn's records, by the id of its prompt. What comes before the first prompt is left out. */
function recordsByTurn(records: readonly ChatRecord[]): Map<string, ChatRecord[]> {
  const turns = new Map<string, ChatRecord[]>();
  let turn: ChatRecord[] = [];
  for (const record of records) {
    if (record.type === 'prompt') turns.set(record.message.id, (turn = []));
    turn.push(record);
  }
  return turns;
}

export function turnsIn(bytes: Buffer): LoggedTurn[] {
  // What a fork inherited lies before the first prompt, and may be a whole long session.
  const prompt = bytes.indexOf('"type":"prompt"');
  if (prompt < 0) return [];
  const turns: LoggedTurn[] = [];
  for (const record of recordsIn(bytes.subarray(bytes.lastIndexOf(NEWLINE, prompt) + 1))) {
    const turn = turns.at(-1);
    if (record.type === 'prompt')
      turns.push({ prompt: record.message, after: record.after, files: record.files, replies: new Map() });
    else if (record.type === 'message') turn?.replies.set(record.message.id, record.message);
    else if (record.type === 'chunk')
      turn?.replies.set(record.id, withChunk(turn.replies.get(record.id), record));
    else if (record.type === 'end' && turn) turn.outcome = record.outcome;
    else if (record.type === 'reopen' && turn) turn.outcome = undefined;
  }
  return turns;
}

/** Each agent's folder of logs is a store, so that a session which no agent records is in the history all the same. */
export function chatStores(folder: string): Store[] {
  return new StoreScan(folder).list('').folders.map((agent) => ({
    agent,
    format: chatLogFormat.name,
    root: path.join(folder, agent),
    profile: agent,
    env: {},
  }));
}

/** The log of one session. It is only ever appended to. */
export class ChatLog {
  readonly file: string;
  #isOpened = false;

  constructor(folder: string, ref: string) {
    this.file = path.join(
      folder,
      encodeURIComponent(agentOfRef(ref)),
      encodeURIComponent(idOfRef(ref)) + CHAT_LOG_EXTENSION,
    );
  }

  get size(): number {
    return fs.statSync(this.file, { throwIfNoEntry: false })?.size ?? 0;
  }

  get exists(): boolean {
    return fs.existsSync(this.file);
  }

  /** Every record survives a crash of the process; prompts and ends also a loss of power. */
  append(record: ChatRecord): void {
    // A crash may have left a line unfinished.
    const start = !this.#isOpened && this.exists ? '\n' : '';
    if (!this.#isOpened) createPrivateFile(this.file);
    this.#isOpened = true;
    const flush = record.type === 'prompt' || record.type === 'end';
    fs.appendFileSync(this.file, `${start}${JSON.stringify(record)}\n`, { flush });
  }

  #bytes(): Buffer {
    return this.exists ? fs.readFileSync(this.file) : Buffer.alloc(0);
  }

  records(): ChatRecord[] {
    return recordsIn(this.#bytes());
  }

  /** Appends the turns that only another log of this session has, if that file exists. Safe to do again. */
  mergeFrom(file: string): void {
    if (!fs.existsSync(file)) return;
    const own = recordsByTurn(this.records());
    let last = [...own.keys()].at(-1);
    for (const [id, records] of recordsByTurn(recordsIn(fs.readFileSync(file)))) {
      // Records belong to the prompt before them, so only the last turn here can be completed.
      if (own.has(id) && id !== last) continue;
      for (const record of records.slice(own.get(id)?.length ?? 0)) this.append(record);
      last = id;
    }
  }

  turns(): LoggedTurn[] {
    return turnsIn(this.#bytes());
  }

  remove(): void {
    fs.rmSync(this.file, { force: true });
  }
}
