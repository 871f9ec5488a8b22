// The container of an originals file: docs/storage.md has the format.
import { type Bytes, checksum } from '../../base/bytes.ts';
import { RethreadError } from '../../base/errors.ts';

export type FrameKind = 'H' | 'B' | 'C';

const MAGIC = 'RTH';
const HEADER_SIZE = 16;
const SEARCH_WINDOW = 1 << 20;

export function encodeFrame(kind: FrameKind, payload: Buffer): Buffer[] {
  const header = Buffer.allocUnsafe(HEADER_SIZE);
  header.write(MAGIC + kind, 'latin1');
  header.writeUInt32LE(payload.length, 4);
  header.writeUInt32LE(checksum(payload), 8);
  header.writeUInt32LE(checksum(header.subarray(0, 12)), 12);
  return [header, payload];
}

function headerAt(file: Bytes, at: number): { kind: string; end: number; checksum: number } | undefined {
  const header = file.read(at, at + HEADER_SIZE);
  if (header.length < HEADER_SIZE || header.readUInt32LE(12) !== checksum(header.subarray(0, 12)))
    return undefined;
  return {
    kind: header.toString('latin1', 3, 4),
    end: at + HEADER_SIZE + header.readUInt32LE(4),
    checksum: header.readUInt32LE(8),
  };
}

export function intactPayload(file: Bytes, at: number): Buffer | undefined {
  const header = headerAt(file, at);
  const payload = header && file.read(at + HEADER_SIZE, header.end);
  return payload && checksum(payload) === header.checksum ? payload : undefined;
}

export function readPayload(file: Bytes, at: number): Buffer {
  const payload = intactPayload(file, at);
  if (!payload) throw new RethreadError('damaged', `A block of the kept copy is damaged, at byte ${at}.`);
  return payload;
}

function nextMagic(file: Bytes, from: number): number {
  for (let at = from; at < file.size; at += SEARCH_WINDOW) {
    const found = file.read(at, at + SEARCH_WINDOW + MAGIC.length).indexOf(MAGIC);
    if (found >= 0) return at + found;
  }
  return file.size;
}

/** Finds every frame, stepping over damage. `end` is where a frame that a crash cut short begins. */
export function scanFrames(file: Bytes): { frames: { kind: string; at: number }[]; end: number } {
  const frames = [];
  let at = 0;
  while (at + HEADER_SIZE <= file.size) {
    const header = headerAt(file, at);
    if (header && header.end > file.size) break;
    if (header) frames.push({ kind: header.kind, at });
    at = header?.end ?? nextMagic(file, at + 1);
  }
  return { frames, end: at };
}
