// Growable typed arrays, for the few loops that every word and every record of every session pass through.

export class IntList {
  items = new Int32Array(1 << 10);
  length = 0;

  /** Returns the items, with room for this many more. */
  reserve(count: number): Int32Array {
    if (this.length + count <= this.items.length) return this.items;
    const larger = new Int32Array(Math.max(this.length + count, this.items.length * 2));
    larger.set(this.items);
    return (this.items = larger);
  }

  push(item: number): void {
    this.reserve(1)[this.length++] = item;
  }
}

export class ByteWriter {
  bytes = new Uint8Array(1 << 12);
  length = 0;

  /** Returns the bytes, with room for this many more. */
  reserve(count: number): Uint8Array {
    if (this.length + count <= this.bytes.length) return this.bytes;
    const larger = new Uint8Array((this.length + count) * 2);
    larger.set(this.bytes);
    return (this.bytes = larger);
  }

  byte(value: number): void {
    this.reserve(1)[this.length++] = value;
  }

  /** A whole number of 31 bits at most: seven bits to a byte, lowest first. */
  number(value: number): void {
    const bytes = this.reserve(5);
    let rest = value;
    for (; rest > 0x7f; rest >>>= 7) bytes[this.length++] = rest | 0x80;
    bytes[this.length++] = rest;
  }

  take(): Uint8Array {
    const taken = this.bytes.slice(0, this.length);
    this.length = 0;
    return taken;
  }
}

export class ByteReader {
  readonly bytes: Uint8Array;
  at: number;

  constructor(bytes: Uint8Array, at = 0) {
    this.bytes = bytes;
    this.at = at;
  }

  number(): number {
    let byte = this.bytes[this.at++] ?? 0;
    let value = byte & 0x7f;
    for (let shift = 7; byte > 0x7f; shift += 7)
      value |= ((byte = this.bytes[this.at++] ?? 0) & 0x7f) << shift;
    return value;
  }
}
