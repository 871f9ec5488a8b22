// What Cline's terminal program writes, and its extensions since version 4.
import path from 'node:path';
import { type JsonObject, number, object, objects, string, time } from '../../base/json.ts';
import type { Env } from '../../base/places.ts';
import type { Source, StoreFormat } from '../agent.ts';
import type { EntryWriter } from '../toolkit/entry-writer.ts';
import type { StoreScan } from '../toolkit/store-scan.ts';
import { withoutCached } from '../toolkit/usage.ts';
import { Conversation } from './conversation.ts';

const MESSAGES = '.messages.json';
const TITLE_LENGTH = 120;

export const dataFolder = (env: Env, home: string): string =>
  env.CLINE_DATA_DIR || path.join(env.CLINE_DIR || path.join(home, '.cline'), 'data');

/** A subagent's messages lie in its parent's folder. */
const discover = (scan: StoreScan): Source[] =>
  scan.list('').folders.flatMap((id) =>
    scan
      .list(id)
      .files.filter((name) => name.endsWith(MESSAGES))
      .map((name) => {
        const [file, stem] = [`${id}/${name}`, name.slice(0, -MESSAGES.length)];
        return stem === id
          ? scan.source(file, id, [file, `${id}/${id}.json`])
          : scan.source(file, `${id}__${stem}`, [file], { parent: id, relation: 'subagent' });
      }),
  );

interface State {
  /** The title that Cline makes of the first prompt. Any other was given by a person. */
  usualTitle?: string;
}

const titleFrom = (prompt = '') => prompt.trim().split('\n', 1)[0]!.trim().slice(0, TITLE_LENGTH);

function readMessages({ messages }: JsonObject, state: State, out: EntryWriter): void {
  const conversation = new Conversation(out, false);
  for (const [index, message] of objects(messages).entries()) {
    conversation.read(message, index);
    const metrics = object(message.metrics);
    out.usage({
      ...withoutCached(metrics.inputTokens, metrics.cacheReadTokens, metrics.cacheWriteTokens),
      output: number(metrics.outputTokens),
      cost: number(metrics.cost) || undefined,
      key: string(message.id),
      model: conversation.model,
      time: time(message.ts),
    });
  }
  state.usualTitle = titleFrom(conversation.opening);
}

function readManifest(manifest: JsonObject, state: State, out: EntryWriter): void {
  const { title, fork } = object(manifest.metadata);
  const isUsual = title === state.usualTitle || title === titleFrom(string(manifest.prompt));
  const parent = string(object(fork).forkedFromSessionId);
  out.note({
    cwd: string(manifest.cwd),
    name: isUsual || parent ? undefined : string(title),
    model: string(manifest.model),
    createdAt: time(manifest.started_at),
    scripted: manifest.interactive === false && manifest.source === 'cli',
    parent,
    relation: parent ? 'fork' : undefined,
  });
}

export const sessions: StoreFormat = {
  name: 'sessions',
  root: (env, home) => env.CLINE_SESSION_DATA_DIR || path.join(dataFolder(env, home), 'sessions'),
  discover,
  open: (scan, { paths, facts }) => ({
    logs: paths.filter((file) => scan.stat(file)).map((file) => ({ path: file, shape: 'document' })),
    facts: facts?.parent ? { cwd: string(scan.json(`${facts.parent}/${facts.parent}.json`).cwd) } : undefined,
  }),
  sideFiles: (_scan, { id, facts }) => (facts?.parent ? [] : [`${id}/${id}.compaction.json`]),
  reader: {
    start: (): State => ({}),
    read: (record, state: State, out) => (record.messages ? readMessages : readManifest)(record, state, out),
  },
};
