import path from 'node:path';
import { RethreadError } from '../../../base/errors.ts';
import { PRIVATE_FILE } from '../../../base/private-files.ts';
import {
  type ConnectionOptions,
  type Field,
  type Remote,
  type Reply,
  SftpConnection,
} from './sftp-connection.ts';
import { checkSize, draftOf, isDraftOf, objectNames, TransientError, type Transport } from './transport.ts';

const REQUEST = {
  open: 3,
  close: 4,
  read: 5,
  write: 6,
  fstat: 8,
  opendir: 11,
  readdir: 12,
  remove: 13,
  mkdir: 14,
  stat: 17,
  rename: 18,
  extended: 200,
};
const STATUS_REPLY = 101;
const STATUS = { ok: 0, end: 1, missing: 2 };
const OPEN = { read: 0x01, writeNew: 0x02 | 0x08 | 0x20 };
const ATTRIBUTE = { size: 0x01, owner: 0x02, permissions: 0x04, times: 0x08, extended: 0x8000_0000 };
/** The most that every server takes in one request. */
const BLOCK_BYTES = 32_768;
const [POSIX_RENAME, FSYNC] = ['posix-rename@openssh.com', 'fsync@openssh.com'];

function skipAttributes(reply: Reply): void {
  const flags = reply.number();
  for (const flag of [ATTRIBUTE.size, ATTRIBUTE.owner, ATTRIBUTE.times]) if (flags & flag) reply.take(8);
  if (flags & ATTRIBUTE.permissions) reply.take(4);
  for (let left = flags & ATTRIBUTE.extended ? 2 * reply.number() : 0; left > 0; left--) reply.bytes();
}

const blockOffsets = (size: number) =>
  Array.from({ length: Math.ceil(size / BLOCK_BYTES) }, (_, at) => at * BLOCK_BYTES);

/** One call's requests. They share a connection, because a file's handle means nothing on another. */
class Exchange {
  readonly connection: SftpConnection;
  readonly #file: string;

  constructor(connection: SftpConnection, file: string) {
    this.connection = connection;
    this.#file = file;
  }

  /** Undefined if the file is missing or at its end. */
  async ask(type: number, ...fields: Field[]): Promise<Reply | undefined> {
    const reply = await this.connection.request(type, ...fields);
    const status = reply.type === STATUS_REPLY ? reply.number() : STATUS.ok;
    if (status === STATUS.ok) return reply;
    if (status === STATUS.end || status === STATUS.missing) return undefined;
    throw new RethreadError(
      'refused',
      `The SFTP server refused ${this.#file}: ${reply.bytes().toString()}. Is its disk full, or the folder not yours?`,
    );
  }

  async require(type: number, ...fields: Field[]): Promise<Reply> {
    const reply = await this.ask(type, ...fields);
    if (!reply) throw new TransientError(`${this.#file} changed while it was in use`);
    return reply;
  }

  async withHandle<T>(opened: Reply, work: (handle: Buffer) => Promise<T>): Promise<T> {
    const handle = opened.bytes();
    try {
      return await work(handle);
    } finally {
      await this.ask(REQUEST.close, handle);
    }
  }

  async makeFolder(folder: string): Promise<void> {
    if (await this.ask(REQUEST.stat, folder)) return;
    if (path.posix.dirname(folder) !== folder) await this.makeFolder(path.posix.dirname(folder));
    await this.ask(REQUEST.mkdir, folder, ATTRIBUTE.permissions, 0o700).catch(async (error: unknown) => {
      // Another call may have made it meanwhile.
      if (!(await this.ask(REQUEST.stat, folder))) throw error;
    });
  }
}

/** A folder on a machine that `ssh` reaches. A relative path starts in the home folder there. */
export class SftpTransport implements Transport {
  readonly #remote: Remote & { readonly path: string };
  readonly #options: ConnectionOptions;
  #connection?: SftpConnection;

  constructor(remote: Remote & { readonly path: string }, options: ConnectionOptions) {
    this.#remote = remote;
    this.#options = options;
  }

  #pathOf(key: string): string {
    return path.posix.join(this.#remote.path, key);
  }

  #begin(key: string): Exchange {
    if (!this.#connection || this.#connection.hasFailed)
      this.#connection = new SftpConnection(this.#remote, this.#options);
    return new Exchange(this.#connection, this.#pathOf(key));
  }

  async list(folder: string, after?: string): Promise<string[]> {
    return objectNames(await this.#namesIn(folder), after);
  }

  async #namesIn(folder: string): Promise<string[]> {
    const sftp = this.#begin(folder);
    const opened = await sftp.ask(REQUEST.opendir, this.#pathOf(folder));
    if (!opened) return [];
    return sftp.withHandle(opened, async (handle) => {
      const names = [];
      for (let page; (page = await sftp.ask(REQUEST.readdir, handle));)
        for (let left = page.number(); left > 0; left--) {
          names.push(page.bytes().toString());
          // The same entry as `ls -l` would print it.
          page.bytes();
          skipAttributes(page);
        }
      return names;
    });
  }

  async get(key: string): Promise<Uint8Array | undefined> {
    const sftp = this.#begin(key);
    const opened = await sftp.ask(REQUEST.open, this.#pathOf(key), OPEN.read, 0);
    if (!opened) return undefined;
    return sftp.withHandle(opened, async (handle) => {
      const attributes = await sftp.require(REQUEST.fstat, handle);
      const size = attributes.number() & ATTRIBUTE.size ? Number(attributes.take(8).readBigUInt64BE()) : 0;
      checkSize(key, size);
      const bytes = Buffer.alloc(size);
      const readBlock = async (at: number) => {
        // A server may send less than was asked for.
        for (const end = Math.min(size, at + BLOCK_BYTES); at < end;) {
          const copied = (await sftp.require(REQUEST.read, handle, BigInt(at), end - at))
            .bytes()
            .copy(bytes, at);
          if (copied === 0) throw new TransientError(`${key} was cut short`);
          at += copied;
        }
      };
      await Promise.all(blockOffsets(size).map(readBlock));
      return bytes;
    });
  }

  async put(key: string, bytes: Uint8Array): Promise<void> {
    const sftp = this.#begin(key);
    const [file, draft] = [this.#pathOf(key), this.#pathOf(draftOf(key))];
    const extensions = await sftp.connection.extensions;
    const open = [REQUEST.open, draft, OPEN.writeNew, ATTRIBUTE.permissions, PRIVATE_FILE] as const;
    let opened = await sftp.ask(...open);
    if (!opened) {
      await sftp.makeFolder(path.posix.dirname(file));
      opened = await sftp.require(...open);
    }
    try {
      await sftp.withHandle(opened, async (handle) => {
        const write = (at: number) =>
          sftp.require(REQUEST.write, handle, BigInt(at), bytes.subarray(at, at + BLOCK_BYTES));
        await Promise.all(blockOffsets(bytes.length).map(write));
        if (extensions.has(FSYNC)) await sftp.require(REQUEST.extended, FSYNC, handle);
      });
      if (extensions.has(POSIX_RENAME)) await sftp.require(REQUEST.extended, POSIX_RENAME, draft, file);
      else {
        // The protocol's own rename does not replace a file.
        await sftp.ask(REQUEST.remove, file);
        await sftp.require(REQUEST.rename, draft, file);
      }
    } catch (error) {
      if (!sftp.connection.hasFailed) await sftp.ask(REQUEST.remove, draft);
      throw error;
    }
  }

  async delete(key: string): Promise<void> {
    const remove = (name: string) => this.#begin(name).ask(REQUEST.remove, this.#pathOf(name));
    if (await remove(key)) return;
    const folder = path.posix.dirname(key);
    for (const name of await this.#namesIn(folder))
      if (isDraftOf(key, name) && !name.includes('/')) await remove(`${folder}/${name}`);
  }

  async close(): Promise<void> {
    this.#connection?.close();
  }
}
