// What arrives is checked as an import is: a device with the key may still be faulty, or run a later release.
import * as z from 'zod';
import { type Bytes, decompress } from '../../base/bytes.ts';
import { RethreadError } from '../../base/errors.ts';
import type { JournalEvent } from '../../library/journal.ts';
import { intactPayload, scanFrames } from '../../library/originals/frames.ts';
import { BLOCK_SIZE, ORIGINALS_VERSION } from '../../library/originals/originals.ts';
import type { StreamDescription } from '../../library/sync/streams.ts';
import { shapes } from '../export/schema.ts';
import { type Batch, SYNC_VERSION } from './format.ts';

const JSON_LIMIT = 256 * 1024 * 1024;
const NEWER = 'was written by a newer Rethread. Upgrade to read it';

const { name, id, count, epochMs, relativePath, relation, logs } = shapes;
const text = z.string();
const hex = (length: number) => text.regex(new RegExp(`^[\\da-f]{${length}}$`));
const packKey = text.regex(/^[\da-f]{32}\/data\/[\da-f]{32}$/);
const device = z.uuid();
const key = text.min(1).refine((value) => !/(?:^|[\\/])\.\.(?:$|[\\/])/.test(value), 'must not have ".."');

const projectPlace = z.object({
  path: text,
  home: text,
  keys: z.array(text),
  rootCommit: text.nullable(),
  origin: text.nullable(),
});

/** By kind and field. Those of a later release are stored and passed on, and mean nothing here. */
const VALUES = new Map<string, z.ZodType>(
  Object.entries({
    'session title': text,
    'session favorite': z.boolean(),
    'session archived': z.boolean(),
    'session deleted': z.boolean(),
    'session lastActiveAt': z.number(),
    'session parent': text,
    'session relation': relation,
    'session forkedAt': epochMs,
    'session supersededBy': text,
    'session supersededAt': z.number(),
    'deletion root': text,
    'device name': text.max(64),
    'project place': projectPlace,
    parted: count,
    note: text,
  }),
);

const event = z
  // A clock must leave room to count on.
  .object({ kind: text, key: text, field: text, value: z.unknown(), device, clock: count.max(2 ** 52) })
  .refine(
    ({ kind, field, value }) =>
      value === null ||
      (value !== undefined &&
        ((VALUES.get(`${kind} ${field}`) ?? VALUES.get(kind))?.safeParse(value).success ?? true)),
    'has a value of the wrong type',
  );

const stream = z.object({
  id: hex(24),
  device,
  agent: name,
  format: name,
  size: count.min(1),
  tail: text,
  contentHash: text.min(1),
  activeAt: z.number(),
  workplace: z
    .object({
      cwd: text,
      project: text,
      subfolder: relativePath.or(z.literal('')),
      commit: hex(40).or(hex(64)).optional(),
    })
    .optional(),
});

const piece = z.tuple([hex(24), count, count]).refine(([, start, end]) => start < end, 'must not be empty');
const packKeys = z.array(packKey).optional();

const batch = z.object({
  version: count,
  device,
  previous: text,
  time: epochMs,
  running: z.array(text),
  streams: z.array(stream).optional(),
  packs: z
    .array(z.object({ key: packKey, hash: hex(64), pieces: z.array(piece), hasTexts: z.boolean() }))
    .optional(),
  conditions: z.object({ doubted: packKeys, lost: packKeys, dropped: packKeys }).optional(),
  events: z.array(event).optional(),
  doubts: z.array(z.tuple([hex(32), count])).optional(),
  restates: z
    .array(z.object({ id: hex(32), device, number: count, mac: text, time: epochMs, isClosed: z.boolean() }))
    .optional(),
});

const facts = shapes.facts.extend({
  movedTo: text.optional(),
  otherFolders: z.array(text).optional(),
  summaries: z.record(text, text).optional(),
  handsOver: text.optional(),
  takesOver: text.optional(),
});

/** A side file's path is checked when it is put back, since a session may well have one that no other system can hold. */
const commit = z.object({
  revision: count.min(1),
  keptAt: epochMs,
  previous: count,
  source: z.object({
    key,
    id,
    stamp: text,
    modifiedAt: epochMs,
    size: z.number(),
    paths: z.array(relativePath),
    facts: facts.optional(),
  }),
  facts,
  logs,
  changes: z.array(
    z.object({
      name: text,
      path: text,
      keep: count,
      add: z.array(z.tuple([count, count.max(BLOCK_SIZE), count])),
    }),
  ),
});

const header = z.object({
  codec: z.literal('brotli'),
  store: z.object({ agent: name, format: name, profile: text.max(200) }),
  key,
});

/** The message of either goes after the name of what it is about. */
const invalid = (why: string) => new RethreadError('damaged', `is not valid: ${why}`);
const newer = () => new RethreadError('refused', NEWER);

function jsonOf(read: () => Buffer): unknown {
  try {
    return JSON.parse(read().toString());
  } catch {
    throw invalid('it holds no JSON of a size that can be read');
  }
}

function checked<T>(schema: z.ZodType<T>, value: unknown): T {
  const { data, error } = schema.safeParse(value);
  if (!error) return data;
  throw invalid(`${error.issues[0]?.path.join('.')}: ${error.issues[0]?.message}`);
}

const versioned = z.object({ version: count });

export function parseBatch(packed: Buffer): Batch {
  const value = jsonOf(() => decompress(packed, JSON_LIMIT));
  if (checked(versioned, value).version > SYNC_VERSION) throw newer();
  return checked(batch, value);
}

export const parseTexts = (packed: Buffer): JournalEvent[] =>
  checked(
    z.array(event),
    jsonOf(() => decompress(packed, JSON_LIMIT)),
  );

/** Checks the frames of a mirror that end after `from`, before they are written. Readers step over damaged ones. */
export function checkMirror(file: Bytes, from: number, { agent, format }: StreamDescription): void {
  const { frames } = scanFrames(file);
  for (const [place, { kind, at }] of frames.entries()) {
    const payload = kind !== 'B' && (frames[place + 1]?.at ?? Infinity) > from && intactPayload(file, at);
    if (!payload) continue;
    // A chain of commits that pointed forward could be a loop.
    if (
      kind === 'C' &&
      checked(
        commit,
        jsonOf(() => decompress(payload, JSON_LIMIT)),
      ).previous >= at
    )
      throw invalid('a commit builds on a later one');
    if (kind !== 'H') continue;
    const value = jsonOf(() => payload);
    if (checked(versioned, value).version > ORIGINALS_VERSION) throw newer();
    const { store } = checked(header, value);
    if (store.agent !== agent || store.format !== format)
      throw invalid('it is of another agent than it was said to be');
  }
}
