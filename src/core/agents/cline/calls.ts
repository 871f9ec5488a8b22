// The tool calls of Cline and of the extensions made from it. Older releases had the model write them as XML in its text.
import { type JsonObject, list, object, string } from '../../base/json.ts';
import type { FileUse, Part } from '../../session/model.ts';
import {
  compactionPart,
  nameSet,
  planPart,
  reasoningPart,
  tagText,
  textPart,
  toolPart,
} from '../toolkit/parts.ts';

/** Tools by which the model only speaks to the user, each with the argument that holds its words. */
const SPOKEN = new Map([
  ['attempt_completion', 'result'],
  ['submit_and_exit', 'summary'],
  ['ask_followup_question', 'question'],
  ['plan_mode_respond', 'response'],
  ['plan_mode_response', 'response'],
  ['act_mode_respond', 'response'],
]);

const XML_TAGS =
  nameSet(`thinking execute_command read_file write_to_file replace_in_file apply_diff apply_patch
  insert_content search_and_replace search_replace edit_file delete_file search_files codebase_search list_files
  list_code_definition_names browser_action use_mcp_tool access_mcp_resource load_mcp_documentation web_fetch web_search
  new_task new_rule switch_mode update_todo_list fetch_instructions run_slash_command use_skill use_subagents condense
  summarize_task report_bug generate_image generate_explanation ${[...SPOKEN.keys()].join(' ')}`);

/** These hold a file's text, which may itself have their closing tag. */
const FILE_TEXT = nameSet('content diff args');

export const isSpoken = (tool: string): boolean => SPOKEN.has(tool);

const BLOCK_START = /(?:^|>|\[)(?:-{3,9}|<{3,9}) SEARCH>?\s*$/;
const BLOCK_MIDDLE = /^={3,}\s*$/;
const BLOCK_END = /^(?:\+{3,}|>{3,}) REPLACE\b/;
/** Roo Code opens a block with where it is in the file. */
const BLOCK_PLACE = /^(?::(?:start|end)_line:.*|-{7}\s*)$/;

/** A unified diff from SEARCH and REPLACE blocks. */
function diffOfBlocks(file: string, blocks: string): string {
  const lines = [`--- ${file}`, `+++ ${file}`];
  let mark = '';
  for (const line of blocks.split('\n'))
    if (BLOCK_START.test(line)) {
      lines.push('@@');
      mark = '-';
    } else if (mark === '-' && BLOCK_MIDDLE.test(line)) mark = '+';
    else if (BLOCK_END.test(line)) mark = '';
    else if (mark && !(lines.at(-1) === '@@' && BLOCK_PLACE.test(line))) lines.push(mark + line);
  return lines.join('\n');
}

/** The files that a call names, each with the text that applies to it. */
function filesIn(input: JsonObject): { path: string; text: string }[] {
  const named = string(input.args)?.split('<file>').slice(1) ?? [];
  return [
    { path: string(input.path ?? input.absolutePath), text: string(input.diff) ?? '' },
    ...named.map((text) => ({ path: tagText(text, 'path')?.trim(), text })),
    ...list(input.files).map((file) => ({ path: string(file) ?? string(object(file).path), text: '' })),
  ].flatMap(({ path, text }) => (path ? [{ path, text }] : []));
}

function editOf(name: string, input: JsonObject): { files?: FileUse[]; diff?: string } {
  const files = filesIn(input);
  const used = (action: FileUse['action']) => files.map(({ path }) => ({ path, action }));
  if (name === 'read_file' || name === 'read_files') return { files: used('read') };
  if (name === 'new_rule') return { files: used('edit') };
  if (name === 'apply_diff' || name === 'replace_in_file')
    return { files: used('edit'), diff: files.map(({ path, text }) => diffOfBlocks(path, text)).join('\n') };
  const [path, search, replace] = [input.path, input.search, input.replace].map(string);
  return path && search
    ? { diff: diffOfBlocks(path, `--- SEARCH\n${search}\n===\n${replace ?? ''}\n+++ REPLACE`) }
    : {};
}

const STATUSES: Partial<Record<string, string>> = { x: 'completed', '-': 'in_progress', '~': 'in_progress' };

const checklistPart = (text: string) =>
  planPart(
    Array.from(text.matchAll(/^[-* \t]*\[(.)\] *(.+)/gm), ([, mark = '', step]) => ({
      step,
      status: STATUSES[mark.toLowerCase()],
    })),
  );

export interface Call {
  readonly id: string;
  readonly name: string;
  readonly input: unknown;
}

export function callPart({ id, name, input }: Call): Part {
  const fields = object(input);
  const spoken = SPOKEN.get(name);
  if (spoken) return textPart(fields[spoken]);
  if (name === 'condense' || name === 'summarize_task') return compactionPart(fields.context);
  if (name === 'update_todo_list' && string(fields.todos)) return checklistPart(String(fields.todos));
  return toolPart({ callId: id, name, input, ...editOf(name, fields) });
}

/** The elements of a text that `isKnown`, and the text between them. One that is never closed runs to the end. */
function* elementsIn(text: string, isKnown: (tag: string) => boolean): Iterable<[tag: string, text: string]> {
  const opening = /<(\w{1,40})>/g;
  let from = 0;
  for (let found; (found = opening.exec(text));) {
    const tag = found[1]!;
    if (!isKnown(tag) || text[found.index - 1] === '`') continue;
    const closing = `</${tag}>`;
    const at = FILE_TEXT.has(tag) ? text.lastIndexOf(closing) : text.indexOf(closing, opening.lastIndex);
    const end = at < opening.lastIndex ? text.length : at;
    yield ['', text.slice(from, found.index)];
    yield [tag, text.slice(opening.lastIndex, end).replace(/^\r?\n|\r?\n$/g, '')];
    from = opening.lastIndex = end + closing.length;
  }
  yield ['', text.slice(from)];
}

/** Splits a reply into its prose, its thinking and its calls, which still lack an id. */
export function* splitXmlCalls(reply: string): Iterable<Part | Omit<Call, 'id'>> {
  for (const [name, text] of elementsIn(reply, (tag) => XML_TAGS.has(tag))) {
    if (name === '')
      yield textPart(text.replace(/\[Response interrupted by a tool use result.*\]/, '').trim());
    else if (name === 'thinking') yield reasoningPart(text);
    else yield { name, input: Object.fromEntries([...elementsIn(text, () => true)].filter(([tag]) => tag)) };
  }
}
