import fs from 'node:fs';
import path from 'node:path';
import { isMissing, messageOf } from '../../base/errors.ts';
import { type JsonObject, object, parseJson } from '../../base/json.ts';
import type { Source } from '../agent.ts';

export interface Listing {
  readonly files: string[];
  readonly folders: string[];
}

const MAX_DEPTH = 8;

/**
 * Read-only access to a store, by paths relative to its root. What is missing reads as empty.
 * What cannot be read does too, but is noted, so that its sessions are not taken for deleted.
 */
export class StoreScan {
  readonly root: string;
  readonly problems: string[] = [];

  constructor(root: string) {
    this.root = root;
  }

  resolve(relative: string): string {
    return relative ? `${this.root}${path.sep}${relative}` : this.root;
  }

  #attempt<T>(work: () => T): T | undefined {
    try {
      return work();
    } catch (error) {
      if (!isMissing(error)) this.problems.push(messageOf(error));
      return undefined;
    }
  }

  /** The names in a folder. Links are followed. */
  list(folder: string): Listing {
    const listing: Listing = { files: [], folders: [] };
    for (const entry of this.#attempt(() => fs.readdirSync(this.resolve(folder), { withFileTypes: true })) ??
      []) {
      const target = entry.isSymbolicLink() ? this.#follow(path.posix.join(folder, entry.name)) : entry;
      if (target?.isFile()) listing.files.push(entry.name);
      else if (target?.isDirectory()) listing.folders.push(entry.name);
    }
    return listing;
  }

  #follow(link: string): fs.Stats | undefined {
    const stats = this.stat(link);
    if (!stats && !path.extname(link))
      this.problems.push(`${this.resolve(link)} links to a folder that is not there`);
    return stats;
  }

  /** The paths of all files under a folder. */
  walk(folder: string, depth = MAX_DEPTH): string[] {
    const { files, folders } = this.list(folder);
    const prefix = folder ? `${folder}/` : '';
    const nested = depth > 0 ? folders.flatMap((name) => this.walk(prefix + name, depth - 1)) : [];
    return files.map((name) => prefix + name).concat(nested);
  }

  stat(file: string): fs.Stats | undefined {
    return this.#attempt(() => fs.statSync(this.resolve(file), { throwIfNoEntry: false }));
  }

  /** For small files only. */
  text(file: string): string | undefined {
    return this.#attempt(() => new TextDecoder().decode(fs.readFileSync(this.resolve(file))));
  }

  json(file: string): JsonObject {
    return object(parseJson(this.text(file)));
  }

  /** Changes when any of the files does. Missing ones count too. */
  measure(files: readonly string[]): Pick<Source, 'stamp' | 'size' | 'modifiedAt' | 'paths'> {
    let stamp = '';
    let size = 0;
    let modifiedAt = 0;
    for (const file of files) {
      const stats = this.stat(file);
      stamp += stats ? `${stats.size}:${stats.ctimeMs};` : ';';
      size += stats?.size ?? 0;
      modifiedAt = Math.max(modifiedAt, stats?.mtimeMs ?? 0);
    }
    return { stamp, size, modifiedAt, paths: files };
  }
}
