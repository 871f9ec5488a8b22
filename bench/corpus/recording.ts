import fs from 'node:fs';
import path from 'node:path';
import { type JsonObject, object } from '../../src/core/base/json.ts';
import type { Random } from './random.ts';

export interface Header {
  readonly id: string;
  readonly agent: 'claude' | 'codex';
  readonly cwd: string;
  readonly branch: string;
  readonly startedAt: number;
  /** For a session that goes on: its file from the home, and the id of its last record. */
  readonly earlier?: { readonly file: string; readonly lastId?: string };
}

export type ToolCall = { readonly file: string } & (
  | { readonly kind: 'read'; readonly output: string }
  | { readonly kind: 'edit'; readonly before: string; readonly input: string }
  | { readonly kind: 'shell'; readonly input: string; readonly output: string }
);

/** Records turns as one agent does. */
export interface Writer {
  /** `image` is in base64. */
  user(text: string, image?: string): void;
  think(text: string): void;
  say(text: string, isLast?: boolean): void;
  tool(call: ToolCall): void;
  endTurn(): void;
}

/** Gives the records that are written in place of one. */
export type Reshape = (record: JsonObject) => object[];

function fileOf({ id, agent, cwd, startedAt, earlier }: Header): string {
  if (earlier) return earlier.file;
  if (agent === 'claude') return `.claude/projects/${cwd.replace(/[^a-z0-9]/gi, '-')}/${id}.jsonl`;
  const start = new Date(startedAt).toISOString().slice(0, 19);
  const day = start.slice(0, 10).replaceAll('-', '/');
  return `.codex/sessions/${day}/rollout-${start.replaceAll(':', '-')}-${id}.jsonl`;
}

/** A session file that is being written, and its clock. */
export class Recording {
  readonly header: Header;
  readonly random: Random;
  /** From the home. */
  readonly file: string;
  bytes = 0;
  reshape: Reshape = (record) => [record];
  readonly #descriptor: number;
  #time: number;

  constructor(home: string, header: Header, random: Random) {
    [this.header, this.random, this.file, this.#time] = [header, random, fileOf(header), header.startedAt];
    const target = path.join(home, this.file);
    fs.mkdirSync(path.dirname(target), { recursive: true });
    this.#descriptor = fs.openSync(target, header.earlier ? 'a' : 'wx');
  }

  /** A few seconds later at each call. */
  now(): string {
    return new Date((this.#time += this.random.int(200, 9000))).toISOString();
  }

  write(record: object): void {
    for (const shaped of this.reshape(object(record)))
      this.bytes += fs.writeSync(this.#descriptor, `${JSON.stringify(shaped)}\n`);
  }

  close(): void {
    fs.futimesSync(this.#descriptor, new Date(this.#time), new Date(this.#time));
    fs.closeSync(this.#descriptor);
  }
}
