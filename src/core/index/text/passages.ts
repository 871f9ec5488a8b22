import { flatText } from '../../base/json.ts';
import type { Entry } from '../../session/entries.ts';

/** Where a match is, best first. */
export type Field = 'title' | 'prompt' | 'reply' | 'tool' | 'reasoning';

/** The searchable text of one entry in one field. A tool result whose call is in an earlier chunk has no message id. */
export type Passage = readonly [position: number, messageId: string | null, field: Field, text: string];

/** A colour code ends in a letter, which would be glued to the next word. */
const uncoloured = (text: string) =>
  text.includes('\x1b') ? text.replace(/\x1b\[[\d;]*[A-Za-z]/g, '') : text;

export function conversationPassages(entries: readonly Entry[], firstPosition: number): Passage[] {
  const passages: Passage[] = [];
  let position = firstPosition - 1;
  for (const entry of entries) {
    position++;
    if (entry.kind !== 'message') continue;
    for (const part of entry.parts) {
      if (part.type !== 'text' && part.type !== 'plan') continue;
      const field = entry.role === 'user' && part.type === 'text' ? 'prompt' : 'reply';
      passages.push([position, entry.id, field, uncoloured(part.text)]);
    }
  }
  return passages;
}

/** What the agent did and thought: tool input and output, reasoning, notices. */
export function toolPassages(entries: readonly Entry[], firstPosition: number): Passage[] {
  const passages: Passage[] = [];
  const callers = new Map<string | undefined, string>();
  let position = firstPosition;
  const add = (id: string | null, field: Field, text: string | undefined) =>
    text && passages.push([position, id, field, uncoloured(text)]);
  for (const entry of entries) {
    if (entry.kind === 'result') add(callers.get(entry.callId) ?? null, 'tool', entry.output);
    else if (entry.kind === 'message') {
      for (const part of entry.parts) {
        if (part.type === 'reasoning') add(entry.id, 'reasoning', part.text);
        if (part.type === 'notice')
          add(entry.id, part.kind === 'compaction' ? 'reasoning' : 'tool', part.text);
        if (part.type !== 'tool') continue;
        callers.set(part.callId, entry.id);
        add(entry.id, 'tool', `${part.name} ${flatText(part.input)}`);
        add(entry.id, 'tool', part.output);
        add(entry.id, 'tool', part.diff);
      }
    }
    position++;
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
      passages.filter((passage) => passage[2] === field).map((passage) => passage[3]),
    );
  }
}
