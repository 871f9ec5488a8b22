import { decompress } from 'fzstd';

export function unzstd(data: Buffer): Buffer {
  const plain = decompress(data);
  return Buffer.from(plain.buffer, plain.byteOffset, plain.length);
}
