// The typed client of the server. It runs in the browser and in Node.
import type * as z from 'zod';
import { RethreadError } from '../../core/base/errors.ts';
import { object, parseJson } from '../../core/base/json.ts';
import type { Caller } from '../../core/base/places.ts';
import type { Api } from '../server/api.ts';
import type { Route } from '../server/route.ts';
import { type Credentials, type Hello, REFUSED, type Reply, type Welcome } from './protocol.ts';

type NamesOf<Kind> = { [Name in keyof Api]: Api[Name]['kind'] extends Kind ? Name : never }[keyof Api];

export type CallName = NamesOf<'call'>;
export type StreamName = NamesOf<'stream'>;
export type Input<Name extends keyof Api> = z.input<Api[Name]['input']>;
export type Output<Name extends keyof Api> =
  Api[Name] extends Route<'call', infer _Schema, infer Result>
    ? Awaited<Result>
    : Api[Name] extends Route<'stream', infer _Schema, infer Event>
      ? Event
      : never;

/** What the browser's WebSocket and the `ws` package have in common. */
export interface Socket {
  send(text: string): void;
  close(): void;
  addEventListener(type: 'open' | 'error', listener: () => void): void;
  addEventListener(type: 'message', listener: (event: { data: unknown }) => void): void;
  addEventListener(type: 'close', listener: (event: { code: number; reason: string }) => void): void;
}

const lost = () => new RethreadError('unavailable', 'The Rethread server is not running.');

export class Client {
  readonly credentials: Credentials;
  /** Resolves when the connection has ended, for whatever reason. */
  readonly closed: Promise<void>;
  readonly #socket: Socket;
  readonly #pending = new Map<number, (reply: Reply) => void>();
  #lastId = 0;
  isClosed = false;

  /** Takes a socket that is still opening. `caller` is sent only once the server has proved itself. */
  static connect(socket: Socket, hello: Hello, caller?: Caller): Promise<Client> {
    return new Promise((resolve, reject) => {
      let client: Client | undefined;
      socket.addEventListener('open', () =>
        socket.send(JSON.stringify('ticket' in hello ? hello : { secret: hello.secret })),
      );
      socket.addEventListener('error', () => reject(lost()));
      socket.addEventListener('close', ({ code, reason }) =>
        reject(code === REFUSED ? new RethreadError('refused', reason) : lost()),
      );
      socket.addEventListener('message', ({ data }) => {
        if (client) return client.#receive(parseJson(data) as Reply);
        const welcome = object(parseJson(data)) as Partial<Welcome>;
        const { secret, proof } = welcome;
        if (!secret || !proof || ('proof' in hello && proof !== hello.proof)) return socket.close();
        if (caller) socket.send(JSON.stringify({ caller }));
        resolve((client = new Client(socket, { secret, proof })));
      });
    });
  }

  private constructor(socket: Socket, credentials: Credentials) {
    this.#socket = socket;
    this.credentials = credentials;
    this.closed = new Promise((resolve) =>
      socket.addEventListener('close', () => {
        this.isClosed = true;
        for (const id of this.#pending.keys()) this.#receive({ id, error: lost() });
        resolve();
      }),
    );
  }

  #receive(reply: Reply): void {
    const listener = this.#pending.get(reply.id);
    if (!('event' in reply)) this.#pending.delete(reply.id);
    listener?.(reply);
  }

  #request(name: string, input: unknown, listener: (reply: Reply) => void): number {
    const id = ++this.#lastId;
    this.#pending.set(id, listener);
    if (this.isClosed) this.#receive({ id, error: lost() });
    else this.#socket.send(JSON.stringify({ id, name, input }));
    return id;
  }

  call<Name extends CallName>(
    name: Name,
    ...[input]: undefined extends Input<Name> ? [Input<Name>?] : [Input<Name>]
  ): Promise<Output<Name>> {
    return new Promise((resolve, reject) => {
      this.#request(name, input, ({ result, error }) =>
        error ? reject(new RethreadError(error.code, error.message)) : resolve(result as Output<Name>),
      );
    });
  }

  /** Returns the function that ends it. `onEnd` runs if the server ends it first. */
  subscribe<Name extends StreamName>(
    name: Name,
    input: Input<Name>,
    onEvent: (event: Output<Name>) => void,
    onEnd?: (error?: RethreadError) => void,
  ): () => void {
    const id = this.#request(name, input, (reply) => {
      if ('event' in reply) onEvent(reply.event as Output<Name>);
      else onEnd?.(reply.error && new RethreadError(reply.error.code, reply.error.message));
    });
    return () => {
      if (this.#pending.delete(id)) this.#socket.send(JSON.stringify({ cancel: id }));
    };
  }

  close(): void {
    this.#socket.close();
  }
}
