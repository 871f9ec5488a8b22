// The JSON export. docs/export.schema.json is made from this.
import * as z from 'zod';
import { PORTABLE_PATH } from '../../base/paths.ts';
import type { ChatRecord } from '../../library/chat-log.ts';
import { BLOCK_SIZE } from '../../library/originals/originals.ts';
import { EXPORT_FORMAT, EXPORT_VERSION, PORTABLE_ID } from './format.ts';

const text = z.string();
const count = z.int().nonnegative();
const instant = z.iso.datetime({ offset: true });
const epochMs = z.number().min(0).max(Date.UTC(9999, 0));
const relation = z.enum(['fork', 'subagent', 'handoff', 'continuation']);

const name = text.max(64).regex(/^\w[\w.-]*$/, 'must be made of letters, digits, dots and dashes');
const id = text.regex(PORTABLE_ID, 'must have 1 to 255 characters, and no slash');
const relativePath = text.regex(PORTABLE_PATH, 'must be a relative path with "/" and without ".."');

const image = z.object({
  type: z.literal('image'),
  mediaType: text.optional(),
  data: text.optional(),
  path: text.optional(),
});

const part = z.discriminatedUnion('type', [
  z.object({ type: z.literal('text'), text }),
  z.object({ type: z.literal('reasoning'), text }),
  z.object({ type: z.literal('context'), label: text, text, isFile: z.literal(true).optional() }),
  z.object({
    type: z.literal('notice'),
    kind: z.enum(['command', 'compaction', 'interrupt', 'error', 'info']),
    text,
  }),
  z.object({
    type: z.literal('plan'),
    text,
    steps: z.array(z.object({ text, status: z.enum(['pending', 'in_progress', 'completed']) })),
  }),
  z.object({
    type: z.literal('tool'),
    name: text,
    callId: text.optional(),
    input: z.unknown().optional(),
    files: z.array(z.object({ path: text, action: z.enum(['read', 'edit']) })).optional(),
    output: text.optional(),
    isError: z.boolean().optional(),
    diff: text.optional(),
    images: z.array(image).optional(),
    subagent: text.optional(),
  }),
  image,
]);

export const messageSchema = z.object({
  id: text.min(1),
  role: z.enum(['user', 'assistant', 'system']),
  parts: z.array(part),
  time: instant.optional(),
  model: text.optional(),
});

const tokens = z.object({
  input: z.number(),
  output: z.number(),
  cacheRead: z.number(),
  cacheWrite: z.number(),
});

const session = z.object({
  ref: text.max(400),
  agent: name,
  id,
  title: text,
  cwd: text.nullable(),
  parent: text.nullable(),
  relation: relation.nullish(),
  createdAt: instant,
  updatedAt: instant,
  branch: text.nullish(),
  model: text.nullish(),
  tokens: tokens.optional(),
  scripted: z.boolean().optional(),
  promptsOnly: z.boolean().optional(),
});

const marks = z
  .object({
    title: text,
    favorite: z.boolean(),
    archived: z.boolean(),
    parent: text,
    relation,
  })
  .partial();

const facts = z
  .object({
    id,
    cwd: text,
    name: text,
    suggestedTitle: text,
    branch: text,
    parent: text,
    relation,
    createdAt: epochMs,
    updatedAt: epochMs,
    model: text,
    scripted: z.boolean(),
    archived: z.boolean(),
    promptsOnly: z.boolean(),
  })
  .partial()
  .describe('What the agent records about a session outside its logs.');

export const blockSchema = z.object({
  crc32: count.describe('Of the compressed bytes.'),
  data: text.describe(`Base64 of Brotli of at most ${BLOCK_SIZE} bytes.`),
});

const file = z.object({
  path: relativePath,
  name: text.optional().describe('For a log whose name is not its path.'),
  pieces: z
    .array(z.object({ block: count, length: count.min(1).max(BLOCK_SIZE) }))
    .describe('The content is the first `length` bytes of each of these blocks, in order.'),
});

const revision = z.object({
  keptAt: epochMs,
  source: z.object({
    id,
    key: text.min(1).optional().describe('Where it differs from that of the originals.'),
    modifiedAt: epochMs,
    paths: z.array(relativePath),
    facts: facts.optional(),
  }),
  facts,
  logs: z.array(
    z.object({
      path: relativePath,
      name: text.optional(),
      shape: z.enum(['lines', 'document', 'text', 'rows', 'extract']).optional(),
      limit: count.optional(),
      isBase: z.boolean().optional(),
    }),
  ),
  files: z.array(file).describe("Logs and side files, with paths relative to the agent's store."),
});

const chatRecord = z.discriminatedUnion('type', [
  z.object({ type: z.literal('session'), version: z.literal(1), cwd: text, time: instant }),
  z.object({ type: z.literal('title'), title: text }),
  z.object({
    type: z.literal('prompt'),
    message: messageSchema,
    after: text.optional(),
    files: z.array(z.object({ path: text, digest: text })),
  }),
  z.object({ type: z.literal('message'), message: messageSchema }),
  z.object({ type: z.literal('chunk'), id: text, kind: z.enum(['text', 'reasoning']), text }),
  z.object({ type: z.literal('end'), outcome: z.enum(['done', 'cancelled', 'failed', 'interrupted']) }),
]) satisfies z.ZodType<ChatRecord>;

const originals = z.object({
  format: name,
  key: text.min(1),
  revisions: z.array(revision).min(1).describe('Oldest first.'),
});

/** What sync checks in the same way. */
export const shapes = { name, id, count, epochMs, relativePath, relation, facts, logs: revision.shape.logs };

const note = z.object({
  project: text.describe("The path of the project's main worktree."),
  text,
  ref: text.nullable(),
  messageId: text.nullable(),
  updatedAt: instant,
});

const folder = z.object({
  path: text.min(1).describe('As the agent recorded it.'),
  movedTo: text.min(1).nullable(),
  root: text.min(1).describe("The path of its project's main worktree."),
  worktree: text.describe('The worktree that it lay in.'),
  subfolder: text.describe('Its place within that worktree.'),
  branch: text.nullable().describe('Of a linked worktree.'),
  refs: z.array(text).describe('The sessions that ran in it.'),
});

export const entrySchema = z.object({
  session,
  messages: z
    .array(messageSchema)
    .optional()
    .describe('The current branch. A backup has the originals instead.'),
  marks: marks.optional(),
  usage: z
    .array(
      z.object({
        time: instant.optional(),
        tokens,
        model: text.optional(),
        cacheWriteHour: z.number().min(0).optional(),
        cost: z.number().min(0).optional().describe("The agent's own figure, in US dollars."),
        isTotal: z.boolean().optional().describe('The sum of several requests.'),
      }),
    )
    .optional()
    .describe('With messages: what each request of the session used.'),
  originals: originals.optional(),
  otherCopies: z
    .array(originals)
    .optional()
    .describe('Copies that are kept but not shown, as in an earlier format.'),
  chatLog: z.array(chatRecord).optional().describe('What Rethread recorded of chats in this session.'),
  ownFiles: z.array(file).optional().describe("Rethread's own files of it, such as saved screens."),
  blocks: z.array(blockSchema).optional(),
  failure: text.optional().describe('Why the session breaks off. It is not imported.'),
});

export const exportSchema = z
  .object({
    format: z.literal(EXPORT_FORMAT),
    version: z.literal(EXPORT_VERSION),
    exportedAt: instant,
    masked: z.boolean(),
    deleted: z.array(text).optional().describe('In a backup: the refs of deleted sessions.'),
    deletedUpTo: z
      .record(text, instant)
      .optional()
      .describe('By ref, the last activity of a deleted session. Without one, `exportedAt` counts.'),
    notes: z.array(note).optional().describe('In a backup: project memory.'),
    folders: z
      .array(folder)
      .optional()
      .describe('In a backup: the folders that moved, or lie within a project.'),
    sessions: z.array(entrySchema).describe('A session is followed by its subagents.'),
  })
  .meta({ title: 'Rethread export' });

export type ExportEntry = z.infer<typeof entrySchema>;
export type ExportHeader = Omit<z.infer<typeof exportSchema>, 'sessions'>;
export type ExportedOriginals = z.infer<typeof originals>;
export type ExportedRevision = z.infer<typeof revision>;
export type ExportedFile = z.infer<typeof file>;
export type ExportedBlock = z.infer<typeof blockSchema>;
