// The documents that OpenCode's import takes. Versions 1 and 2 each refuse the other's.
import { type JsonObject, object, objects, parseJson, string } from '../../base/json.ts';
import type { Destination, Turn } from '../continuation.ts';
import { turnTime } from '../toolkit/writing.ts';
import { defaultModel } from './default-model.ts';

const NO_TOKENS = { input: 0, output: 0, reasoning: 0, cache: { read: 0, write: 0 } };

export interface Head {
  readonly id: string;
  readonly title: string;
  readonly created: number;
  readonly updated: number;
  /** Its row, for a session that had one. */
  readonly row?: JsonObject;
}

export interface Dialect {
  readonly importArgs: readonly string[];
  document(head: Head, messages: readonly JsonObject[], cwd: string): object;
  fromTurns(turns: readonly Turn[], sessionID: string, to: Destination): JsonObject[];
  /** From the records of a row log. */
  fromRows(records: readonly JsonObject[], sessionID: string): JsonObject[];
}

/** As OpenCode makes them: it orders messages and parts by id, and one that is taken is silently skipped. */
function ascendingId(prefix: string, time: number): string {
  const order = BigInt.asUintN(48, BigInt(time) * 0x1000n)
    .toString(16)
    .padStart(12, '0');
  return `${prefix}_${order}${crypto.randomUUID().replaceAll('-', '').slice(-14)}`;
}

const dataOf = (record: JsonObject) => object(parseJson(object(record.row).data));
const ofTable = (records: readonly JsonObject[], name: string) =>
  records.filter(({ table }) => table === name);

const commonInfo = ({ id, title, created, updated, row = {} }: Head) => ({
  id,
  title,
  parentID: string(row.parent_id),
  revert: object(parseJson(row.revert)).messageID ? parseJson(row.revert) : undefined,
  time: { created, updated },
});

export const VERSION_1: Dialect = {
  importArgs: ['import'],
  document: (head, messages, directory) => ({
    info: {
      ...commonInfo(head),
      slug: head.row?.slug ?? 'carried-on',
      version: head.row?.version ?? '1',
      directory,
    },
    messages,
  }),
  fromTurns(turns, sessionID, to) {
    const model = defaultModel(to);
    const ids = turns.map((_, at) => ascendingId('msg', turnTime(to, at, turns.length)));
    const reply = {
      ...model,
      mode: 'build',
      path: { cwd: to.cwd, root: to.cwd },
      cost: 0,
      tokens: NO_TOKENS,
      finish: 'stop',
    };
    return turns.map(({ role, text }, at) => {
      const created = turnTime(to, at, turns.length);
      const own =
        role === 'user'
          ? { model, time: { created } }
          : { ...reply, parentID: ids[at - 1], time: { created, completed: created } };
      return {
        info: { id: ids[at], sessionID, role, agent: 'build', ...own },
        parts: [{ id: ascendingId('prt', created), sessionID, messageID: ids[at], type: 'text', text }],
      };
    });
  },
  fromRows: (records, sessionID) =>
    ofTable(records, 'message').map((message) => ({
      info: { ...dataOf(message), id: message.id, sessionID },
      parts: objects(message.children).map((part) => ({
        ...dataOf(part),
        id: part.id,
        sessionID,
        messageID: message.id,
      })),
    })),
};

export const VERSION_2: Dialect = {
  // Without a server of its own, it would start one that outlives the import.
  importArgs: ['session', 'import', '--standalone'],
  document: (head, messages, directory) => ({
    info: {
      ...commonInfo(head),
      projectID: head.row?.project_id ?? 'global',
      cost: 0,
      tokens: NO_TOKENS,
      location: { directory },
    },
    messages,
  }),
  fromTurns(turns, _sessionID, to) {
    const { providerID, modelID } = defaultModel(to);
    return turns.map(({ role, text }, at) => {
      const created = turnTime(to, at, turns.length);
      const reply = { agent: 'build', model: { id: modelID, providerID }, content: [{ type: 'text', text }] };
      const own =
        role === 'user' ? { text, time: { created } } : { ...reply, time: { created, completed: created } };
      return { id: ascendingId('msg', created), type: role, ...own };
    });
  },
  fromRows: (records) =>
    ofTable(records, 'session_message').map((message) => {
      const data = dataOf(message);
      const parts = ofTable(objects(message.children), 'session_part').map((part) => ({
        type: object(part.row).type,
        ...dataOf(part),
      }));
      const content = parts.length > 0 ? [...objects(data.content), ...parts] : data.content;
      return { ...data, content, id: message.id, type: object(message.row).type };
    }),
};
