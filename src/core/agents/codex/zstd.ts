export function unzstd(data: Buffer): Buffer {
  // Loaded on first use, which most commands never get to.
  const { decompress } = require('fzstd') as typeof import('fzstd');
  const plain = decompress(data);
  return Buffer.from(plain.buffer, plain.byteOffset, plain.length);
}
