// Requests and replies of SFTP version 3, through the user's own `ssh`, so that its settings, keys and jump hosts apply.
import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { RethreadError } from '../../../base/errors.ts';
import type { Env } from '../../../base/places.ts';
import { findProgram } from '../../../base/programs.ts';
import { TransientError } from './transport.ts';

export interface Remote {
  /** `host` or `user@host`, where the host may be a name from ssh's settings. */
  readonly destination: string;
  readonly port?: number;
}

export interface ConnectionOptions {
  readonly env: Env;
  readonly timeoutMs: number;
  /** Whether ssh may ask on the terminal, for a password or about a new host. */
  readonly mayAsk: boolean;
}

/** A number is sent in 32 bits, a bigint in 64, and text or bytes after their length. */
export type Field = number | bigint | string | Uint8Array;

const INIT = 1;
const VERSION = 2;
/** Far more than a reply to any of our requests. A login script's greeting reads as a much greater length. */
const MAX_PACKET_BYTES = 4 * 1024 * 1024;
/** The user's settings for a login that would be wrong or unsafe for a file transfer. */
const OVERRIDES = [
  'ForwardAgent=no',
  'ForwardX11=no',
  'ClearAllForwardings=yes',
  'PermitLocalCommand=no',
  'RemoteCommand=none',
  'RequestTTY=no',
];
const REFUSAL = /Permission denied|Host key verification failed|subsystem request failed|Bad configuration/;

function encode(field: Field): Buffer {
  if (typeof field === 'string') return encode(Buffer.from(field));
  if (typeof field === 'object') return Buffer.concat([encode(field.length), field]);
  const bytes = Buffer.alloc(typeof field === 'number' ? 4 : 8);
  if (typeof field === 'number') bytes.writeUInt32BE(field);
  else bytes.writeBigUInt64BE(field);
  return bytes;
}

/** A packet from the server, read field by field. */
export class Reply {
  readonly type: number;
  readonly #bytes: Buffer;
  #at = 1;

  constructor(bytes: Buffer) {
    this.#bytes = bytes;
    this.type = bytes.readUInt8();
  }

  get isAtEnd(): boolean {
    return this.#at >= this.#bytes.length;
  }

  take(length: number): Buffer {
    return this.#bytes.subarray(this.#at, (this.#at += length));
  }

  number(): number {
    return this.take(4).readUInt32BE();
  }

  bytes(): Buffer {
    return this.take(this.number());
  }
}

export class SftpConnection {
  /** The names of the server's extensions, once it has answered. */
  readonly extensions: Promise<ReadonlySet<string>>;
  readonly #ssh: ChildProcessWithoutNullStreams;
  readonly #timeoutMs: number;
  readonly #pending = new Map<number, { resolve(reply: Reply): void; reject(error: Error): void }>();
  #timer?: NodeJS.Timeout;
  #received: Buffer = Buffer.alloc(0);
  #lastId = 0;
  #failure?: Error;

  constructor({ destination, port }: Remote, { env, timeoutMs, mayAsk }: ConnectionOptions) {
    const program = findProgram('ssh', env);
    if (!program) throw new RethreadError('unavailable', 'Sync over SSH needs "ssh" on PATH.');
    const options = [
      ...OVERRIDES,
      `ConnectTimeout=${Math.ceil(timeoutMs / 1000)}`,
      ...(mayAsk ? [] : ['BatchMode=yes']),
      ...(port ? [`Port=${port}`] : []),
    ];
    this.#timeoutMs = timeoutMs;
    this.#ssh = spawn(program, [...options.map((option) => `-o${option}`), '-s', '--', destination, 'sftp'], {
      env,
      windowsHide: true,
    });
    let said = '';
    this.#ssh.stderr.on('data', (text: Buffer) => (said = (said + text.toString()).slice(-1000)));
    this.#ssh.stdout.on('data', (bytes: Buffer) => this.#receive(bytes));
    // A write fails only once ssh has ended, and what it said then is the better message.
    this.#ssh.stdin.on('error', () => {});
    this.#ssh.on('error', (error) => this.#fail(error));
    this.#ssh.on('close', () => {
      const reason = said.trim().split(/\r?\n/).at(-1)?.replace(/\.$/, '') || 'ssh ended';
      this.#fail(
        REFUSAL.test(said)
          ? new RethreadError('refused', `Cannot use SFTP on ${destination}: ${reason}.`)
          : new TransientError(reason),
      );
    });
    this.extensions = this.#send(0, INIT, [3]).then((reply) => {
      const names = new Set<string>();
      for (; !reply.isAtEnd; reply.bytes()) names.add(reply.bytes().toString());
      return names;
    });
    // A person may take any time to type a password.
    if (mayAsk) clearTimeout(this.#timer);
  }

  get hasFailed(): boolean {
    return this.#failure !== undefined;
  }

  async request(type: number, ...fields: Field[]): Promise<Reply> {
    await this.extensions;
    const id = ++this.#lastId;
    return this.#send(id, type, [id, ...fields]);
  }

  close(): void {
    this.#fail(new Error('The connection was closed.'));
  }

  #send(id: number, type: number, fields: readonly Field[]): Promise<Reply> {
    return new Promise((resolve, reject) => {
      if (this.#failure) return reject(this.#failure);
      this.#pending.set(id, { resolve, reject });
      this.#ssh.stdin.write(encode(Buffer.concat([Buffer.of(type), ...fields.map(encode)])));
      if (this.#pending.size === 1) this.#restartTimer();
    });
  }

  #restartTimer(): void {
    clearTimeout(this.#timer);
    if (this.#pending.size > 0)
      this.#timer = setTimeout(
        () => this.#fail(new TransientError('it did not answer in time')),
        this.#timeoutMs,
      );
  }

  #receive(bytes: Buffer): void {
    this.#received = Buffer.concat([this.#received, bytes]);
    while (this.#received.length >= 4) {
      const length = this.#received.readUInt32BE();
      if (length < 5 || length > MAX_PACKET_BYTES)
        return this.#fail(
          new RethreadError(
            'refused',
            'The far side does not speak SFTP. Does its shell print something when it starts?',
          ),
        );
      if (this.#received.length < 4 + length) break;
      const reply = new Reply(this.#received.subarray(4, 4 + length));
      this.#received = this.#received.subarray(4 + length);
      // The greeting has its version where other replies have their request's id.
      const first = reply.number();
      const id = reply.type === VERSION ? 0 : first;
      this.#pending.get(id)?.resolve(reply);
      this.#pending.delete(id);
    }
    this.#restartTimer();
  }

  #fail(error: Error): void {
    this.#failure ??= error;
    for (const request of this.#pending.values()) request.reject(this.#failure);
    this.#pending.clear();
    clearTimeout(this.#timer);
    this.#ssh.kill();
  }
}
