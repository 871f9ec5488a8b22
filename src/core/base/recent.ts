/** A cache that drops what was used longest ago, once the sizes of its values add up to more than its capacity. */
export class Recent<Key, Value> {
  readonly #entries = new Map<Key, { value: Value; size: number }>();
  readonly #sizeOf: (value: Value) => number;
  #room: number;

  constructor(capacity: number, sizeOf: (value: Value) => number = () => 1) {
    this.#room = capacity;
    this.#sizeOf = sizeOf;
  }

  has(key: Key): boolean {
    return this.#entries.has(key);
  }

  /** The value that was made last is kept, however large. */
  get(key: Key, make: () => Value): Value {
    const entries = this.#entries;
    let entry = entries.get(key);
    if (!entry) {
      const value = make();
      entry = { value, size: this.#sizeOf(value) };
      this.#room -= entry.size;
      for (const [oldest, { size }] of this.#room < 0 ? entries : []) {
        entries.delete(oldest);
        if ((this.#room += size) >= 0) break;
      }
    }
    entries.delete(key);
    entries.set(key, entry);
    return entry.value;
  }
}
