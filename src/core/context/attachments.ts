import fs from 'node:fs';
import path from 'node:path';
import { messageOf, RethreadError } from '../base/errors.ts';
import { isWithin } from '../base/paths.ts';
import type { History } from '../history/history.ts';
import { findMessage, type MessagePlace } from './messages.ts';
import { messageText, safeTitle } from './quoting.ts';

/** A message, or a file whose path is absolute or relative to the pack's folder. */
export type PackAttachment = MessagePlace | { readonly path: string };

const FILE_BYTES = 1024 * 1024;

function readFile(file: string): string {
  try {
    const stats = fs.statSync(file);
    if (!stats.isFile()) throw new Error('it is not a file');
    if (stats.size > FILE_BYTES) throw new Error('it is larger than 1 MB');
    const text = fs.readFileSync(file, 'utf8');
    if (text.includes('\0')) throw new Error('it is not text');
    return text;
  } catch (error) {
    throw new RethreadError('unavailable', `Cannot attach ${file}: ${messageOf(error)}.`, { cause: error });
  }
}

export function readAttachment(history: History, folder: string, attachment: PackAttachment) {
  if ('ref' in attachment) {
    const { session, message } = findMessage(history, attachment);
    return {
      id: `message:${session.ref}#${message.id}`,
      kind: 'message',
      label: `Message (${message.role}) from ${safeTitle(session)}`,
      text: messageText(message, true),
    } as const;
  }
  const file = path.resolve(folder, attachment.path);
  const name = isWithin(file, folder) ? path.relative(folder, file) : file;
  return { id: `file:${name}`, kind: 'file', label: `File ${name}`, text: readFile(file) } as const;
}
