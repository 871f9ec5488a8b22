// Tells what an earlier revision of a session said that a later one no longer says.
import { checksum } from '../base/bytes.ts';
import { flatText } from '../base/json.ts';
import type { Entry, MessageEntry, ResultEntry } from './entries.ts';
import { type Part, textOf, type ToolResult } from './model.ts';

/** Entries that only earlier revisions have are numbered from here, apart from those of the session as it is now. */
export const FIRST_EARLIER_POSITION = 2 ** 30;

/** Messages that only Rethread's chat log has are indexed in the same way, and numbered from here. */
export const FIRST_LOGGED_POSITION = 2 ** 30 + 2 ** 29;

const resultTexts = ({ output, diff, images = [] }: ToolResult) => [
  output,
  diff,
  ...images.map(({ data }) => data),
];

function textsOfPart(part: Part): string[] {
  const texts =
    part.type === 'tool'
      ? [flatText(part.input), ...resultTexts(part)]
      : [part.type === 'image' ? part.data : part.text];
  return texts.filter((text): text is string => Boolean(text));
}

function textsOfEntry(entry: Entry): string[] {
  if (entry.kind === 'message') return entry.parts.flatMap(textsOfPart);
  return entry.kind === 'result' ? textsOfPart({ ...entry, type: 'tool', name: '' }) : [];
}

const fingerprint = (text: string) => (text.length % 2 ** 20) * 2 ** 32 + checksum(text);

const ownerOf = (entry: Entry) => (entry.kind === 'result' ? entry.callId : 'id' in entry ? entry.id : '');

/** A set of texts that holds only their fingerprints, so that a log of gigabytes fits. */
export class KnownTexts {
  readonly #fingerprints = new Set<number>();
  /** By message or call. A text that one of these starts with was only an unfinished form of it. */
  readonly #streamed = new Map<string, string[]>();

  /** `isStreamed`: the agent rewrites these entries as they grow. Their texts are then held whole. */
  add(entries: readonly Entry[], isStreamed = false): void {
    for (const entry of entries) {
      const texts = textsOfEntry(entry);
      for (const text of texts) this.#fingerprints.add(fingerprint(text));
      if (isStreamed)
        this.#streamed.set(ownerOf(entry), texts.concat(this.#streamed.get(ownerOf(entry)) ?? []));
    }
  }

  /** Whether the entry says something that is not known. */
  lacks(entry: Entry): boolean {
    const finished = this.#streamed.get(ownerOf(entry)) ?? [];
    return textsOfEntry(entry).some(
      (text) =>
        !this.#fingerprints.has(fingerprint(text)) && !finished.some((whole) => whole.startsWith(text)),
    );
  }
}

const lineFingerprints = (text: string) =>
  text
    .split('\n')
    .map((line) => line.replace(/[^\p{L}\p{N}]+/gu, ''))
    .filter(Boolean)
    .map(fingerprint);

/** A conversation's lines, by their letters and digits. Two formats of one agent join and space the same text differently. */
export class KnownLines {
  readonly #fingerprints = new Set<number>();

  add(text: string): void {
    for (const line of lineFingerprints(text)) this.#fingerprints.add(line);
  }

  lacks(text: string): boolean {
    return lineFingerprints(text).some((line) => !this.#fingerprints.has(line));
  }
}

/**
 * Gives a filter for the entries of a copy in another format, to be called on each in order. Tool text cannot be compared
 * across formats, so it passes what follows a prompt or reply that is not known, up to the next one that is.
 */
export function inUnknownTurns(known: KnownLines): (entry: Entry) => boolean {
  let isUnknown = false;
  return (entry) => {
    const text = entry.kind === 'message' ? textOf(entry.parts).trim() : '';
    if (text) isUnknown = known.lacks(text);
    return isUnknown;
  };
}

/** A result whose call is not shown with it becomes a message of its own. */
const asMessage = ({ callId, output, isError, diff, images }: ResultEntry): MessageEntry => ({
  kind: 'message',
  id: callId,
  role: 'assistant',
  parts: [{ type: 'tool', name: 'Result', output, isError, diff, images }],
});

/**
 * The entries of one chunk that say something unknown, each call with its result. They stand outside the session's
 * tree, under ids of their own, since the session may have the same id with other words.
 */
export function unknownEntries(entries: readonly Entry[], known: KnownTexts, firstPosition: number): Entry[] {
  const lacking = new Set(entries.filter((entry) => known.lacks(entry)));
  const lackingResults = new Set(
    [...lacking].flatMap((entry) => (entry.kind === 'result' ? entry.callId : [])),
  );
  const shownCalls = new Set<string>();
  const taken: Entry[] = [];
  const take = ({ id, role, parts, time, model }: MessageEntry) => {
    const number = firstPosition - FIRST_EARLIER_POSITION + taken.length;
    taken.push({ kind: 'message', id: `${id}~${number}`, role, parts, time, model });
  };
  for (const entry of entries) {
    if (entry.kind === 'message') {
      const calls = entry.parts.flatMap((part) => (part.type === 'tool' ? (part.callId ?? []) : []));
      if (!lacking.has(entry) && !calls.some((call) => lackingResults.has(call))) continue;
      for (const call of calls) shownCalls.add(call);
      take(entry);
    } else if (entry.kind === 'result') {
      if (shownCalls.has(entry.callId)) taken.push({ ...entry, outputFile: undefined });
      else if (lacking.has(entry)) take(asMessage(entry));
    }
  }
  return taken;
}
