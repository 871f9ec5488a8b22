// One chat's rows, picked from the editor's state. The rest of that file, which has the user's sign-in, is never read.
import { isObject, type JsonObject, object, objects, parseJson, string } from '../../base/json.ts';
import type { Database } from '../../base/sqlite.ts';
import { hunksBetween } from '../toolkit/diffs.ts';
import { pathOfUri } from '../toolkit/editor-workspaces.ts';
import type { Row } from '../toolkit/rows.ts';
import { fieldsIn, recordedHunks } from './editor-tools.ts';

export const CHAT_KEY = 'composerData:';
export const BUBBLE_KEY = 'bubbleId:';
const CONTENT_KEY = 'composer.content.';

/** A value is stored as text or as a blob. */
export const textAt = (db: Database, key: string): string | undefined =>
  string(db.value('SELECT CAST(value AS TEXT) FROM cursorDiskKV WHERE key = ?', key));

/** The keys that start with a prefix which ends in `:`, in a form that the table's index serves. */
export const keysUnder = (prefix: string): [string, string] => [prefix, `${prefix.slice(0, -1)};`];

/** A recent edit may only name the file's versions before and after. Those are whole files, so just the change is kept. */
function changeOf(db: Database, { toolFormerData }: JsonObject): string[] | undefined {
  const { beforeContentId, afterContentId } = fieldsIn(object(toolFormerData).result);
  if (!afterContentId || recordedHunks(object(toolFormerData)).length > 0) return undefined;
  const [before, after] = [beforeContentId, afterContentId].map((key) =>
    typeof key === 'string' && key.startsWith(CONTENT_KEY) ? textAt(db, key) : undefined,
  );
  return after === undefined ? undefined : hunksBetween(before ?? '', after);
}

/** The blocks of code in a reply that the user accepted into a file. Only the chat knows which those are. */
function acceptedBlocks(
  { codeBlockData }: JsonObject,
  { codeBlocks, toolFormerData }: JsonObject,
): JsonObject[] | undefined {
  if (object(toolFormerData).name) return undefined;
  const accepted = objects(codeBlocks).flatMap(({ uri, version = 0, codeblockId = version, content }) => {
    const { external, _formatted: name = external } = object(uri);
    const versions = object(codeBlockData)[String(name)];
    const block = object(
      Array.isArray(versions) ? versions[Number(version)] : object(versions)[String(codeblockId)],
    );
    const path = pathOfUri(uri);
    return path && block.status === 'accepted' ? { path, content: content ?? block.content } : [];
  });
  return accepted.length > 0 ? accepted : undefined;
}

/** The chat's own row changes most, so it comes last. Its keys, with which the editor encrypts, are left out. */
function chatRow(id: string, chat: JsonObject): Row {
  const isKept = ([name]: [string, unknown]) => !/^(?:conversation|bubbles)$|EncryptionKey$/.test(name);
  return { table: 'chats', id, row: Object.fromEntries(Object.entries(chat).filter(isKept)) };
}

function inlineBubbles(chat: JsonObject): Row[] {
  return objects(chat.conversation ?? chat.bubbles).map((row, at) => ({
    table: 'bubbles',
    id: string(row.bubbleId ?? row.id) ?? String(at),
    row,
    derived: { applied: acceptedBlocks(chat, row) },
  }));
}

/** For a chat of before 2025, which has its bubbles within it. */
export const inlineRows = (id: string, chat: JsonObject): Row[] => [
  ...inlineBubbles(chat),
  chatRow(id, chat),
];

/** In the order of the chat's own list. Bubbles that it does not name were left behind by an edited prompt. */
export function* composerRows(db: Database, id: string): Iterable<Row> {
  const text = textAt(db, CHAT_KEY + id);
  if (text === undefined) return;
  const chat = parseJson(text);
  const prefix = `${BUBBLE_KEY}${id}:`;
  const stored = db
    .all<{ key: string }>(
      'SELECT key FROM cursorDiskKV WHERE key > ? AND key < ? ORDER BY rowid',
      ...keysUnder(prefix),
    )
    .map(({ key }) => key.slice(prefix.length));
  const inline = inlineBubbles(object(chat));
  const headers = objects(object(chat).fullConversationHeadersOnly).map(({ bubbleId }) => String(bubbleId));
  const listed = new Set(isObject(chat) ? headers : stored);
  if (listed.size === 0) yield* inline;
  for (const bubbleId of new Set([...listed, ...stored])) {
    const value = textAt(db, prefix + bubbleId);
    if (value === undefined) continue;
    const row = parseJson(value);
    const derived = isObject(row)
      ? {
          isAbandoned: !listed.has(bubbleId),
          hunks: changeOf(db, row),
          applied: acceptedBlocks(object(chat), row),
        }
      : { isDamaged: true };
    yield { table: 'bubbles', id: bubbleId, row: isObject(row) ? row : { value }, derived };
  }
  yield isObject(chat) ? chatRow(id, chat) : { table: 'bubbles', id, row: {}, derived: { isDamaged: true } };
}
