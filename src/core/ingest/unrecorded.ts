import type { SearchIndex } from '../index/search-index.ts';
import type { SourceRow } from '../index/source-table.ts';
import type { Library } from '../library/library.ts';
import type { MessageEntry } from '../session/entries.ts';
import { textOf } from '../session/model.ts';

/** What was said in a chat's failed or stopped turns that the index lacks, such as a reply that the agent never recorded. */
export function unrecordedMessages(index: SearchIndex, library: Library, row: SourceRow): MessageEntry[] {
  const ref = `${row.agent}:${row.sessionId}`;
  const isCutShort = ({ outcome }: { outcome?: string }) =>
    outcome ? outcome !== 'done' : !library.local.isClaimed(ref);
  const turns = library.chatLog(ref).turns().filter(isCutShort);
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
