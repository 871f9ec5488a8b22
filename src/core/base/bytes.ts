import fs from 'node:fs';
import zlib from 'node:zlib';
import { countLeading } from './sorted.ts';

/** Random access to a file, a buffer or a kept copy. The size is fixed when it is opened. */
export interface Bytes {
  readonly size: number;
  /** Changes whenever the content does. Only files have one. */
  readonly version?: FileVersion;
  /** With `scratch`, the result may lie in that buffer, and so lasts only until its next use. */
  read(start: number, end: number, scratch?: Buffer): Buffer;
  close(): void;
}

/** With the change time, which unlike the modification time no program can set back. */
export type FileVersion = readonly [inode: number, size: number, changedAt: number];

export const isSameVersion = (a?: FileVersion, b?: FileVersion): boolean =>
  a !== undefined && a.every((value, at) => value === b?.[at]);

export const NEWLINE = 0x0a;

/** Reading into fresh memory costs three times as much as the read itself. Use it only until your next call out. */
export const SCRATCH = Buffer.allocUnsafeSlow(256 * 1024);

export function fileBytes(file: string, limit = Infinity): Bytes {
  // Without O_NONBLOCK, a pipe with a session's name would hang the refresh.
  const fd = fs.openSync(file, fs.constants.O_RDONLY | fs.constants.O_NONBLOCK);
  const stats = fs.fstatSync(fd);
  const size = Math.min(stats.size, limit);
  return {
    size,
    version: [stats.ino, size, stats.ctimeMs],
    read(start, end, scratch) {
      const length = Math.max(0, Math.min(end, size) - start);
      const buffer = scratch && scratch.length >= length ? scratch : Buffer.allocUnsafe(length);
      return buffer.subarray(0, fs.readSync(fd, buffer, 0, length, start));
    },
    close: () => fs.closeSync(fd),
  };
}

export const bufferBytes = (buffer: Buffer): Bytes => ({
  size: buffer.length,
  read: (start, end) => buffer.subarray(start, end),
  close() {},
});

/** Content that is stored in consecutive pieces. */
export function joinedBytes<Piece extends { readonly start: number; readonly end: number }>(
  pieces: readonly Piece[],
  load: (piece: Piece) => Buffer,
): Bytes {
  const read = (start: number, end: number) =>
    Buffer.concat(
      pieces
        .slice(
          countLeading(pieces, (piece) => piece.end <= start),
          countLeading(pieces, (piece) => piece.start < end),
        )
        .map((piece) => load(piece).subarray(Math.max(0, start - piece.start), end - piece.start)),
    );
  return { size: pieces.at(-1)?.end ?? 0, read, close() {} };
}

export interface CheckedRange {
  readonly start: number;
  readonly end: number;
  readonly checksum: number;
}

export const checksum = (data: Uint8Array | string): number => zlib.crc32(data);

/** Comparing a whole file of this size takes a few milliseconds. */
export const LARGE_FILE = 4 * 1024 * 1024;

/**
 * How many of the leading ranges, taken from an earlier version, still hold the same bytes. Given that `before`,
 * a large file that kept its inode and grew is checked only at its first and last range.
 */
export function countUnchanged(bytes: Bytes, ranges: readonly CheckedRange[], before?: FileVersion): number {
  const holds = (range: CheckedRange | undefined) =>
    !range ||
    (range.end <= bytes.size && checksum(bytes.read(range.start, range.end, SCRATCH)) === range.checksum);
  const now = bytes.version;
  const hasGrown = now && before && now[0] === before[0] && now[1] > before[1];
  const isAppend = hasGrown && bytes.size > LARGE_FILE && holds(ranges[0]) && holds(ranges.at(-1));
  if (isAppend || isSameVersion(now, before)) return ranges.length;
  const changed = ranges.findIndex((range) => !holds(range));
  return changed < 0 ? ranges.length : changed;
}

/** Whether it is empty or all NUL bytes, as a full disk or a crash leaves a file. */
export function isBlank(bytes: Bytes): boolean {
  for (let at = 0; at < bytes.size; at += 4096) if (bytes.read(at, at + 4096).some(Boolean)) return false;
  return true;
}

/** The next quality saves a fifteenth of the bytes, and takes half as long again. */
const FAST = { [zlib.constants.BROTLI_PARAM_QUALITY]: 0, [zlib.constants.BROTLI_PARAM_LGWIN]: 18 };

export const compress = (data: Uint8Array | string): Buffer =>
  zlib.brotliCompressSync(data, { params: FAST, chunkSize: Math.max(1024, data.length >> 1) });

/** Throws past `limit`, which bytes from another machine need. */
export const decompress = (data: Uint8Array, limit?: number): Buffer =>
  zlib.brotliDecompressSync(data, { maxOutputLength: limit, chunkSize: Math.max(1024, data.length * 5) });

/** JSON that this program wrote itself, compressed. */
export const pack = (value: unknown): Buffer => compress(JSON.stringify(value));

export const unpack = <T>(data: Uint8Array): T => JSON.parse(decompress(data).toString()) as T;
