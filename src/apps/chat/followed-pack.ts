import type { ContextPack } from '../../core/context/pack.ts';
import type { Client } from '../client/client.ts';

/** A chat's context pack, kept current. Making one takes work, so it is followed only while it is wanted. */
export class FollowedPack {
  /** The last one that arrived. Undefined before the first, and if it cannot be made. */
  value?: ContextPack;
  isLoading = false;
  readonly #client: Client;
  readonly #id: string;
  readonly #onChange: () => void;
  readonly #waiting: (() => void)[] = [];
  #unsubscribe?: () => void;

  constructor(client: Client, id: string, onChange: () => void) {
    this.#client = client;
    this.#id = id;
    this.#onChange = onChange;
  }

  follow(isWanted: boolean): void {
    if (isWanted === (this.#unsubscribe !== undefined)) return;
    if (isWanted) return this.#subscribe();
    this.#unsubscribe?.();
    this.#unsubscribe = undefined;
    this.#settle(this.value);
  }

  /** For when the pack on screen is out of date, so that no message is sent with it. */
  reload(): void {
    if (this.#unsubscribe) this.#subscribe();
  }

  /** Waits for a pack that is on its way. One that cannot be made holds up no message. */
  async current(): Promise<ContextPack | undefined> {
    if (this.isLoading) await new Promise<void>((resolve) => this.#waiting.push(resolve));
    return this.value;
  }

  #subscribe(): void {
    this.#unsubscribe?.();
    this.isLoading = true;
    this.#unsubscribe = this.#client.subscribe(
      'chat.pack',
      { id: this.#id },
      (pack) => this.#settle(pack),
      () => this.#settle(this.#client.isClosed ? this.value : undefined),
    );
    this.#onChange();
  }

  #settle(pack: ContextPack | undefined): void {
    this.value = pack;
    this.isLoading = false;
    for (const resolve of this.#waiting.splice(0)) resolve();
    this.#onChange();
  }
}
