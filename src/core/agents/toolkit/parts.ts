import { flatText, isObject, type JsonObject, list, object, objects, string } from '../../base/json.ts';
import type { FileUse, ImagePart, NoticeKind, Part, PlanStep, Role, ToolPart } from '../../session/model.ts';
import { keyOf } from '../../session/stub-fields.ts';

export const textPart = (text: unknown): Part => ({ type: 'text', text: string(text) ?? '' });

export const reasoningPart = (text: unknown): Part => ({ type: 'reasoning', text: string(text) ?? '' });

export const contextPart = (label: string, text: string): Part => ({ type: 'context', label, text });

export const noticePart = (kind: NoticeKind, text: string): Part => ({ type: 'notice', kind, text });

export const compactionPart = (summary?: unknown): Part =>
  noticePart('compaction', string(summary) ?? 'Conversation compacted');
export const interruptPart = (): Part => noticePart('interrupt', 'The turn was interrupted.');

/** A plan in prose, as opposed to a list of steps. */
export const writtenPlanPart = (text: string): Part => ({ type: 'plan', text, steps: [] });

/** The key of the written plan among some parts, by which a continuation finds the session that made it. */
export function planKey(parts: readonly Part[]): string | undefined {
  const plan = parts.find((part) => part.type === 'plan' && part.steps.length === 0);
  return plan?.type === 'plan' && plan.text ? `plan ${keyOf(plan.text.trim())}` : undefined;
}

/** The role of a message that no model wrote: the user's only if it holds something typed, pasted or accepted. */
export const userOrSystem = (parts: readonly Part[]): Role =>
  parts.some((part) => part.type === 'text' || part.type === 'image' || part.type === 'plan')
    ? 'user'
    : 'system';

/** The text of a string, a `{ text }` block, or a list of those. */
export function blockText(content: unknown): string {
  if (typeof content === 'string') return content;
  const blocks = isObject(content) ? [content] : list(content);
  let joined = '';
  for (const block of blocks) {
    const text = string(block) ?? string(object(block).text);
    if (text) joined = joined ? `${joined}\n${text}` : text;
  }
  return joined;
}

/** From content blocks in the shape of MCP and ACP. */
export const imagesIn = (content: unknown): ImagePart[] =>
  objects(content)
    .filter((block) => block.type === 'image')
    .map((block) => ({ type: 'image', mediaType: string(block.mimeType), data: string(block.data) }));

/** From a `data:` URL, or else a path. */
export function imageFromUrl(url: string): ImagePart {
  const header = /^data:([\w.+/-]*);base64,/.exec(url.slice(0, 100));
  return header
    ? { type: 'image', mediaType: header[1], data: url.slice(header[0].length) }
    : { type: 'image', path: url };
}

const QUOTED_ANSWER = /"="([^]*?)"(?=, "|\. You can now| user notes:| selected preview:)/g;

/** From a question tool's output in the usual form: `User has answered your questions: "Which?"="This".` */
export const quotedAnswers = (output: string): string[] =>
  /^(?:User has answered your questions|Your questions have been answered): /.test(output)
    ? Array.from(output.matchAll(QUOTED_ANSWER), ([, answer = '']) => answer)
    : [];

/** For long lists of names, which are written apart by white space. */
export const nameSet = (names: string): ReadonlySet<unknown> => new Set(names.split(/\s+/));

/** What lies between `<tag>` and `</tag>`. */
export function tagText(text: string, tag: string): string | undefined {
  const start = text.indexOf(`<${tag}>`);
  const end = text.indexOf(`</${tag}>`, start);
  return start < 0 || end < 0 ? undefined : text.slice(start + tag.length + 2, end);
}

const PATH_KEYS = [
  'file_path',
  'filePath',
  'notebook_path',
  'absolute_path',
  'target_file',
  'path',
  'TargetFile',
  'AbsolutePath',
  'absolutePath',
];
const EDITING_TOOL = /edit|write|create|replace|patch|insert|delete/i;
const READING_TOOL = /read|view/i;
const PATCHED_FILE = /^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$/gm;
const SHELL_READ =
  /(?:^|&&|;)\s*(?:cat|head|tail|nl|bat|sed -n \S+)(?: -\S+(?: \d+)?)* ['"]?([\w./@-]*\w\.\w+)['"]?(?=\s*(?:$|[|;&]))/gm;

function pathIn(fields: JsonObject): string | undefined {
  for (const key of PATH_KEYS) if (string(fields[key])) return string(fields[key]);
  return undefined;
}

/** Agents name their tools and arguments much alike, so one set of rules finds the files for all. */
function filesUsed(name: string, input: unknown): FileUse[] {
  const fields = object(input);
  const action = EDITING_TOOL.test(name) ? 'edit' : READING_TOOL.test(name) ? 'read' : undefined;
  const path = action && pathIn(fields);
  if (action && path) return [{ path, action }];

  const text = flatText(action ? input : (fields.command ?? fields.cmd));
  const isPatch = text.includes('*** Begin Patch');
  const pattern = isPatch ? PATCHED_FILE : SHELL_READ;
  const files: FileUse[] = [];
  // Not `matchAll`, which compiles a copy of the pattern at every call.
  for (let found; (found = pattern.exec(text));)
    files.push({ path: found[1]?.trim() ?? '', action: isPatch ? 'edit' : 'read' });
  return files;
}

/** A tool call, with the files that its input names unless they are given. */
export function toolPart(call: Omit<ToolPart, 'type'>): ToolPart {
  const files = call.files ?? filesUsed(call.name, call.input);
  return files.length > 0 ? { type: 'tool', ...call, files } : { type: 'tool', ...call };
}

const STEP_MARKS = { pending: ' ', in_progress: '~', completed: 'x' };

/** From a to-do list in any of the usual shapes. */
export function planPart(items: unknown): Part {
  const steps = objects(items).map((item): PlanStep => {
    const { status } = item;
    return {
      text: string(item.content ?? item.step ?? item.subject ?? item.description ?? item.text) ?? '',
      status: status === 'in_progress' || status === 'completed' ? status : 'pending',
    };
  });
  return {
    type: 'plan',
    steps,
    text: steps.map((step) => `- [${STEP_MARKS[step.status]}] ${step.text}`).join('\n'),
  };
}
