// The frames of the server's one WebSocket, each a JSON text.
import type { ErrorCode } from '../../core/base/errors.ts';

export const SOCKET_PATH = '/api';

/** The close code for a client that is not let in. */
export const REFUSED = 4403;

/** The client shows `secret`. The server answers with `proof`, which another program on its port would not know. */
export interface Credentials {
  readonly secret: string;
  readonly proof: string;
}

export type Hello = Credentials | { readonly ticket: string };

export type Welcome = Credentials;

/** A call gets `result` or `error`. A stream gets any number of `event`s, then `error` or the bare id. */
export interface Reply {
  readonly id: number;
  readonly result?: unknown;
  readonly event?: unknown;
  readonly error?: { readonly code: ErrorCode; readonly message: string };
}
