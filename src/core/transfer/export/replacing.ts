// What an export would destroy by replacing an earlier one.
import fs from 'node:fs';
import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import { parseJson } from '../../base/json.ts';
import { counted } from '../../session/labels.ts';
import { EXPORT_FORMAT } from './format.ts';

const READ_SIZE = 4 * 1024 * 1024;
/** Longer than a session's fields before its ref, so that none is missed between two reads. */
const OVERLAP = 32 * 1024;

// Parsing a backup of gigabytes would take minutes. Quotes in text are escaped, so these match only keys.
const IS_EXPORT = new RegExp(`^\\s*\\{[^]*?"format"\\s*:\\s*"${EXPORT_FORMAT}"`);
const IS_UNMASKED = /"masked"\s*:\s*false/;
const HAS_DELETIONS = /"deleted"\s*:\s*\[/;
const SESSION_REF = /"session"\s*:\s*\{[^]{0,30000}?"ref"\s*:\s*("(?:[^"\\]|\\.)*")/g;

/** Undefined for any other file than a JSON export. */
async function surveyExport(file: string): Promise<{ isBackup: boolean; refs: Set<unknown> } | undefined> {
  const refs = new Set<unknown>();
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  let isBackup: boolean | undefined;
  let text = '';
  for await (const bytes of fs.createReadStream(file, {
    highWaterMark: READ_SIZE,
  }) as AsyncIterable<Buffer>) {
    decoder ??= new TextDecoder(getBOMEncoding(bytes) ?? 'utf-8');
    text = text.slice(-OVERLAP) + decoder.decode(bytes, { stream: true });
    if (isBackup === undefined && !IS_EXPORT.test(text)) return undefined;
    isBackup ??= IS_UNMASKED.test(text) && HAS_DELETIONS.test(text);
    for (const [, ref = ''] of text.matchAll(SESSION_REF)) refs.add(parseJson(ref));
  }
  return isBackup === undefined ? undefined : { isBackup, refs };
}

/** The start of a sentence on what would be lost, if `file` is a backup or a larger export. `refs` are those written whole. */
export async function lossByReplacing(
  file: string,
  { refs, full }: { readonly refs: ReadonlySet<unknown>; readonly full: boolean },
): Promise<string | undefined> {
  const earlier = await surveyExport(file);
  if (!earlier || (!earlier.isBackup && earlier.refs.size <= Math.max(1, refs.size))) return undefined;
  const lacking = [...earlier.refs].filter((ref) => !refs.has(ref)).length;
  const kind = earlier.isBackup ? 'a backup' : 'an export';
  if (lacking > 0) return `${file} is ${kind} with ${counted(lacking, 'session')} that this export lacks`;
  return full || earlier.refs.size === 0 ? undefined : `${file} is ${kind}, and this export has no originals`;
}
