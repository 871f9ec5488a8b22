// The conversation as files, for an agent that can only be pointed to those.
import path from 'node:path';
import type { History } from '../history/history.ts';
import { wrapContext } from '../session/attached-context.ts';

/** Agents silently cut a file that a prompt mentions, at a little more than these. */
const PART = { lines: 900, characters: 24_000 };
const LINE_PIECE = /.{1,1900}(?: |$)|.{1900}/gsu;

export function inParts(document: string): string[] {
  const parts: string[][] = [];
  let size = Infinity;
  for (const line of document.split('\n').flatMap((whole) => whole.match(LINE_PIECE) ?? [whole])) {
    if (size + line.length > PART.characters || parts.at(-1)?.length === PART.lines) {
      parts.push([]);
      size = 0;
    }
    parts.at(-1)?.push(line);
    size += line.length + 1;
  }
  return parts.map((lines) => lines.join('\n'));
}

/** In a folder of their own, which the agent may be given access to. */
export const attachedFiles = (history: History, ref: string, id: string, count: number): string[] =>
  Array.from({ length: count }, (_, at) =>
    path.join(
      history.local.sessionFolder(ref),
      `handoff-${id}`,
      count === 1 ? 'conversation.md' : `conversation-${at + 1}.md`,
    ),
  );

/** The first prompt. Transcripts fold all but the user's `request`. */
export function attachmentPrompt(mentions: readonly string[], request?: string): string {
  const where = mentions.length === 1 ? 'the file' : 'these files, in order:';
  const then = request
    ? 'and then do as the user asks below'
    : 'say briefly where things stand, and wait for the next request';
  const pointer = wrapContext(
    'Handed over',
    `The conversation so far is in ${where} ${mentions.join(' ')}\nRead it, ${then}.`,
  );
  return request ? `${pointer}\n${request}` : pointer;
}
