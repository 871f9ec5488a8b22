import { RethreadError } from '../../core/base/errors.ts';
import type { Message } from '../../core/session/model.ts';
import { Changes } from '../../live/changes.ts';
import { type ChatUpdate, type ChatView, isBusy } from '../../live/chat/model.ts';
import type { Client } from '../client/client.ts';
import { FollowedPack } from './followed-pack.ts';

/** One chat of the server, as the terminal and the browser both follow it: its view, its live messages and its pack. */
export class FollowedChat {
  readonly changes = new Changes();
  readonly client: Client;
  /** Of the tab. */
  readonly id: string;
  readonly pack: FollowedPack;
  view: ChatView;
  /** A message that has not changed stays the same object, so that only the one that streams is drawn again. */
  live: readonly Message[] = [];
  /** Set once the tab was closed elsewhere, or following it has failed. */
  ending?: { readonly error?: RethreadError };
  readonly #unsubscribe: () => void;
  #packUse: 'none' | 'sending' | 'showing' = 'none';

  /** Resolves with the first view. */
  static open(client: Client, id: string): Promise<FollowedChat> {
    return new Promise((resolve, reject) => {
      let chat: FollowedChat | undefined;
      const unsubscribe = client.subscribe(
        'chat.watch',
        { id },
        (update) => {
          resolve((chat ??= new FollowedChat(client, id, update.view, () => unsubscribe())));
          chat.#take(update);
        },
        (error) => {
          if (!chat) return reject(error ?? new RethreadError('not-found', 'The chat was closed.'));
          chat.ending = { error };
          chat.changes.notify();
        },
      );
    });
  }

  private constructor(client: Client, id: string, view: ChatView, unsubscribe: () => void) {
    this.client = client;
    this.id = id;
    this.view = view;
    this.#unsubscribe = unsubscribe;
    this.pack = new FollowedPack(client, id, () => this.changes.notify());
  }

  #take({ view, from, messages }: ChatUpdate): void {
    const before = this.view;
    this.view = view;
    if (from < this.live.length || messages.length > 0)
      this.live = [...this.live.slice(0, from), ...messages];
    if (view.ref !== before.ref || view.cwd !== before.cwd) this.pack.reload();
    this.wantPack(this.#packUse);
    this.changes.notify();
  }

  /** For `sending`, the pack is followed only while a message could be sent. For `showing`, it is during a run too. */
  wantPack(use: 'none' | 'sending' | 'showing'): void {
    this.#packUse = use;
    this.pack.follow(use === 'showing' || (use === 'sending' && !isBusy(this.view.state)));
  }

  close(): void {
    this.wantPack('none');
    this.#unsubscribe();
  }
}
