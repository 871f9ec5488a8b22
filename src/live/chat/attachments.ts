// A file is kept as it was sent because its content is part of the logged prompt.
import { isUtf8 } from 'node:buffer';
import { hash, randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { RethreadError } from '../../core/base/errors.ts';
import { isWithin } from '../../core/base/paths.ts';
import { writePrivateFile } from '../../core/base/replace-file.ts';
import type { SentFile } from '../../core/library/chat-log.ts';
import type { Part } from '../../core/session/model.ts';
import { maskSecrets } from '../../core/session/secrets/mask.ts';
import { type Attachment, attachmentLabel } from './model.ts';

const MEGABYTE = 1024 * 1024;
const LIMITS = { image: 10 * MEGABYTE, text: MEGABYTE };
const IMAGE_TYPES: Readonly<Record<string, string>> = {
  '.png': 'image/png',
  '.jpg': 'image/jpeg',
  '.jpeg': 'image/jpeg',
  '.gif': 'image/gif',
  '.webp': 'image/webp',
};

/** No larger file can be attached. */
export const LARGEST_FILE = LIMITS.image;

const imageTypeOf = (name: string) => IMAGE_TYPES[path.extname(name).toLowerCase()];

function checkSize(name: string, size: number): void {
  const limit = imageTypeOf(name) ? LIMITS.image : LIMITS.text;
  if (size > limit) throw new RethreadError('usage', `${name} is over the limit of ${limit / MEGABYTE} MB.`);
}

/** What is sent. Its label tells the user, and the agent, if that is not all of the file. */
function sendable(name: string, content: Buffer): { part: Part; isMasked?: boolean } {
  checkSize(name, content.length);
  const mediaType = imageTypeOf(name);
  if (mediaType) return { part: { type: 'image', mediaType, data: content.toString('base64') } };
  if (!isUtf8(content) || content.includes(0))
    throw new RethreadError('usage', `${name} is neither text nor a PNG, JPEG, GIF or WebP image.`);
  const original = content.toString();
  const text = maskSecrets(original);
  const isMasked = text !== original;
  const label = attachmentLabel({ name: maskSecrets(name), isMasked });
  return { part: { type: 'context', label, text, isFile: true }, isMasked };
}

function readFile(file: string): Buffer {
  const stats = fs.statSync(file, { throwIfNoEntry: false });
  if (!stats?.isFile()) throw new RethreadError('not-found', `There is no file ${file}.`);
  checkSize(file, stats.size);
  return fs.readFileSync(file);
}

/** The files of one tab that wait to be sent. Uploads are held in a folder, so that they outlast a restart. */
export class Outbox {
  readonly #folder: string;

  constructor(folder: string) {
    this.#folder = folder;
  }

  /** It is read when it is sent. */
  addFile(cwd: string, given: string): Attachment {
    const file = path.resolve(cwd, given);
    const name = isWithin(file, cwd) ? path.relative(cwd, file) : file;
    const content = readFile(file);
    const { isMasked } = sendable(name, content);
    return { id: randomUUID(), name, size: content.length, path: file, isMasked };
  }

  addUpload(name: string, content: Buffer): Attachment {
    const { isMasked } = sendable(name, content);
    const attachment = { id: randomUUID(), name, size: content.length, isMasked };
    this.#hold(attachment, content);
    return attachment;
  }

  #hold(attachment: Attachment, content: Buffer): void {
    writePrivateFile(this.#held(attachment), content);
  }

  #held({ id }: Attachment): string {
    return path.join(this.#folder, path.basename(id));
  }

  /** A file's digest is of the file itself, so that a change to a secret counts as a change. */
  read(attachments: readonly Attachment[]): { parts: Part[]; files: SentFile[] } {
    const files: SentFile[] = [];
    const parts = attachments.map((attachment) => {
      const content = attachment.path ? readFile(attachment.path) : fs.readFileSync(this.#held(attachment));
      if (attachment.path) files.push({ path: attachment.path, digest: hash('sha256', content) });
      return sendable(attachment.name, content).part;
    });
    return { parts, files };
  }

  /** Returns the function that writes these uploads again after they have been removed. */
  backUp(attachments: readonly Attachment[]): () => void {
    const uploads = attachments
      .filter((one) => !one.path)
      .map((one) => [one, fs.readFileSync(this.#held(one))] as const);
    return () => uploads.forEach(([one, content]) => this.#hold(one, content));
  }

  remove(attachments: readonly Attachment[]): void {
    for (const attachment of attachments) fs.rmSync(this.#held(attachment), { force: true });
  }
}
