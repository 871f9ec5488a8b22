import { RethreadError } from '../../../core/base/errors.ts';
import type { ContextPack } from '../../../core/context/pack.ts';
import type { AttachSelection } from '../../../core/continuity/attach.ts';
import type { Message } from '../../../core/session/model.ts';
import { type ChatUpdate, type ChatView, isBusy } from '../../../live/chat/model.ts';
import type { Tab } from '../../../live/workspace/model.ts';
import type { Client } from '../../client/client.ts';

const PAGE = 50;

/** One tab of the server, as the terminal knows it. Earlier messages are fetched when they come into sight. */
export class FollowedChat {
  readonly client: Client;
  readonly id: string;
  view: ChatView;
  /** Undefined while it loads, and if it cannot be made. */
  pack?: ContextPack;
  packLoaded = Promise.resolve();
  /** The tab was closed elsewhere, or the server has gone. */
  hasEnded = false;
  #memory: { selection: AttachSelection; summary?: string } = { selection: 'none' };
  #live: readonly Message[] = [];
  readonly #earlier = new Map<number, Message>();
  readonly #askedPages = new Set<number>();
  readonly #onChange: () => void;
  readonly #ends: (() => void)[];
  #endPack?: () => void;

  static async open(client: Client, { id, kind }: Tab, onChange: () => void): Promise<FollowedChat> {
    if (kind !== 'chat')
      throw new RethreadError(
        'refused',
        'That session is open in a terminal tab of "rethread ui". Close it there first.',
      );
    return new Promise((resolve, reject) => {
      let chat: FollowedChat | undefined;
      const end: () => void = client.subscribe(
        'chat.watch',
        { id },
        (update) => {
          resolve((chat ??= new FollowedChat(client, id, update.view, onChange, end)));
          chat.#take(update);
        },
        (error) => {
          if (!chat) return reject(error ?? new Error('The chat was closed.'));
          chat.hasEnded = true;
          onChange();
        },
      );
    });
  }

  private constructor(client: Client, id: string, view: ChatView, onChange: () => void, end: () => void) {
    [this.client, this.id, this.view, this.#onChange] = [client, id, view, onChange];
    this.#ends = [end, client.subscribe('chat.visit', { id }, onChange)];
    this.reloadPack();
  }

  #take({ view, from, messages }: ChatUpdate): void {
    const before = this.view;
    this.view = view;
    this.#live = [...this.#live.slice(0, from), ...messages];
    // What was fetched stays on screen until it has been fetched again.
    if (view.stamp !== before.stamp || view.earlierCount !== before.earlierCount) this.#askedPages.clear();
    if (view.earlierCount === 0) this.#earlier.clear();
    if (!view.showsMemoryPicker) this.remember('none');
    if (isBusy(view.state) !== isBusy(before.state) || view.ref !== before.ref) this.reloadPack();
    this.#onChange();
  }

  /** Which earlier messages go with the next one. */
  get memory() {
    return this.#memory;
  }

  remember(selection: AttachSelection, summary?: string): void {
    this.#memory = { selection, summary };
  }

  /** It is followed only while a message could be sent. */
  reloadPack({ evenIfBusy = false } = {}): void {
    if (isBusy(this.view.state) && !evenIfBusy) return this.#endPack?.();
    const waiting = this.packLoaded;
    this.pack = undefined;
    this.packLoaded = waiting.then(() => this.#followPack());
  }

  #followPack(): Promise<void> {
    this.#endPack?.();
    return new Promise((resolve) => {
      const settle = (pack?: ContextPack) => {
        this.pack = pack;
        resolve();
        this.#onChange();
      };
      const end = this.client.subscribe('chat.pack', { id: this.id }, settle, () => settle());
      this.#endPack = () => {
        end();
        resolve();
      };
    });
  }

  get length(): number {
    return this.view.earlierCount + this.#live.length;
  }

  at(index: number): Message | undefined {
    const { earlierCount } = this.view;
    if (index < 0 || index >= earlierCount) return this.#live[index - earlierCount];
    const start = index - (index % PAGE);
    if (!this.#askedPages.has(start)) {
      this.#askedPages.add(start);
      // If it fails, the session has changed or gone, and the next view says so.
      void this.client
        .call('chat.page', { id: this.id, start, end: start + PAGE })
        .then((messages) => messages.forEach((message, at) => this.#earlier.set(start + at, message)))
        .then(this.#onChange, this.#onChange);
    }
    return this.#earlier.get(index);
  }

  close(): void {
    this.#endPack?.();
    for (const end of this.#ends) end();
  }
}
