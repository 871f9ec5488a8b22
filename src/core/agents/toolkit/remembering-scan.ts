import type fs from 'node:fs';
import { type Listing, StoreScan } from './store-scan.ts';

const EMPTY: Listing = { files: [], folders: [] };
/** Other names may be spelled another way in a listing, or not be in it at all, like `..`. */
const PLAIN_NAME = /^[\w-][\w.-]*$/;

/**
 * For asking about thousands of paths that are mostly not there. It answers from the listing of a path's folder,
 * so it sees no later change.
 */
export class RememberingScan extends StoreScan {
  readonly #listings = new Map<string, Listing>();
  /** In lower case, as a file system may ignore case. Null for a folder that could not be listed whole. */
  readonly #names = new Map<string, ReadonlySet<string> | null>();

  #namesIn(folder: string): ReadonlySet<string> | null {
    let names = this.#names.get(folder);
    if (names !== undefined) return names;
    const known = this.problems.length;
    // Listing it looks at its links, and so comes back here.
    this.#names.set(folder, null);
    const { files, folders } = this.#isAbsent(folder) ? EMPTY : super.list(folder);
    names =
      this.problems.length > known ? null : new Set(files.concat(folders).map((name) => name.toLowerCase()));
    this.#names.set(folder, names);
    return names;
  }

  #isAbsent(file: string): boolean {
    const cut = file.lastIndexOf('/');
    const names = file ? this.#namesIn(cut < 0 ? '' : file.slice(0, cut)) : null;
    if (!names) return false;
    const name = file.slice(cut + 1);
    return PLAIN_NAME.test(name) && (names.size === 0 || !names.has(name.toLowerCase()));
  }

  override list(folder: string): Listing {
    if (this.#isAbsent(folder)) return EMPTY;
    const listing = this.#listings.get(folder) ?? super.list(folder);
    this.#listings.set(folder, listing);
    return listing;
  }

  override stat(file: string): fs.Stats | undefined {
    return this.#isAbsent(file) ? undefined : super.stat(file);
  }
}
