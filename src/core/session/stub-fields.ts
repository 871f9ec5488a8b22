// The kinds of field that stubs are made of. A command reads tens of thousands before its code is compiled,
// so reading one takes few steps.
import { ByteReader, ByteWriter } from '../base/buffers.ts';

/** Most keys repeat the id or the key before them. */
const [LAST_ID, LAST_KEY, NEW_KEY] = [0, 1, 2];
const SMALL = (1 << 29) - 1;

/** What refers to an id holds this 52-bit hash of it. */
export function keyOf(id: string): number {
  let low = 0;
  let high = 0;
  for (let at = 0; at < id.length; at++) {
    const unit = id.charCodeAt(at);
    low = Math.imul(low ^ unit, 0x01000193);
    high = Math.imul(high + unit + 1, 0x9e3779b1) ^ (high >>> 15);
  }
  return (high >>> 0) * 0x100000 + ((low ^ (low >>> 20)) & 0xfffff);
}

export class FieldWriter extends ByteWriter {
  #buffer = Buffer.from(this.bytes.buffer);
  #view = new DataView(this.bytes.buffer);
  #lastId?: string;
  #lastKey?: string;
  #lastTime = 0;

  #reserve(count: number): void {
    if (this.reserve(count).length === this.#buffer.length) return;
    this.#buffer = Buffer.from(this.bytes.buffer);
    this.#view = new DataView(this.bytes.buffer);
  }

  #float(value: number): void {
    this.#reserve(8);
    this.#view.setFloat64(this.length, value, true);
    this.length += 8;
  }

  /** Any number, in few bytes if it is a small count. */
  amount(value: number): void {
    const isSmall = (value & SMALL) === value;
    this.number(isSmall ? value + 1 : 0);
    if (!isSmall) this.#float(value);
  }

  time(value: number): void {
    this.amount(Math.round(value) - this.#lastTime);
    this.#lastTime = Math.round(value);
  }

  key(id: string): void {
    if (id === this.#lastId) return this.byte(LAST_ID);
    if (id === this.#lastKey) return this.byte(LAST_KEY);
    this.byte(NEW_KEY);
    this.#float(keyOf((this.#lastKey = id)));
  }

  /** Its key, twice its size in bytes, plus one if those are UTF-16, and the bytes. */
  text(value: string, isShown = true): void {
    this.#float(keyOf(value));
    if (!isShown) return this.byte(0);
    const isWide = /[^\0-\xff]/.test(value);
    const size = value.length << Number(isWide);
    this.number(size * 2 + Number(isWide));
    this.#reserve(size);
    this.length += this.#buffer.write(value, this.length, isWide ? 'utf16le' : 'latin1');
  }

  /** Of one that is never shown, only the key is kept. */
  id(id: string, isShown: boolean): void {
    this.text((this.#lastId = id), isShown);
  }

  override take(): Uint8Array {
    this.#lastId = this.#lastKey = undefined;
    this.#lastTime = 0;
    return super.take();
  }
}

export class FieldReader extends ByteReader {
  readonly #view = new DataView(this.bytes.buffer, this.bytes.byteOffset, this.bytes.length);
  #lastId = 0;
  #lastKey = 0;
  #lastTime = 0;

  /** What stubs start with. Each takes a byte at least, which limits what a damaged count can ask for. */
  entryCount(): number {
    return Math.min(this.number(), this.bytes.length);
  }

  amount(): number {
    const small = this.number();
    return small === 0 ? this.#view.getFloat64((this.at += 8) - 8, true) : small - 1;
  }

  time(): number {
    return (this.#lastTime += this.amount());
  }

  key(): number {
    const which = this.#view.getUint8(this.at++);
    if (which === LAST_ID) return this.#lastId;
    return which === LAST_KEY
      ? this.#lastKey
      : (this.#lastKey = this.#view.getFloat64((this.at += 8) - 8, true));
  }

  /** Steps over a text, and returns its key. */
  textKey(): number {
    const key = this.#view.getFloat64((this.at += 8) - 8, true);
    const size = this.number() >>> 1;
    this.at += size;
    return key;
  }

  idKey(): number {
    return (this.#lastId = this.textKey());
  }

  // These take the offset of a text, and leave the reader where it was.

  keyAt(at: number): number {
    return this.#view.getFloat64(at, true);
  }

  afterText(at: number): number {
    const reader = new ByteReader(this.bytes, at + 8);
    return (reader.number() >>> 1) + reader.at;
  }

  textAt(at: number): string {
    const reader = new ByteReader(this.bytes, at + 8);
    const size = reader.number();
    const bytes = Buffer.from(this.bytes.subarray(reader.at, reader.at + (size >>> 1)));
    return bytes.toString(size & 1 ? 'utf16le' : 'latin1');
  }
}
