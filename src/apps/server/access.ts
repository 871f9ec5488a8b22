import { hash, randomBytes } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import type { JsonObject } from '../../core/base/json.ts';
import type { Caller } from '../../core/base/places.ts';
import type { Credentials } from '../client/protocol.ts';

const TICKET_MS = 10 * 60_000;

export const newSecret = (): string => randomBytes(32).toString('base64url');
/** Secrets are looked up by their hash, so that the time it takes tells nothing of them. */
export const keyOf = (secret: string): string => hash('sha256', secret);

export const originOf = (port: number): string => `http://127.0.0.1:${port}`;

/** Turns away rebound DNS names, other sites and other ports. Programs send no origin. */
export const acceptsFrom = (origin: string, { headers }: IncomingMessage): boolean =>
  `http://${headers.host}` === origin && (headers.origin ?? origin) === origin;

export interface Visitor extends Caller {
  /** Where its window was, if that has come from an earlier server. It is given out once. */
  place?: JsonObject;
}

/** Who may use the server. Nothing here outlives the process, so what leaks to a later owner of the port is void. */
export class Access {
  readonly port: number;
  readonly origin: string;
  /** For the private file. */
  readonly credentials: Credentials = { secret: newSecret(), proof: newSecret() };
  /** The only path at which the page may be framed. */
  readonly panelPath = `/panel-${newSecret()}`;
  readonly #callers = new Map<string, Visitor>();
  readonly #tickets = new Map<string, { caller: Visitor; expiresAt: number }>();

  constructor(port: number, own: Caller) {
    this.port = port;
    this.origin = originOf(port);
    this.#callers.set(keyOf(this.credentials.secret), own);
  }

  accepts(request: IncomingMessage): boolean {
    return acceptsFrom(this.origin, request);
  }

  /** A link that lets one page in. Browsers never send a fragment to a server or in a referrer. */
  link(caller: Visitor, { framed = false } = {}): string {
    for (const [key, { expiresAt }] of this.#tickets) if (expiresAt < Date.now()) this.#tickets.delete(key);
    const ticket = newSecret();
    this.#tickets.set(keyOf(ticket), { caller, expiresAt: Date.now() + TICKET_MS });
    return `${this.origin}${framed ? this.panelPath : '/'}#${ticket}`;
  }

  /** Trades a ticket, once, for a secret of the page's own. */
  redeem(ticket: string): string | undefined {
    const found = this.#tickets.get(keyOf(ticket));
    this.#tickets.delete(keyOf(ticket));
    if (!found || found.expiresAt < Date.now()) return undefined;
    const secret = newSecret();
    this.#callers.set(keyOf(secret), found.caller);
    return secret;
  }

  callerOf(secret: string): Visitor | undefined {
    return this.#callers.get(keyOf(secret));
  }
}
