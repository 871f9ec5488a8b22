// The agent's record of a chat wins per turn. Rethread's log supplies only what that record lacks.
import type { LoggedTurn } from '../library/chat-log.ts';
import { asTitle, type Message, textOf } from '../session/model.ts';
import type { SkeletonMessage } from '../session/skeleton.ts';
import { keyOf } from '../session/stub-fields.ts';

export interface Supplement {
  /** The index of the recorded message that these go before. */
  readonly before: number;
  readonly messages: readonly Message[];
  readonly turn: LoggedTurn;
}

const promptOf = (turn: LoggedTurn) => asTitle(textOf(turn.prompt.parts));

/** What a turn that did not end well has in the log, and not in the agent's record of it. */
function lacking({ replies }: LoggedTurn, recorded: readonly Message[]): Message[] {
  const said = recorded.map(({ role, parts }) => (role === 'assistant' ? textOf(parts) : '')).join('');
  const ids = new Set(recorded.map(({ id }) => id));
  const hasInterrupt = recorded.some(({ parts }) =>
    parts.some((part) => part.type === 'notice' && part.kind === 'interrupt'),
  );
  return [...replies.values()].filter(({ id, parts: [part] }) => {
    if (ids.has(id)) return false;
    if (part?.type === 'notice') return part.kind === 'error' || (part.kind === 'interrupt' && !hasInterrupt);
    return part?.type === 'text' && !said.includes(part.text.trim());
  });
}

/** Turns are matched in order. Of two with the same words, the one that ended well is the one that was recorded. */
export function supplementsOf(
  turns: readonly LoggedTurn[],
  items: readonly SkeletonMessage[],
  read: (start: number, end: number) => Message[],
): Supplement[] {
  if (turns.every(({ outcome }) => outcome === 'done')) return [];
  const prompts = items.flatMap(({ prompt }, at) => (prompt === undefined ? [] : [{ prompt, at }]));
  const places = new Map(items.map(({ key }, at) => [key, at]));
  const nextPrompt = (from: number) => prompts.find(({ at }) => at >= from)?.at ?? items.length;
  const supplements: Supplement[] = [];
  let from = 0;
  for (const [number, turn] of turns.entries()) {
    from = Math.max(from, (places.get(keyOf(turn.after ?? '')) ?? -1) + 1);
    const text = promptOf(turn);
    const candidates = prompts.filter(({ prompt, at }) => at >= from && prompt === text);
    const isSpoken = (later: LoggedTurn) => later.outcome === 'done' && promptOf(later) === text;
    const isRecorded =
      turn.outcome === 'done' || candidates.length > turns.slice(number).filter(isSpoken).length;
    const match = isRecorded ? candidates[0]?.at : undefined;
    from = nextPrompt(match === undefined ? from : match + 1);
    if (turn.outcome === 'done') continue;
    const messages =
      match === undefined ? [turn.prompt, ...turn.replies.values()] : lacking(turn, read(match, from));
    supplements.push({ before: from, messages, turn });
  }
  return supplements;
}

/** A supplied message has no entries in the agent's record. */
export function skeletonOf({ id, role, parts }: Message): SkeletonMessage {
  const prompt = role === 'user' ? asTitle(textOf(parts)) : undefined;
  const unrecorded = { position: -1, rewrites: [], results: [], isAside: false, isCompaction: false };
  return { id, key: keyOf(id), role, isPrompt: role === 'user', prompt, ...unrecorded };
}
