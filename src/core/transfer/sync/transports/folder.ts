import fs from 'node:fs/promises';
import path from 'node:path';
import { codeOf, isMissing, RethreadError } from '../../../base/errors.ts';
import { PRIVATE_FILE } from '../../../base/private-files.ts';
import { replaceFile } from '../../../base/replace-file.ts';
import { checkSize, draftOf, isDraftOf, objectNames, type Transport } from './transport.ts';

/** A folder on a disk, or one that a program such as Dropbox or Syncthing copies between machines. */
export class FolderTransport implements Transport {
  readonly #root: string;

  constructor(root: string) {
    this.#root = root;
  }

  /** A disk that is not mounted must not look like an empty store, or be filled like one. */
  async #requireParent(): Promise<void> {
    const parent = path.dirname(this.#root);
    await fs.access(parent).catch(() => {
      throw new RethreadError('unavailable', `There is no folder ${parent}. Is its disk mounted?`);
    });
  }

  async #unlessMissing<T>(work: Promise<T>): Promise<T | undefined> {
    try {
      return await work;
    } catch (error) {
      if (codeOf(error) === 'ENOTDIR')
        throw new RethreadError(
          'unavailable',
          `${this.#root} is a file, or has a file where a folder should be.`,
        );
      if (!isMissing(error)) throw error;
      await this.#requireParent();
      return undefined;
    }
  }

  async list(folder: string, after?: string): Promise<string[]> {
    return objectNames((await this.#unlessMissing(fs.readdir(path.join(this.#root, folder)))) ?? [], after);
  }

  async get(key: string): Promise<Uint8Array | undefined> {
    const file = path.join(this.#root, key);
    const stats = await this.#unlessMissing(fs.stat(file));
    if (!stats?.isFile()) return undefined;
    checkSize(key, stats.size);
    return this.#unlessMissing(fs.readFile(file));
  }

  async put(key: string, bytes: Uint8Array): Promise<void> {
    const draft = path.join(this.#root, draftOf(key));
    await this.#requireParent();
    await fs.mkdir(path.dirname(draft), { recursive: true, mode: 0o700 });
    try {
      await fs.writeFile(draft, bytes, { mode: PRIVATE_FILE, flush: true });
      replaceFile(draft, path.join(this.#root, key));
    } finally {
      await fs.rm(draft, { force: true });
    }
  }

  async delete(key: string): Promise<void> {
    const file = path.join(this.#root, key);
    if (await this.#unlessMissing(fs.unlink(file).then(() => true))) return;
    const folder = path.dirname(file);
    for (const name of (await this.#unlessMissing(fs.readdir(folder))) ?? [])
      if (isDraftOf(key, name)) await fs.rm(path.join(folder, name), { force: true });
  }

  async close(): Promise<void> {}
}
