import { messageOf, RethreadError } from '../../../core/base/errors.ts';
import {
  ANSWER_DELAY_MS,
  type Consent,
  draftWithUnsent,
  isBusy,
  isTurnedBack,
  type Request,
} from '../../../live/chat/model.ts';
import type { TabFields } from '../../../live/workspace/model.ts';
import type { PlacedTab } from '../../../live/workspace/workspaces.ts';
import { carriedOf } from '../../slash/context.ts';
import { commandFor, textForAgent } from '../../slash/typing.ts';
import { choose } from '../commands/context.ts';
import { type Answer, type Dialog, pressInDialog } from '../dialog.ts';
import type { Key } from '../input/keys.ts';
import { TERMINAL_COMMANDS, type TerminalHost } from './commands.ts';
import { Composer } from './composer.ts';
import { Display } from './display.ts';
import type { Notice } from './dock.ts';
import { FollowedChat } from './followed-chat.ts';
import { askConsent, askRequest, pickMemory, switchContext } from './questions.ts';
import { pickSession } from './sessions.ts';
import type { Surroundings } from './surroundings.ts';

const IDLE_MS = 60_000;

/** Joins the keys, the screen and one tab of the server at a time. */
export class TerminalChat {
  chat: FollowedChat;
  readonly #surroundings: Surroundings;
  readonly #display = new Display();
  readonly #composer = new Composer();
  #dialog?: Dialog;
  #notice?: Notice;
  #isLeaving = false;
  #answeredAt = -Infinity;
  /** The message that is on its way, or that waits for the user's consent. */
  #sending?: { readonly text: string; isHeldUp?: boolean };
  /** The last message that was taken. The agent may still turn it back. */
  #sent?: { readonly chat: FollowedChat; readonly text: string };

  static async open(surroundings: Surroundings, { tab }: PlacedTab): Promise<TerminalChat> {
    let wake: (() => void) | undefined = undefined;
    const chat = await FollowedChat.open(surroundings.client, tab, () => wake?.());
    const app = new TerminalChat(surroundings, chat);
    wake = () => app.#wake();
    app.#composer.text = tab.draft ?? '';
    return app;
  }

  private constructor(surroundings: Surroundings, chat: FollowedChat) {
    [this.#surroundings, this.chat] = [surroundings, chat];
  }

  /** Takes over the terminal until the user leaves. */
  async run(): Promise<void> {
    try {
      while (!this.#isLeaving) {
        if (this.#surroundings.client.isClosed)
          throw new RethreadError('unavailable', 'The server has stopped. What was said is kept.');
        await this.#step().catch((error: unknown) => this.#fail(error));
      }
    } finally {
      this.#display.screen.close();
      this.chat.close();
    }
  }

  async #step(): Promise<void> {
    const { view, hasEnded } = this.chat;
    if (view.requests.length > 0) await this.#dropRepeatedAnswers();
    const key = this.#display.screen.keys.shift();
    if (key) return this.#press(key);
    if (hasEnded) {
      await this.#open({ profile: view.profile });
      return this.#tell({ text: 'That chat was closed in another window.' });
    }
    if (
      this.#sent?.chat === this.chat &&
      isTurnedBack(view, textForAgent(this.#sent.text, TERMINAL_COMMANDS))
    ) {
      this.#composer.text = draftWithUnsent(this.#sent.text, this.#composer.text);
      this.#sent = undefined;
    }
    if (view.consent && this.#sending?.isHeldUp) return this.#askConsent(view.consent, this.#sending.text);
    if (view.requests[0] && !this.#composer.text) return this.#answer(view.requests[0]);
    return this.#rest();
  }

  #wake(): void {
    this.#display.screen.wake();
  }

  #draw(): void {
    const { chat } = this;
    const { draft, selected } = this.#composer;
    const completions = this.#composer.completions(chat.view.commands);
    this.#display.draw({ chat, draft, selected, completions, notice: this.#notice }, this.#dialog);
  }

  #rest(): Promise<void> {
    this.#draw();
    return this.#display.screen.idle(IDLE_MS);
  }

  #tell(notice: Notice | undefined): void {
    this.#notice = notice;
    this.#wake();
  }

  #fail(error: unknown): void {
    this.#tell({ text: messageOf(error), isError: true });
  }

  async #press(key: Key): Promise<void> {
    const [{ chat }, composer, { name }] = [this, this.#composer, key];
    const { client, id, view } = chat;
    if (this.#display.press(chat, key)) return;
    this.#notice = undefined;
    if (name === 'ctrl+d' && !composer.text) this.#isLeaving = true;
    else if (composer.press(key, view.commands)) return;
    else if (name === 'enter' && composer.text.trim()) await this.#submit();
    else if ((name === 'escape' || name === 'ctrl+c') && isBusy(view.state))
      client.call('chat.stop', { id }).catch((error: unknown) => this.#fail(error));
    else if (name === 'escape') this.#display.show(chat);
    else if (name === 'ctrl+c') this.#isLeaving = composer.take() === '';
    else if (name === 'tab' && view.requests[0]) await this.#answer(view.requests[0]);
    else if (name === 'ctrl+r' && view.showsMemoryPicker) await pickMemory(this, chat);
    // A mouse wheel sends these too.
    else if (name === 'up' || name === 'down') this.#display.press(chat, { name: `shift+${name}` });
  }

  async #submit(): Promise<void> {
    const command = commandFor(this.#composer.text, TERMINAL_COMMANDS);
    if (!command && (isBusy(this.chat.view.state) || (this.#sending && !this.#sending.isHeldUp)))
      throw new RethreadError('refused', 'The agent has not finished. Wait, or stop it with Esc.');
    const text = this.#composer.take();
    this.#display.show(this.chat);
    if (!command) return void this.#send(text);
    await command(this.#host).catch((error: unknown) => {
      this.#composer.text = text;
      throw error;
    });
  }

  /** Not waited for: an agent can be slow to start, and Esc must work meanwhile. */
  async #send(text: string): Promise<void> {
    const { chat } = this;
    this.#sending = { text };
    this.#sent = undefined;
    try {
      await chat.packLoaded;
      const isSent = await chat.client.call('chat.send', {
        id: chat.id,
        text: textForAgent(text, TERMINAL_COMMANDS),
        memory: chat.memory.selection,
        pack: carriedOf(chat.pack),
      });
      this.#sending = isSent ? undefined : { text, isHeldUp: true };
      if (isSent) this.#sent = { chat, text };
      if (isSent) return chat.remember('none');
    } catch (error) {
      this.#sending = undefined;
      this.#fail(error);
    }
    this.#composer.text = draftWithUnsent(text, this.#composer.text);
    this.#wake();
  }

  async #askConsent(consent: Consent, text: string): Promise<void> {
    this.#sending = undefined;
    if (!(await askConsent(this, this.chat, consent))) return;
    if (this.#composer.text === text) void this.#send(this.#composer.take());
  }

  /** Drops the keys that would answer a request, for as long as they closely follow the last answer. */
  async #dropRepeatedAnswers(): Promise<void> {
    const { screen } = this.#display;
    const delayLeft = () => this.#answeredAt + ANSWER_DELAY_MS - performance.now();
    while (delayLeft() > 0) {
      const [key] = screen.keys;
      if (key && !/^(?:[1-9]|enter|escape)$/.test(key.name)) return;
      if (screen.keys.shift()) this.#answeredAt = performance.now();
      else await screen.idle(delayLeft());
    }
  }

  /** Typing puts the request aside, so that no key that was meant for the draft allows anything. */
  async #answer(request: Request): Promise<void> {
    const { chat } = this;
    const { client, id } = chat;
    const isOpen = () => !chat.hasEnded && chat.view.requests.some((one) => one.id === request.id);
    let isAside = false;
    const ask = (dialog: Dialog) =>
      this.ask(dialog, (key) => {
        const types = dialog.kind === 'menu' && key?.text !== undefined && !/^[1-9]$/.test(key.text);
        return (isAside = !isOpen() || types || key?.name === 'ctrl+c');
      });
    this.#display.show(chat);
    const answer = await askRequest({ ask }, chat.view.agentLabel, request);
    if (isAside) return;
    await client.call('chat.answer', { id, request: request.id, answer });
    while (isOpen()) await this.#rest();
    this.#answeredAt = performance.now();
  }

  /** When `givesWay` holds, the dialog is cancelled and the key is left for the chat. */
  async ask(dialog: Dialog, givesWay?: (key?: Key) => boolean): Promise<Answer> {
    const { keys } = this.#display.screen;
    this.#dialog = dialog;
    try {
      while (!this.#surroundings.client.isClosed && !givesWay?.(keys[0])) {
        const key = keys.shift();
        if (!key) await this.#rest();
        if (!key || this.#display.press(this.chat, key)) continue;
        const step = pressInDialog(this.#dialog, key.name === 'ctrl+c' ? { name: 'escape' } : key);
        if ('answer' in step) return step.answer;
        this.#dialog = step.dialog;
      }
      return null;
    } finally {
      this.#dialog = undefined;
    }
  }

  async #open(fields: TabFields): Promise<void> {
    const { client, worktree, cwd } = this.#surroundings;
    await this.#goTo(await client.call('tab.open', { worktree, kind: 'chat', state: { cwd }, ...fields }));
  }

  async #goTo({ tab }: PlacedTab): Promise<void> {
    const left = this.chat;
    if (tab.id === left.id) return;
    this.chat = await FollowedChat.open(left.client, tab, () => this.#wake());
    left.close();
    this.#sending = undefined;
    this.#composer.text ||= tab.draft ?? '';
    this.#display.show(this.chat);
    if (isBusy(left.view.state)) this.#tell({ text: 'The other run goes on. /resume goes back to it.' });
  }

  get #host(): TerminalHost {
    const [{ chat }, display] = [this, this.#display];
    return {
      ...this.#surroundings,
      id: chat.id,
      view: chat.view,
      open: (fields) => this.#open(fields),
      browse: async (query) => {
        const placed = await display.without(() => pickSession(this.#surroundings, query));
        if (placed) await this.#goTo(placed);
      },
      choose: async (title, offers) => (await choose(this, title, offers))?.value,
      tell: (text) => this.#tell({ text }),
      meanwhile: (work) => void work().catch((error: unknown) => this.#fail(error)),
      show: (title, text) => {
        display.show(this.chat, { title, text });
        this.#tell(undefined);
      },
      showContext: async () => display.show(chat, await switchContext(this, chat)),
      reloadPack: () => this.chat.reloadPack(),
      leave: () => void (this.#isLeaving = true),
    };
  }
}
