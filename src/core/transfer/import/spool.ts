import fs from 'node:fs';
import nodePath from 'node:path';
import zlib from 'node:zlib';
import type { ImportedRecord } from '../../agents/imported.ts';
import { type Bytes, checksum, fileBytes, joinedBytes } from '../../base/bytes.ts';
import { codeOf } from '../../base/errors.ts';
import { createPrivateFolder, PRIVATE_FILE } from '../../base/private-files.ts';
import { BLOCK_SIZE } from '../../library/originals/keep.ts';
import { RECORD_LIMIT } from '../../reading/records.ts';
import type { ExportedBlock, ExportedFile } from '../export/schema.ts';
import { Fault } from './fault.ts';

/** Identical blocks are shared, but no real file is made of so few. */
const MAX_REPEATS = 1000;
const COPY_SIZE = 4 * 1024 * 1024;

/** Holds the bulk of one session on disk while the rest of it is read. The caller closes it. */
export class Spool {
  messageCount = 0;
  readonly #messageFile: string;
  readonly #messages: number;
  readonly #blocks: number;
  readonly #places: { at: number; size: number }[] = [];
  readonly #unwritten: Buffer[] = [];
  #unwrittenBytes = 0;
  #end = 0;

  constructor(stem: string) {
    this.#messageFile = `${stem}.messages`;
    this.#messages = fs.openSync(this.#messageFile, 'w', PRIVATE_FILE);
    this.#blocks = fs.openSync(`${stem}.blocks`, 'w+', PRIVATE_FILE);
  }

  addRecord(record: ImportedRecord, where: string): void {
    const line = Buffer.from(`${JSON.stringify(record)}\n`);
    if (line.length > RECORD_LIMIT) throw new Fault(where, `is larger than ${RECORD_LIMIT / 2 ** 20} MB`);
    this.#unwritten.push(line);
    this.messageCount++;
    if ((this.#unwrittenBytes += line.length) > BLOCK_SIZE) this.#writeRecords();
  }

  #writeRecords(): void {
    fs.writeFileSync(this.#messages, Buffer.concat(this.#unwritten.splice(0)));
    this.#unwrittenBytes = 0;
  }

  /** The caller closes it. */
  records(): Bytes {
    this.#writeRecords();
    return fileBytes(this.#messageFile);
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
