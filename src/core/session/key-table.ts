/** Positions by the keys of `stub-fields.ts`. A `Map` would make an object of each key, and there may be a million. */
export class KeyTable {
  #keys: Float64Array;
  /** Plus one. */
  #positions: Int32Array;
  #count = 0;

  constructor(expected: number) {
    this.#keys = new Float64Array(2 ** Math.ceil(Math.log2(expected + 8)));
    this.#positions = new Int32Array(this.#keys.length);
  }

  #slotOf(key: number): number {
    const mask = this.#keys.length - 1;
    let slot = key & mask;
    while (this.#positions[slot] !== 0 && this.#keys[slot] !== key) slot = (slot + 1) & mask;
    return slot;
  }

  /** -1 if there is none. */
  get(key: number): number {
    return this.#positions[this.#slotOf(key)]! - 1;
  }

  /** Returns the position that the key had, or -1. That one stays unless this `replaces` it. */
  put(key: number, position: number, replaces: boolean): number {
    const slot = this.#slotOf(key);
    const known = this.#positions[slot]! - 1;
    if (known >= 0 && !replaces) return known;
    this.#keys[slot] = key;
    this.#positions[slot] = position + 1;
    if (known < 0 && ++this.#count * 4 > this.#keys.length * 3) this.#grow();
    return known;
  }

  #grow(): void {
    const [keys, positions] = [this.#keys, this.#positions];
    this.#keys = new Float64Array(keys.length * 2);
    this.#positions = new Int32Array(keys.length * 2);
    this.#count = 0;
    for (let slot = 0; slot < keys.length; slot++)
      if (positions[slot] !== 0) this.put(keys[slot]!, positions[slot]! - 1, true);
  }
}
