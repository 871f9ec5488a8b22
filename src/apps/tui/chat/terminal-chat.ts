import { messageOf, RethreadError } from '../../../core/base/errors.ts';
import { ANSWER_DELAY_MS, type Consent, isBusy, type Request } from '../../../live/chat/model.ts';
import type { TabFields } from '../../../live/workspace/model.ts';
import type { PlacedTab } from '../../../live/workspace/workspaces.ts';
import { Sender } from '../../chat/sender.ts';
import { choose } from '../commands/context.ts';
import { type Answer, type Dialog, pressInDialog } from '../dialog.ts';
import type { Key } from '../input/keys.ts';
import { TERMINAL_COMMANDS, type TerminalHost } from './commands.ts';
import { Composer } from './composer.ts';
import { Display } from './display.ts';
import type { Notice } from './dock.ts';
import { mentionedFiles } from './mentions.ts';
import { PagedChat } from './paged-chat.ts';
import { askConsent, askRequest, askToFork, pickEarlier, switchContext } from './questions.ts';
import { pickSession } from './sessions.ts';
import type { Surroundings } from './surroundings.ts';

const IDLE_MS = 60_000;

/** Joins the keys, the screen and one tab of the server at a time. */
export class TerminalChat {
  chat: PagedChat;
  readonly #surroundings: Surroundings;
  readonly #display = new Display();
  readonly #composer = new Composer();
  #sender: Sender<TerminalHost>;
  #dialog?: Dialog;
  #notice?: Notice;
  #isLeaving = false;
  #answeredAt = -Infinity;
  /** The returned message and the obstacle that the user was last asked about. */
  #askedAbout?: string;

  static async open(surroundings: Surroundings, { tab }: PlacedTab): Promise<TerminalChat> {
    const app = new TerminalChat(surroundings, await PagedChat.open(surroundings.client, tab));
    app.#composer.text = tab.draft ?? '';
    return app;
  }

  private constructor(surroundings: Surroundings, chat: PagedChat) {
    [this.#surroundings, this.chat] = [surroundings, chat];
    this.#sender = this.#follow(chat);
  }

  #follow({ followed }: PagedChat): Sender<TerminalHost> {
    const { client, id } = followed;
    const set = (text: string) => {
      if (this.chat.followed === followed) this.#composer.text = text;
      // Or the tab would open with a message that was returned once, and has been sent since.
      this.#meanwhile(() => client.call('tab.update', { id, draft: text || null }));
    };
    const sender = new Sender(followed, { get: () => this.#composer.text, set }, TERMINAL_COMMANDS);
    sender.followReturns();
    followed.changes.listen(() => this.#wake());
    return sender;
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
    const { view, ending } = this.chat.followed;
    if (view.requests.length > 0) await this.#dropRepeatedAnswers();
    const key = this.#display.screen.keys.shift();
    if (key) return this.#press(key);
    if (ending) {
      await this.#open({ profile: view.profile });
      return this.#tell({ text: 'That chat was closed in another window.' });
    }
    const question = `${view.returned?.id} ${view.consent?.reason}`;
    if (view.consent && !isBusy(view.state) && question !== this.#askedAbout) {
      this.#askedAbout = question;
      return this.#askConsent(view.consent);
    }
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

  /** Lets the keys work while slow work is done, and tells of its failure. */
  #meanwhile(work: () => Promise<unknown>): void {
    work().catch((error: unknown) => this.#fail(error));
  }

  async #press(key: Key): Promise<void> {
    const [{ chat }, composer, { name }] = [this, this.#composer, key];
    const { client, id, view } = chat.followed;
    if (this.#display.press(chat, key)) return;
    this.#notice = undefined;
    if (name === 'ctrl+d' && !composer.text) this.#isLeaving = true;
    else if (composer.press(key, view.commands)) {
      if (composer.mention === '@') await this.#listFiles();
    } else if (name === 'enter' && composer.text.trim()) await this.#submit();
    else if ((name === 'escape' || name === 'ctrl+c') && isBusy(view.state))
      this.#meanwhile(() => client.call('chat.stop', { id }));
    else if (name === 'escape') this.#display.show(chat);
    else if (name === 'ctrl+c') {
      this.#isLeaving = composer.text === '';
      composer.addToHistory();
      composer.text = '';
    } else if (name === 'tab' && view.requests[0]) await this.#answer(view.requests[0]);
    else if (name === 'ctrl+r' && view.showsMessagePicker) await pickEarlier(this, chat.followed);
    // A mouse wheel sends these too.
    else if (name === 'up' || name === 'down') this.#display.press(chat, { name: `shift+${name}` });
  }

  /** In a folder whose files cannot be listed, a mention can still be typed out. */
  async #listFiles(): Promise<void> {
    const { client, id } = this.chat.followed;
    this.#composer.files = await client.call('chat.files', { id }).catch(() => []);
  }

  async #submit(): Promise<void> {
    const { client, id, view } = this.chat.followed;
    this.#composer.addToHistory();
    this.#display.show(this.chat);
    if (this.#sender.hasCommand) return this.#sender.submit(this.#host);
    for (const path of isBusy(view.state) ? [] : mentionedFiles(this.#composer.text, view.cwd))
      await client.call('chat.attach', { id, path });
    // An agent can be slow to start, and Esc must work meanwhile.
    this.#meanwhile(() => this.#sender.submit(this.#host));
  }

  async #askConsent(consent: Consent): Promise<void> {
    const { client, id } = this.chat.followed;
    const chosen = await askConsent(this, consent);
    if (chosen === 'start-over') await client.call('chat.startOver', { id });
    else if (chosen !== undefined) this.#meanwhile(() => this.#sender.takeOffer(chosen));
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
    const { client, id } = chat.followed;
    const isOpen = () => !chat.followed.ending && chat.view.requests.some((one) => one.id === request.id);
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
    if (tab.id === left.followed.id) return;
    this.chat = await PagedChat.open(left.followed.client, tab);
    this.#sender = this.#follow(this.chat);
    left.close();
    this.#composer.text ||= tab.draft ?? '';
    this.#display.show(this.chat);
    if (isBusy(left.view.state)) this.#tell({ text: 'The other run goes on. /resume goes back to it.' });
  }

  get #host(): TerminalHost {
    const [{ chat }, display] = [this, this.#display];
    const { followed } = chat;
    return {
      ...this.#surroundings,
      id: followed.id,
      view: chat.view,
      open: (fields) => this.#open(fields),
      browse: async (query) => {
        const placed = await display.without(() => pickSession(this.#surroundings, query));
        if (placed) await this.#goTo(placed);
      },
      choose: async (title, offers) => (await choose(this, title, offers))?.value,
      tell: (text) => this.#tell({ text }),
      meanwhile: (work) => this.#meanwhile(work),
      show: (title, text) => {
        display.show(this.chat, { title, text });
        this.#tell(undefined);
      },
      showContext: async () => {
        followed.wantPack('showing');
        display.show(chat, await switchContext(this, followed).finally(() => followed.wantPack('sending')));
      },
      reloadPack: () => this.chat.followed.pack.reload(),
      fork: async (asked) => {
        const { client, worktree } = this.#surroundings;
        const intent = await askToFork(this, client, asked);
        const placed = intent && (await client.call('continuity.carryOut', { ...intent, worktree }));
        if (placed) await this.#goTo(placed);
      },
      retry: () => this.#sender.retry(),
      leave: () => void (this.#isLeaving = true),
    };
  }
}
