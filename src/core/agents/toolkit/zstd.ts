const MAGIC = 0xfd2fb528;
const SKIPPABLE = 0x184d2a5;
const BLOCK_SIZE = 128 * 1024;
const [REPEATED, COMPRESSED] = [1, 2];
/** It is unpacked in memory. Past this size, a file must not unpack to many more times its own than logs do. */
const ALWAYS_ALLOWED = 512 * 2 ** 20;
const RATIO_LIMIT = 200;

/** The most that it can unpack to, by the headers of its frames and blocks. */
function sizeBound(data: Buffer): number {
  let size = 0;
  for (let at = 0; at + 8 <= data.length;) {
    const magic = data.readUInt32LE(at);
    if (magic >>> 4 === SKIPPABLE) {
      at += 8 + data.readUInt32LE(at + 4);
      continue;
    }
    if (magic !== MAGIC) break;
    const flags = data.readUInt8(at + 4);
    const isSingle = (flags >> 5) & 1;
    at += 6 - isSingle + ((1 << (flags & 3)) >> 1) + (flags >> 6 ? 1 << (flags >> 6) : isSingle);
    for (let isLast = false; !isLast && at + 3 <= data.length;) {
      const header = data.readUIntLE(at, 3);
      const [type, length] = [(header >> 1) & 3, header >> 3];
      size += type === COMPRESSED ? BLOCK_SIZE : length;
      at += 3 + (type === REPEATED ? 1 : length);
      isLast = (header & 1) === 1;
    }
    at += flags & 4;
  }
  return size;
}

export function unzstd(data: Buffer): Buffer {
  if (sizeBound(data) > Math.max(ALWAYS_ALLOWED, data.length * RATIO_LIMIT))
    throw new Error(
      `Left unread: it unpacks to over ${ALWAYS_ALLOWED / 2 ** 20} MB, and over ${RATIO_LIMIT} times its size.`,
    );
  // Loaded on first use, which most commands never get to.
  const { decompress } = require('fzstd') as typeof import('fzstd');
  const plain = decompress(data);
  return Buffer.from(plain.buffer, plain.byteOffset, plain.length);
}
