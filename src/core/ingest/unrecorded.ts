import { chatLogFormat } from '../agents/chat-log.ts';
import type { SourceRow } from '../index/source-table.ts';
import { type LoggedTurn, turnsIn } from '../library/chat-log.ts';
import { deviceOfMirror } from '../library/mirrors.ts';
import type { MessageEntry } from '../session/entries.ts';
import { textOf } from '../session/model.ts';
import { SourceReader } from './source-reader.ts';
import type { Storage } from './storage.ts';

/** The turns in other devices' chat logs of a session. One that has not ended may still be running there, and is left out. */
function mirroredTurns({ index, library }: Storage, row: SourceRow): LoggedTurn[] {
  return index.sources.copies(row.agent, row.sessionId ?? '').flatMap((copy) => {
    const origin = copy.id !== row.id && deviceOfMirror(copy.name) && index.sources.origin(copy.id);
    if (!origin || origin.store.format !== chatLogFormat.name) return [];
    return new SourceReader(library, copy, origin).use((reader) => {
      const { latest } = reader.originals;
      const logs = latest ? reader.kept(latest).logs : [];
      return logs.flatMap(({ bytes }) => turnsIn(bytes.read(0, bytes.size))).filter(({ outcome }) => outcome);
    });
  });
}

/** The turns of a session's chats on every device, oldest first. */
export function loggedTurns(storage: Storage, row: SourceRow): LoggedTurn[] {
  const own = storage.library.chatLog(`${row.agent}:${row.sessionId}`).turns();
  const mirrored = mirroredTurns(storage, row);
  if (mirrored.length === 0) return own;
  const byPrompt = new Map([...mirrored, ...own].map((turn) => [turn.prompt.id, turn]));
  return [...byPrompt.values()].sort((a, b) => (a.prompt.time ?? '').localeCompare(b.prompt.time ?? ''));
}

/** What was said in a chat's failed or stopped turns that the index lacks, such as a reply that the agent never recorded. */
export function unrecordedMessages(storage: Storage, row: SourceRow): MessageEntry[] {
  const { index, library } = storage;
  const ref = `${row.agent}:${row.sessionId}`;
  const isCutShort = ({ outcome }: { outcome?: string }) =>
    outcome ? outcome !== 'done' : !library.local.isClaimed(ref);
  const turns = loggedTurns(storage, row).filter(isCutShort);
  if (turns.length === 0) return [];
  const indexed = [
    ...index.chunks.conversation(row.id).map(([, , , text]) => text),
    ...index.chunks.logged(row.id).map((entry) => (entry.kind === 'message' ? textOf(entry.parts) : '')),
  ];
  return turns
    .flatMap(({ prompt, replies }) => [prompt, ...replies.values()])
    .flatMap(({ id, role, parts }): MessageEntry[] => {
      const text = textOf(parts).trim();
      if (!text || indexed.some((known) => known.includes(text))) return [];
      return [{ kind: 'message', id, role, parts: [{ type: 'text', text }] }];
    });
}
