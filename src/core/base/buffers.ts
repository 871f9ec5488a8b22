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

const FLOAT = new Float64Array(1);
const FLOAT_BYTES = new Uint8Array(FLOAT.buffer);
const SMALL_LIMIT = 1 << 29;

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

  float(value: number): void {
    const bytes = this.reserve(8);
    FLOAT[0] = value;
    for (let at = 0; at < 8; at++) bytes[this.length + at] = FLOAT_BYTES[at] ?? 0;
    this.length += 8;
  }

  /** Any number, in few bytes if it is a small count. */
  amount(value: number): void {
    const isSmall = (value & (SMALL_LIMIT - 1)) === value;
    this.number(isSmall ? value + 1 : 0);
    if (!isSmall) this.float(value);
  }

  /** As UTF-16 units, so that half a character stays what it is. */
  text(value: string): void {
    this.number(value.length);
    for (let at = 0; at < value.length; at++) this.number(value.charCodeAt(at));
  }

  take(): Uint8Array {
    const taken = this.bytes.slice(0, this.length);
    this.length = 0;
    return taken;
  }
}

/** Reads what a `ByteWriter` wrote. */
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

  /** A number that says how many items follow. */
  count(): number {
    const count = this.number();
    if (count > this.bytes.length - this.at) throw new RangeError('The data ends too soon.');
    return count;
  }

  float(): number {
    for (let at = 0; at < 8; at++) FLOAT_BYTES[at] = this.bytes[this.at + at] ?? 0;
    this.at += 8;
    return FLOAT[0] ?? 0;
  }

  amount(): number {
    const small = this.number();
    return small === 0 ? this.float() : small - 1;
  }

  text(): string {
    let text = '';
    for (let left = this.count(); left > 0; left--) text += String.fromCharCode(this.number());
    return text;
  }

  skipText(): void {
    for (let left = this.count(); left > 0; left--) this.number();
  }
}
