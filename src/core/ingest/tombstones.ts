import type { Marks } from '../library/marks.ts';
import type { Facts } from '../session/entries.ts';
import type { ReadJob } from './conversation.ts';
import type { Storage } from './storage.ts';

/** Tells which sources stay unread: those of deleted sessions, and of evicted ones whose copies were dropped. */
export class Tombstones {
  readonly #storage: Storage;
  readonly #marks: ReadonlyMap<string, Marks>;
  readonly #evictedStamps: ReadonlyMap<string, string>;

  constructor(storage: Storage) {
    const { marks, removals } = storage.library;
    this.#storage = storage;
    this.#marks = marks.all();
    this.#evictedStamps = new Map(
      removals
        .withCause('evicted')
        .filter(({ root }) => !this.#marks.get(root)?.favorite)
        .flatMap(({ sources }) => sources.map(({ name, stamp }) => [name, stamp])),
    );
  }

  /** `facts` are those known so far. */
  cover({ name, store, source }: ReadJob, { id = source.id, parent, relation }: Facts): boolean {
    if (this.#evictedStamps.get(name) === source.stamp) return true;
    // A mirror is here only if it has work that no deletion had seen, and sync must read it to tell whose.
    if (this.#marks.size === 0 || store.device) return false;
    const { library } = this.#storage;
    const isDeleted = (ref: string) => this.#marks.get(ref)?.deleted === true;
    return (
      isDeleted(library.refOf(name, `${store.agent}:${id}`)) ||
      (relation === 'subagent' && isDeleted(library.aliases.current(`${store.agent}:${parent}`)))
    );
  }
}
