// The `edit` tool takes one text in a language of its own, and answers with a diff that has line numbers and no headers.
import { type JsonObject, list, object, objects, string } from '../../base/json.ts';
import type { Part } from '../../session/model.ts';

/** How each language names a file. The body of one may look like the header of another, so the first that fits is taken. */
const FILE_HEADERS = [/^@@:open (.+)$/gm, /^\[(.+?)(?:#\w+)?\]$/gm, /^[¶§](.+?)(?:#\w+)?$/gm];

export function withEditedFiles(part: Part): Part {
  if (part.type !== 'tool' || part.name !== 'edit' || part.files) return part;
  const text = string(object(part.input).input) ?? '';
  for (const header of FILE_HEADERS) {
    const paths = new Set(Array.from(text.matchAll(header), ([, file = '']) => file.trim()));
    if (paths.size > 0) return { ...part, files: Array.from(paths, (path) => ({ path, action: 'edit' })) };
  }
  return part;
}

/** From the `details` of an edit's result. Files are named as the call named them, where the result tells. */
export function unifiedDiff(details: JsonObject): string | undefined {
  const files = details.perFileResults ? objects(details.perFileResults) : [details];
  const given = list(details.editedPaths);
  const diffs = files.flatMap(({ path, diff }, at) => {
    const name = string(given.length === files.length ? given[at] : path) ?? 'file';
    const lines = string(diff)?.replace(/^([-+ ]) *\d+\|/gm, '$1');
    return lines ? [`--- ${name}\n+++ ${name}\n@@\n${lines}`] : [];
  });
  return string(diffs.join('\n'));
}
