import fs from 'node:fs';
import nodePath from 'node:path';
import zlib from 'node:zlib';
import type { ImportedRecord, ImportedUsage } from '../../agents/imported.ts';
import { type Bytes, checksum, fileBytes, joinedBytes } from '../../base/bytes.ts';
import { codeOf } from '../../base/errors.ts';
import { createPrivateFolder, PRIVATE_FILE } from '../../base/private-files.ts';
import { BLOCK_SIZE } from '../../library/originals/originals.ts';
import { RECORD_LIMIT } from '../../reading/records.ts';
import type { ExportedBlock, ExportedFile } from '../export/schema.ts';
import { Fault } from './fault.ts';

/** Identical blocks are shared, but no real file is made of so few. */
const MAX_REPEATS = 1000;
const COPY_SIZE = 4 * 1024 * 1024;

/** Holds the bulk of one session on disk while the rest of it is read. The caller closes it. */
export class Spool {
  readonly #messageFile: string;
  readonly #messages: number;
  readonly #blocks: number;
  readonly #places: { at: number; size: number }[] = [];
  /** Each message's time, or that of the last one before it with a time, and its size. */
  readonly #records: { time: number; size: number }[] = [];
  readonly #unwritten: Buffer[] = [];
  #unwrittenBytes = 0;
  #end = 0;

  constructor(stem: string) {
    this.#messageFile = `${stem}.messages`;
    this.#messages = fs.openSync(this.#messageFile, 'w', PRIVATE_FILE);
    this.#blocks = fs.openSync(`${stem}.blocks`, 'w+', PRIVATE_FILE);
  }

  addMessage(record: Extract<ImportedRecord, { id: string }>, where: string): void {
    const line = Buffer.from(`${JSON.stringify(record)}\n`);
    if (line.length > RECORD_LIMIT) throw new Fault(where, `is larger than ${RECORD_LIMIT / 2 ** 20} MB`);
    this.#unwritten.push(line);
    this.#records.push({ time: record.time ?? this.#records.at(-1)?.time ?? -Infinity, size: line.length });
    if ((this.#unwrittenBytes += line.length) > BLOCK_SIZE) this.#writeRecords();
  }

  #writeRecords(): void {
    fs.writeFileSync(this.#messages, Buffer.concat(this.#unwritten.splice(0)));
    this.#unwrittenBytes = 0;
  }

  /**
   * The messages, each followed by the usage from its time on, since tokens count for the time of the message before
   * them. Usage without a time goes first. The caller closes it.
   */
  records(usage: readonly ImportedUsage[] = []): Bytes {
    this.#writeRecords();
    const messages = fileBytes(this.#messageFile);
    if (usage.length === 0) return messages;
    const file = `${this.#messageFile}-with-usage`;
    const out = fs.openSync(file, 'w', PRIVATE_FILE);
    try {
      let [next, copied, end] = [0, 0, 0];
      const copyUpTo = (limit: number) => {
        for (; copied < limit; copied = Math.min(limit, copied + COPY_SIZE))
          fs.writeFileSync(out, messages.read(copied, Math.min(limit, copied + COPY_SIZE)));
      };
      for (const request of usage.toSorted((a, b) => (a.time ?? 0) - (b.time ?? 0))) {
        const { time } = request;
        for (let record; time !== undefined && (record = this.#records[next]) && record.time <= time; next++)
          end += record.size;
        copyUpTo(end);
        fs.writeFileSync(out, `${JSON.stringify(request)}\n`);
      }
      copyUpTo(messages.size);
    } finally {
      fs.closeSync(out);
      messages.close();
    }
    return fileBytes(file);
  }

  addBlock({ crc32, data }: ExportedBlock, where: string): void {
    const compressed = Buffer.from(data, 'base64');
    if (checksum(compressed) !== crc32) throw new Fault(where, 'is damaged: its checksum does not match');
    let block: Buffer;
    try {
      block = zlib.brotliDecompressSync(compressed, { maxOutputLength: BLOCK_SIZE, chunkSize: 1 << 16 });
    } catch {
      throw new Fault(where, `is not Brotli of at most ${BLOCK_SIZE} bytes`);
    }
    fs.writeFileSync(this.#blocks, block);
    this.#places.push({ at: this.#end, size: block.length });
    this.#end += block.length;
  }

  /** Valid until this is closed. */
  bytes({ path, pieces }: ExportedFile, where: string): Bytes {
    let end = 0;
    const ranges = pieces.map(({ block, length }) => {
      const place = this.#places[block];
      if (!place || length > place.size)
        throw new Fault(where, `lacks block ${block}, or its end, for ${path}`);
      return { at: place.at, start: end, end: (end += length) };
    });
    if (end > this.#end * MAX_REPEATS)
      throw new Fault(where, `repeats its blocks over ${MAX_REPEATS} times in ${path}`);
    return joinedBytes(ranges, (range) => {
      const data = Buffer.allocUnsafe(range.end - range.start);
      return data.subarray(0, fs.readSync(this.#blocks, data, 0, data.length, range.at));
    });
  }

  /** Writes a file's content under a folder. */
  extract(file: ExportedFile, folder: string, where: string): void {
    const bytes = this.bytes(file, where);
    const target = nodePath.join(folder, file.path);
    try {
      createPrivateFolder(nodePath.dirname(target));
      fs.writeFileSync(target, '', { mode: PRIVATE_FILE });
    } catch (error) {
      if (!['EEXIST', 'ENOTDIR', 'EISDIR', 'ENAMETOOLONG'].includes(String(codeOf(error)))) throw error;
      throw new Fault(where, `has a path that cannot be a file's: ${file.path}`);
    }
    for (let at = 0; at < bytes.size; at += COPY_SIZE)
      fs.appendFileSync(target, bytes.read(at, at + COPY_SIZE));
  }

  close(): void {
    fs.closeSync(this.#messages);
    fs.closeSync(this.#blocks);
  }
}
