import fs from 'node:fs';
import path from 'node:path';
import { fileBytes } from '../../base/bytes.ts';
import { isMissing, messageOf } from '../../base/errors.ts';
import { type JsonObject, object, parseJson } from '../../base/json.ts';
import type { Source } from '../agent.ts';

export interface Listing {
  readonly files: string[];
  readonly folders: string[];
}

const MAX_DEPTH = 8;
const WHOLE_FILE_LIMIT = 256 * 2 ** 20;
const WITH_TYPES = { withFileTypes: true } as const;
const MAY_BE_MISSING = { throwIfNoEntry: false } as const;

/**
 * Read-only access to a store, by paths relative to its root. What is missing reads as empty.
 * What cannot be read does too, but is noted, so that its sessions are not taken for deleted.
 */
export class StoreScan {
  readonly root: string;
  readonly problems: string[] = [];
  /** For each problem that concerns only one folder or link, its path. */
  readonly #blocked: string[] = [];

  constructor(root: string) {
    this.root = root;
  }

  resolve(relative: string): string {
    return this.#pathOf(relative);
  }

  #pathOf(relative: string): string {
    return relative ? `${this.root}${path.sep}${relative}` : this.root;
  }

  #note(error: unknown): undefined {
    if (!isMissing(error)) this.problems.push(messageOf(error));
  }

  #entries(folder: string): fs.Dirent[] {
    try {
      return fs.readdirSync(this.#pathOf(folder), WITH_TYPES);
    } catch (error) {
      if (folder && !isMissing(error)) this.#blocked.push(folder);
      return this.#note(error) ?? [];
    }
  }

  /** The names in a folder. Links are followed. */
  list(folder: string): Listing {
    const listing: Listing = { files: [], folders: [] };
    for (const entry of this.#entries(folder)) {
      const target = entry.isSymbolicLink() ? this.#follow(path.posix.join(folder, entry.name)) : entry;
      if (target?.isFile()) listing.files.push(entry.name);
      else if (target?.isDirectory()) listing.folders.push(entry.name);
    }
    return listing;
  }

  #follow(link: string): fs.Stats | undefined {
    const known = this.problems.length;
    const stats = this.stat(link);
    if (!stats && !path.extname(link) && this.problems.length === known)
      this.problems.push(`${this.resolve(link)} links to a folder that is not there`);
    if (this.problems.length > known) this.#blocked.push(link);
    return stats;
  }

  /** Whether a problem may have kept this scan from seeing these files. */
  mayHide(files: readonly string[]): boolean {
    if (this.problems.length > this.#blocked.length) return true;
    return this.#blocked.some((blocked) => files.some((file) => `${file}/`.startsWith(`${blocked}/`)));
  }

  /** The paths of all files under a folder. */
  walk(folder: string, depth = MAX_DEPTH): string[] {
    return this.#gather([], folder, depth);
  }

  #gather(found: string[], folder: string, depth: number): string[] {
    const { files, folders } = this.list(folder);
    const prefix = folder ? `${folder}/` : '';
    for (const name of files) found.push(prefix + name);
    if (depth > 0) for (const name of folders) this.#gather(found, prefix + name, depth - 1);
    return found;
  }

  stat(file: string): fs.Stats | undefined {
    try {
      return fs.statSync(this.#pathOf(file), MAY_BE_MISSING);
    } catch (error) {
      return this.#note(error);
    }
  }

  /** For small files only. */
  text(file: string): string | undefined {
    try {
      const bytes = fileBytes(this.resolve(file));
      try {
        if (bytes.size > WHOLE_FILE_LIMIT)
          throw new Error(
            `${this.resolve(file)} is left unread, being over ${WHOLE_FILE_LIMIT / 2 ** 20} MB`,
          );
        return new TextDecoder().decode(bytes.read(0, bytes.size));
      } finally {
        bytes.close();
      }
    } catch (error) {
      return this.#note(error);
    }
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

  /** For a store of many databases: a refresh calls `find` only if these files have changed since it last did. */
  sourcesIn(_files: readonly string[], find: () => Source[]): Source[] {
    return find();
  }

  /** A source made of these files. `factsStamp` changes when the facts do. */
  source(
    key: string,
    id: string,
    files: readonly string[],
    facts?: Source['facts'],
    factsStamp = '',
  ): Source {
    const { stamp, size, modifiedAt } = this.measure(files);
    return { key, id, stamp: stamp + factsStamp, size, modifiedAt, paths: files, facts };
  }
}
