import { hash, randomBytes } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import type { Caller } from '../../core/base/places.ts';
import type { Credentials } from '../client/protocol.ts';

const TICKET_MS = 10 * 60_000;

const newSecret = () => randomBytes(32).toString('base64url');
/** Secrets are looked up by their hash, so that the time it takes tells nothing of them. */
const keyOf = (secret: string) => hash('sha256', secret);

/** Who may use the server. Nothing here outlives the process, so what leaks to a later owner of the port is void. */
export class Access {
  readonly origin: string;
  /** For the private file. */
  readonly credentials: Credentials = { secret: newSecret(), proof: newSecret() };
  /** The only path at which the page may be framed. */
  readonly panelPath = `/panel-${newSecret()}`;
  readonly #callers = new Map<string, Caller>();
  readonly #tickets = new Map<string, { caller: Caller; expiresAt: number }>();

  constructor(port: number, own: Caller) {
    this.origin = `http://127.0.0.1:${port}`;
    this.#callers.set(keyOf(this.credentials.secret), own);
  }

  /** Turns away rebound DNS names, other sites and other ports. Programs send no origin. */
  accepts({ headers }: IncomingMessage): boolean {
    return `http://${headers.host}` === this.origin && (headers.origin ?? this.origin) === this.origin;
  }

  /** A link that lets one page in. Browsers never send a fragment to a server or in a referrer. */
  link(caller: Caller, { framed = false } = {}): string {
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

  callerOf(secret: string): Caller | undefined {
    return this.#callers.get(keyOf(secret));
  }
}
