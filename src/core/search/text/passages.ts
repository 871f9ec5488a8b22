import { flatText } from '../../base/json.ts';
import type { Entry } from '../../session/entries.ts';
import type { Part } from '../../session/model.ts';

/** Where a match is, best first. */
export type Field = 'title' | 'prompt' | 'reply' | 'tool' | 'reasoning';

/** The searchable text of one entry in one field. A tool result whose call is in an earlier chunk has no message id. */
export type Passage = readonly [position: number, messageId: string | null, field: Field, text: string];

/** A colour code ends in a letter, which would be glued to the next word. */
const uncoloured = (text: string) =>
  text.includes('\x1b') ? text.replace(/\x1b\[[\d;]*[A-Za-z]/g, '') : text;

export function conversationPassages(entries: readonly Entry[], firstPosition: number): Passage[] {
  const passages: Passage[] = [];
  for (const [at, entry] of entries.entries()) {
    if (entry.kind !== 'message') continue;
    for (const part of entry.parts) {
      if (part.type !== 'text' && part.type !== 'plan') continue;
      passages.push([
        firstPosition + at,
        entry.id,
        entry.role === 'user' ? 'prompt' : 'reply',
        uncoloured(part.text),
      ]);
    }
  }
  return passages;
}

function workText(part: Part): [Field, string][] {
  if (part.type === 'reasoning' || (part.type === 'notice' && part.kind !== 'command'))
    return [['reasoning', part.text]];
  if (part.type === 'notice') return [['tool', part.text]];
  if (part.type !== 'tool') return [];
  return [`${part.name} ${flatText(part.input)}`, part.output, part.diff].flatMap((text) =>
    text ? [['tool', text]] : [],
  );
}

/** What the agent did and thought: tool input and output, reasoning, notices. */
export function workPassages(entries: readonly Entry[], firstPosition: number): Passage[] {
  const passages: Passage[] = [];
  const callers = new Map<string | undefined, string>();
  for (const [at, entry] of entries.entries()) {
    const position = firstPosition + at;
    if (entry.kind === 'result' && entry.output)
      passages.push([position, callers.get(entry.callId) ?? null, 'tool', uncoloured(entry.output)]);
    if (entry.kind !== 'message') continue;
    for (const part of entry.parts) {
      if (part.type === 'tool') callers.set(part.callId, entry.id);
      for (const [field, text] of workText(part))
        passages.push([position, entry.id, field, uncoloured(text)]);
    }
  }
  return passages;
}

/** Adds a chunk's passages to a segment, as a document for each field. */
export function addPassages<Label>(
  builder: { add(label: Label, field: Field, texts: string[]): void },
  label: Label,
  passages: readonly Passage[],
): void {
  for (const field of new Set(passages.map((passage) => passage[2]))) {
    builder.add(
      label,
      field,
      passages.flatMap(([, , own, text]) => (own === field ? [text] : [])),
    );
  }
}
