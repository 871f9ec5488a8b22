import { randomBytes, randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { type JsonObject, object, parseJson } from '../../src/core/base/json.ts';
import type { Corpus } from './corpus.ts';

/** A session ends with a message and some bookkeeping, which are shorter than this. */
const TAIL_BYTES = 1024 * 1024;

export function lastRecordWith(field: string, file: string): JsonObject {
  const descriptor = fs.openSync(file, 'r');
  const tail = Buffer.alloc(TAIL_BYTES);
  const from = Math.max(0, fs.fstatSync(descriptor).size - TAIL_BYTES);
  const length = fs.readSync(descriptor, tail, 0, TAIL_BYTES, from);
  fs.closeSync(descriptor);
  const records = tail.toString('utf8', 0, length).split('\n').map(parseJson);
  return object(records.findLast((record) => object(record)[field]));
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
  const { uuid: parentUuid, cwd, sessionId, version, gitBranch } = lastRecordWith('uuid', file);
  const message = { role: 'user', content: text };
  return [
    {
      parentUuid,
      isSidechain: false,
      userType: 'external',
      cwd,
      sessionId,
      version,
      gitBranch,
      type: 'user',
      message,
      uuid: randomUUID(),
      timestamp,
    },
  ];
}

/** Far enough from every earlier one that no search takes it for a misspelling. */
export const newWord = (): string =>
  `zq${[...randomBytes(12)].map((byte) => 'bcfhjkmnprtvw'.charAt(byte % 13)).join('')}`;

/** To a home's copy of the largest session. */
export function appendText({ largest }: Corpus, home: string, prompt: string): void {
  const file = path.join(home, largest.file);
  const records = promptRecords(largest.agent, file, prompt);
  fs.appendFileSync(file, records.map((record) => `${JSON.stringify(record)}\n`).join(''));
}

/** Gives a word that only the added prompt has. */
export function appendPrompt(corpus: Corpus, home: string): string {
  const word = newWord();
  appendText(corpus, home, `Now check ${word} again`);
  return word;
}
