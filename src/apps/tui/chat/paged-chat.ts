import { messageOf, RethreadError } from '../../../core/base/errors.ts';
import type { Message } from '../../../core/session/model.ts';
import type { ChatView } from '../../../live/chat/model.ts';
import type { Tab } from '../../../live/workspace/model.ts';
import { FollowedChat } from '../../chat/followed-chat.ts';
import type { Client } from '../../client/client.ts';
import { selectionDetail } from '../commands/attach.ts';

const PAGE = 50;

/** A followed chat as the terminal draws it: one list, whose earlier messages are fetched when they come into sight. */
export class PagedChat {
  readonly followed: FollowedChat;
  /** The size of the earlier messages that go with the next one, if any do. */
  selectionDetail?: string;
  readonly #earlier = new Map<number, Message>();
  readonly #askedPages = new Set<number>();
  readonly #endVisit: () => void;
  #drawn?: ChatView;

  static async open(client: Client, { id, kind }: Tab): Promise<PagedChat> {
    if (kind !== 'chat')
      throw new RethreadError(
        'refused',
        'That session is open in a terminal tab of "rethread ui". Close it there first.',
      );
    return new PagedChat(await FollowedChat.open(client, id));
  }

  private constructor(followed: FollowedChat) {
    this.followed = followed;
    this.#endVisit = followed.client.subscribe('chat.visit', { id: followed.id }, () => {});
    followed.changes.listen(() => this.#takeView());
    followed.wantPack('sending');
  }

  get view(): ChatView {
    return this.followed.view;
  }

  #takeView(): void {
    const [before, { view }] = [this.#drawn, this];
    this.#drawn = view;
    // What was fetched stays on screen until it has been fetched again.
    if (view.stamp !== before?.stamp || view.earlierCount !== before.earlierCount) this.#askedPages.clear();
    if (view.earlierCount === 0) this.#earlier.clear();
    if (JSON.stringify(view.selection) !== JSON.stringify(before?.selection)) void this.#describeSelection();
  }

  async #describeSelection(): Promise<void> {
    const { client, id, view, changes } = this.followed;
    const { selection } = view;
    this.selectionDetail =
      selection === 'none'
        ? undefined
        : await client.call('chat.previewEarlier', { id, selection }).then(selectionDetail, messageOf);
    changes.notify();
  }

  get length(): number {
    return this.view.earlierCount + this.followed.live.length;
  }

  at(index: number): Message | undefined {
    const { client, id, live, changes } = this.followed;
    const { earlierCount } = this.view;
    if (index < 0 || index >= earlierCount) return live[index - earlierCount];
    const start = index - (index % PAGE);
    if (!this.#askedPages.has(start)) {
      this.#askedPages.add(start);
      // If it fails, the session has changed or gone, and the next view says so.
      void client
        .call('chat.page', { id, start, end: start + PAGE })
        .catch(() => [])
        .then((messages) => {
          messages.forEach((message, at) => this.#earlier.set(start + at, message));
          changes.notify();
        });
    }
    return this.#earlier.get(index);
  }

  close(): void {
    this.followed.close();
    this.#endVisit();
  }
}
