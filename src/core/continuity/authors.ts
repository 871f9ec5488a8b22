import { agentLabel } from '../agents/agents.ts';
import type { History } from '../history/history.ts';
import type { Author } from '../library/marks.ts';
import { agentOfRef } from '../session/refs.ts';
import type { SkeletonMessage } from '../session/skeleton.ts';

/**
 * Who wrote the messages that a new session starts with, which are copies of those of `from`. A copy as text joins
 * and leaves out messages, so its turns are matched to the originals by their prompts, in order.
 */
export function authorsOfCopy(
  history: History,
  from: string,
  copies: readonly Pick<SkeletonMessage, 'id' | 'prompt'>[],
): Author[] {
  const original = history.transcript(from);
  const authors: Author[] = [];
  let at = -1;
  for (const { id, prompt } of copies) {
    for (let next = at + 1; prompt !== undefined && next < original.length; next++) {
      if (original.items[next]?.prompt !== prompt) continue;
      at = next;
      break;
    }
    const label = original.authorAt(at) ?? agentLabel(agentOfRef(from));
    if (authors.at(-1)?.label === label) authors.pop();
    authors.push({ label, last: id });
  }
  return authors;
}
