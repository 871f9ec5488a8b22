/** A binary heap. Gives the indexes of an array by falling value, the lower index first where values are equal. Those of 0 are left out. */
export class PriorityQueue {
  readonly #values: Float64Array;
  readonly #indexes: Int32Array;
  #size = 0;

  /** The array becomes its own. */
  constructor(values: Float64Array) {
    this.#values = values;
    this.#indexes = new Int32Array(values.length);
    for (let index = 0; index < values.length; index++) this.push(index, values[index]!);
  }

  #precedes(a: number, b: number): boolean {
    const values = this.#values;
    return values[a]! > values[b]! || (values[a] === values[b] && a < b);
  }

  /** For an index that is not in the heap. */
  push(index: number, value: number): void {
    if (value === 0) return;
    const indexes = this.#indexes;
    this.#values[index] = value;
    let at = this.#size++;
    for (; at > 0 && this.#precedes(index, indexes[(at - 1) >> 1]!); at = (at - 1) >> 1)
      indexes[at] = indexes[(at - 1) >> 1]!;
    indexes[at] = index;
  }

  /** 0 if it is empty. */
  get highest(): number {
    return this.#size === 0 ? 0 : this.#values[this.#indexes[0]!]!;
  }

  pop(): number | undefined {
    if (this.#size === 0) return undefined;
    const indexes = this.#indexes;
    const [top, last] = [indexes[0], indexes[--this.#size]!];
    let at = 0;
    for (let child = 1; child < this.#size; at = child, child = 2 * at + 1) {
      if (child + 1 < this.#size && this.#precedes(indexes[child + 1]!, indexes[child]!)) child++;
      if (!this.#precedes(indexes[child]!, last)) break;
      indexes[at] = indexes[child]!;
    }
    indexes[at] = last;
    return top;
  }
}
