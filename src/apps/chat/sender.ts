import { RethreadError } from '../../core/base/errors.ts';
import { draftAfter, draftWithUnsent, isBusy } from '../../live/chat/model.ts';
import type { Command } from '../slash/host.ts';
import { commandFor, textForAgent } from '../slash/typing.ts';
import type { FollowedChat } from './followed-chat.ts';

/** The text in an app's composer. */
export interface Draft {
  get(): string;
  set(text: string): void;
}

/**
 * Takes messages and commands out of a composer. The user can type on at once: whatever is not sent, or is refused
 * later, comes back ahead of what has been typed since.
 */
export class Sender<Host> {
  readonly #chat: FollowedChat;
  readonly #draft: Draft;
  readonly #commands: readonly Command<Host>[];
  #isSending = false;

  constructor(chat: FollowedChat, draft: Draft, commands: readonly Command<Host>[]) {
    this.#chat = chat;
    this.#draft = draft;
    this.#commands = commands;
  }

  /** Puts the messages that the server returns from now on into the draft. Returns the function that ends it. */
  followReturns(): () => void {
    // An earlier one is in the draft that the tab was opened with.
    let seen = this.#chat.view.returned?.id;
    return this.#chat.changes.listen(() => {
      const { returned } = this.#chat.view;
      if (!returned || returned.id === seen) return;
      seen = returned.id;
      this.#putBack(this.#asTyped(returned.text));
    });
  }

  /** Whether the draft is one of Rethread's own commands, which can be run during a run. */
  get hasCommand(): boolean {
    return commandFor(this.#draft.get(), this.#commands) !== undefined;
  }

  /** Runs the draft as a command, or sends it. Resolves when the command is done, or the server has answered. */
  async submit(host: Host): Promise<void> {
    const typed = this.#draft.get();
    const command = commandFor(typed, this.#commands);
    if (!command) return this.#send(typed, '');
    this.#draft.set('');
    await this.#orPutBack(typed, () => command(host));
  }

  /** Sends the message that failed once more. If it is back in the draft, it is taken out of that. */
  async retry(): Promise<void> {
    const { failedText } = this.#chat.view;
    if (failedText === undefined) throw new RethreadError('not-found', 'No message has failed.');
    const [typed, draft] = [this.#asTyped(failedText), this.#draft.get()];
    await this.#send(typed, draftAfter(typed, draft) ?? draft);
  }

  /** Takes one of the ways to go on that the chat offers, and sends the message that waited, unless that was edited. */
  async takeOffer(index: number): Promise<void> {
    const { client, id, view } = this.#chat;
    const typed = this.#asTyped(view.failedText ?? '');
    if (!(await client.call('chat.takeOffer', { id, index }))) return;
    const rest = draftAfter(typed, this.#draft.get());
    if (typed && rest !== undefined) await this.#deliver(typed, rest);
  }

  #send(typed: string, rest: string): Promise<void> {
    if (this.#isSending || isBusy(this.#chat.view.state))
      throw new RethreadError('refused', 'The agent has not finished. Wait, or stop it with Esc.');
    return this.#deliver(typed, rest);
  }

  async #deliver(typed: string, rest: string): Promise<void> {
    const { client, id, pack } = this.#chat;
    this.#isSending = true;
    this.#draft.set(rest);
    await this.#orPutBack(typed, async () => {
      // What is on screen is what is sent, so a message that is sent quickly waits for the pack.
      const items = (await pack.current())?.items.filter(({ isOn }) => isOn);
      const carried = items?.map(({ label, text }) => ({ label, text }));
      await client.call('chat.send', { id, text: textForAgent(typed, this.#commands), pack: carried });
    }).finally(() => (this.#isSending = false));
  }

  async #orPutBack(typed: string, work: () => Promise<void>): Promise<void> {
    try {
      await work();
    } catch (error) {
      this.#putBack(typed);
      throw error;
    }
  }

  #putBack(typed: string): void {
    this.#draft.set(draftWithUnsent(typed, this.#draft.get()));
  }

  /** Undoes `textForAgent`, so that the agent's command is not taken for Rethread's when it is sent again. */
  #asTyped(text: string): string {
    return commandFor(text, this.#commands) ? `/${text}` : text;
  }
}
