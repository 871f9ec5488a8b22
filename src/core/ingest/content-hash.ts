import { sha256 } from '../base/sha256.ts';
import type { SourceRow } from '../index/source-table.ts';
import type { Passage } from '../index/text/passages.ts';
import type { Summary } from '../session/summary.ts';
import type { Storage } from './storage.ts';

/**
 * Names how far a copy of a session has come, without trusting any clock. It is the same for equal copies on every
 * device, and changes with new work but not with an agent's housekeeping records.
 */
export const contentHashOf = (
  plainRef: string,
  { messageCount, prompts }: Pick<Summary, 'messageCount' | 'prompts'>,
  last: Passage | undefined,
): string => sha256(JSON.stringify([plainRef, messageCount, prompts, last?.[3]])).slice(0, 24);

export function indexedContentHash({ index }: Storage, { id, agent, sessionId }: SourceRow): string {
  const messageCount = index.sources.summary(id)?.messageCount ?? 0;
  const prompts = index.sources.prompts(id);
  return contentHashOf(`${agent}:${sessionId}`, { messageCount, prompts }, index.chunks.lastPassage(id));
}
