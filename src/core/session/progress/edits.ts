// What a tool call wrote to files. Agents name their tools' arguments much alike, so one set of rules serves all.
import { flatText, type JsonObject, object, objects, parseJson, string } from '../../base/json.ts';
import type { ToolPart, ToolResult } from '../model.ts';
import { commandOf } from './calls.ts';

export interface Edit {
  /** As the agent gave it, so it may be relative to the session's folder. */
  readonly path: string;
  /** As in a unified diff, each starts with `+`, `-` or a space, or with `@` between hunks. Empty if not recorded. */
  readonly lines: readonly string[];
  /** Made by a command, which may have written the file even though it failed. */
  readonly isByShell?: true;
}

const NEW_TEXT = 'new_string newString new_str newStr newText new_text after ReplacementContent'.split(' ');
const OLD_TEXT = 'old_string oldString old_str oldStr oldText old_text before TargetContent'.split(' ');
const WHOLE_TEXT = 'content contents file_text fileText text insert_text code_edit CodeContent'.split(' ');

const PATCH_START = '*** Begin Patch';
const PATCH_HEADER = /^\*\*\* (?:(?:Add|Update|Delete) File|(Move to)): (.+)/;
const PATCH_LITERAL = /"\*\*\* Begin Patch\\n[^\n]*?\*\*\* End Patch(?:\\n)?"/g;
const REFUSED =
  /^(?:apply_patch (?:verification )?failed|patch rejected|Failed to apply patch|aborted by user)/;

const HERE_DOCUMENT = /(?<!<)<<-?\s*(['"]?)(\w+)\1/;
const WRITTEN_FILE = /(?:\bcat\b[^|;&>]*>>?|\btee(?: -a)? )\s*['"]?([^\s'"<>|;&]+)/;
const CHANGE_FOLDER = /(?:^|&&|;)\s*cd ['"]?([^\s'"<>|;&$]+)/;

const textIn = (fields: JsonObject, keys: readonly string[]) =>
  keys.map((key) => fields[key]).find((value) => typeof value === 'string');

const marked = (mark: string, text: string | undefined) =>
  text ? text.split('\n').map((line) => mark + line) : [];

const inFolder = (folder: string | undefined, file: string) =>
  folder && !/^(?:[\\/~]|\w:)/.test(file) ? `${folder}/${file}` : file;

/** The files of a unified diff, with the names in its `+++` and `---` lines. */
export function filesOfDiff(diff: string): { path: string; formerPath: string; lines: string[] }[] {
  const edits: ReturnType<typeof filesOfDiff> = [];
  const nameIn = (header: string) => header.slice(4).split('\t')[0]!;
  const lines = diff.split('\n');
  for (let at = 0; at < lines.length; at++) {
    const line = lines[at]!;
    if (line.startsWith('--- ') && lines[at + 1]?.startsWith('+++ '))
      edits.push({ path: nameIn(lines[++at]!), formerPath: nameIn(line), lines: [] });
    else if (/^[-+ @]/.test(line)) edits.at(-1)?.lines.push(line);
  }
  return edits;
}

/** Reads the format of Codex's `apply_patch`, which other agents have taken up. */
function filesOfPatch(patch: string, folder: string | undefined): Edit[] {
  const edits: { path: string; lines: string[] }[] = [];
  let current: (typeof edits)[number] | undefined;
  for (const line of patch.split('\n')) {
    const [, isMove, file] = PATCH_HEADER.exec(line) ?? [];
    if (file && isMove && current) current.path = inFolder(folder, file.trim());
    else if (file) edits.push((current = { path: inFolder(folder, file.trim()), lines: [] }));
    else if (line.startsWith('*** End Patch')) current = undefined;
    else if (/^[-+ @]/.test(line)) current?.lines.push(line);
  }
  return edits;
}

/** Patches stand in the input as they are, or as string literals in a script that calls the tool. */
function patchesIn(text: string): string {
  if (!text.includes(`${PATCH_START}\\n`)) return text;
  return (text.match(PATCH_LITERAL) ?? []).map((literal) => string(parseJson(literal))).join('\n');
}

/** Finds `cat > FILE <<END` and `tee FILE <<END`. */
function hereDocumentsIn(command: string, startFolder: string | undefined): Edit[] {
  const edits: Edit[] = [];
  const lines = command.split('\n');
  let folder = startFolder;
  for (let at = 0; at < lines.length; at++) {
    const line = lines[at]!.slice(0, 1000);
    const changedTo = CHANGE_FOLDER.exec(line)?.[1];
    if (changedTo) folder = inFolder(folder, changedTo);
    const delimiter = HERE_DOCUMENT.exec(line)?.[2];
    if (!delimiter) continue;
    const body: string[] = [];
    while (++at < lines.length && lines[at]!.trim() !== delimiter) body.push(`+${lines[at]}`);
    const file = WRITTEN_FILE.exec(line)?.[1];
    if (file) edits.push({ path: inFolder(folder, file), lines: body, isByShell: true });
  }
  return edits;
}

function linesOfInput(fields: JsonObject): string[] {
  const { ReplacementChunks, edits = ReplacementChunks } = fields;
  return [fields, ...objects(parseJson(edits) ?? edits)].flatMap((one) => [
    '@',
    ...marked('-', textIn(one, OLD_TEXT)),
    ...marked('+', textIn(one, NEW_TEXT) ?? textIn(one, WHOLE_TEXT)),
  ]);
}

export const hasFailed = ({ isError, output = '' }: ToolResult): boolean =>
  isError === true || REFUSED.test(output.slice(0, 100));

/** What a call changed, or would have: see `hasFailed`. */
export function editsOf(call: ToolPart): Edit[] {
  const fields = object(call.input);
  const command = commandOf(call);
  const folder = string(fields.workdir);
  const edited = call.files?.filter(({ action }) => action === 'edit') ?? [];
  const isScript = typeof call.input === 'string';
  if (command === undefined && edited.length === 0 && !isScript) return [];

  const namesFile = edited.length === 1 && Object.values(fields).includes(edited[0]?.path);
  const text = namesFile && fields.patch === undefined ? '' : (command ?? flatText(call.input));
  if (text.includes(PATCH_START)) {
    const patched = filesOfPatch(patchesIn(text), folder);
    if (command !== undefined) return patched.map((edit) => ({ ...edit, isByShell: true }));
    // Other edit languages borrow the envelope, and name their files in their own way.
    if (patched.length > 0) return patched;
  }
  if (command !== undefined && edited.length === 0)
    return command.includes('<<') ? hereDocumentsIn(command, folder) : [];
  // Such a tool may also view files.
  if (fields.command === 'view') return [];

  // A diff has whole lines and their neighbours, where the input may have part of a line or the whole file.
  const diffs = call.diff ? filesOfDiff(call.diff) : [];
  return edited.map(({ path }) => {
    const diff = edited.length === 1 ? diffs[0] : diffs.find((one) => one.path === path);
    return { path, lines: diff?.lines ?? linesOfInput(fields) };
  });
}
