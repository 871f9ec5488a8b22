import { useSyncExternalStore } from 'react';
import { Changes } from '../../../live/changes.ts';

/** A value of the window's own, which code outside React can set. */
export class Store<Value> {
  readonly #changes = new Changes();
  readonly #listen = (listener: () => void) => this.#changes.listen(listener);
  #value: Value;

  constructor(value: Value) {
    this.#value = value;
  }

  get value(): Value {
    return this.#value;
  }

  set value(value: Value) {
    this.#value = value;
    this.#changes.notify();
  }

  /** A hook. */
  use(): Value {
    return useSyncExternalStore(this.#listen, () => this.#value);
  }
}
