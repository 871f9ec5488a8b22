/** An idle server should be small. */
const KEPT_MS = 30_000;

/** The last result of some slow work, for a short while. */
export class LastResult<Value> {
  #kept?: { readonly inputs: readonly unknown[]; readonly value: Value };
  #expiry?: NodeJS.Timeout;

  /** `inputs` are compared by identity. */
  of(inputs: readonly unknown[], work: () => Value): Value {
    if (
      this.#kept?.inputs.length !== inputs.length ||
      this.#kept.inputs.some((one, at) => one !== inputs[at])
    )
      this.#kept = { inputs, value: work() };
    clearTimeout(this.#expiry);
    this.#expiry = setTimeout(() => (this.#kept = undefined), KEPT_MS).unref();
    return this.#kept.value;
  }
}
