import { randomBytes, randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { object, parseJson } from '../../src/core/base/json.ts';
import type { Corpus } from './corpus.ts';

/** A generated session ends with a reply, which is shorter than this. */
const TAIL_BYTES = 64 * 1024;

function lastRecord(file: string) {
  const descriptor = fs.openSync(file, 'r');
  const tail = Buffer.alloc(TAIL_BYTES);
  const from = Math.max(0, fs.fstatSync(descriptor).size - TAIL_BYTES);
  const length = fs.readSync(descriptor, tail, 0, TAIL_BYTES, from);
  fs.closeSync(descriptor);
  return object(parseJson(tail.toString('utf8', 0, length).trimEnd().split('\n').at(-1)));
}

function promptRecords(agent: string, file: string, text: string): object[] {
  const timestamp = new Date().toISOString();
  if (agent === 'codex') {
    const content = [{ type: 'input_text', text }];
    return [
      { timestamp, type: 'response_item', payload: { type: 'message', role: 'user', content } },
      { timestamp, type: 'event_msg', payload: { type: 'user_message', message: text, images: [] } },
    ];
  }
  const { uuid: parentUuid, requestId: _, ...common } = lastRecord(file);
  const message = { role: 'user', content: text };
  return [{ ...common, parentUuid, type: 'user', message, uuid: randomUUID(), timestamp }];
}

/** Adds a prompt to a home's copy of the largest session, and gives a word that only this prompt has. */
export function appendPrompt({ largest }: Corpus, home: string): string {
  // Far enough from every earlier one that no search takes it for a misspelling.
  const word = `zq${[...randomBytes(12)].map((byte) => 'bcfhjkmnprtvw'.charAt(byte % 13)).join('')}`;
  const file = path.join(home, largest.file);
  const records = promptRecords(largest.agent, file, `Now check ${word} again`);
  fs.appendFileSync(file, records.map((record) => `${JSON.stringify(record)}\n`).join(''));
  return word;
}
