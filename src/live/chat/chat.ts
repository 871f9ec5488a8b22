import { setTimeout as sleep } from 'node:timers/promises';
import { profileNamed } from '../../core/agents/profiles.ts';
import { contextPart, textPart } from '../../core/agents/toolkit/parts.ts';
import { RethreadError } from '../../core/base/errors.ts';
import type { Caller } from '../../core/base/places.ts';
import { selectAttachment } from '../../core/continuity/attach.ts';
import type { Plan } from '../../core/continuity/plan.ts';
import type { TextTurn } from '../../core/continuity/turns.ts';
import type { History } from '../../core/history/history.ts';
import { ChatLog } from '../../core/library/chat-log.ts';
import { claimSession } from '../../core/library/open-sessions.ts';
import { beforeContext } from '../../core/session/attached-context.ts';
import type { MessageList } from '../../core/session/message-list.ts';
import { asTitle, type Message, type Part } from '../../core/session/model.ts';
import { Changes } from '../changes.ts';
import { tabVariables } from '../workspace/tab-variables.ts';
import type { AgentSession } from './acp/session.ts';
import { changedFiles } from './attachments.ts';
import { ConsentNeeded, planToResume } from './carry-on.ts';
import { ChatTab, markChat } from './chat-tab.ts';
import { openSession, startAgent } from './connect.ts';
import { Conversation, type Earlier } from './conversation.ts';
import { memoryNotice } from './memory-notice.ts';
import { type ChangedFile, commandIn, isBusy, type Outgoing, type Problem, type RunState } from './model.ts';
import { problemOf } from './problem.ts';
import { Requests } from './requests.ts';
import { checkImages, runTurn } from './run.ts';
import type { ChatServices } from './services.ts';

/** How long an agent has to stop by itself. */
const CANCEL_MS = 4000;

/** The live side of one tab: its agent, which starts with the first message, and the run under way. */
export class Chat {
  readonly changes = new Changes();
  readonly tab: ChatTab;
  readonly conversation: Conversation;
  readonly requests = new Requests(() => this.#changed());
  session?: AgentSession;
  problem?: Problem;
  consent?: ConsentNeeded;
  notice?: string;
  changedFiles: readonly ChangedFile[] = [];
  readonly #services: ChatServices;
  #phase: Exclude<RunState, 'waiting'> = 'idle';
  #held?: { ref: string; log: ChatLog; unclaim?: () => void };
  #run?: { stop: AbortController; ended: Promise<void> };

  constructor(services: ChatServices, id: string) {
    this.#services = services;
    this.tab = new ChatTab(services, id);
    this.conversation = new Conversation(services.transcripts);
    const { ref } = this.tab.placed.tab;
    if (ref && services.history.storage.library.marks.get(ref).chat?.hasFailed) this.#enter('failed');
    this.checkFiles();
  }

  get state(): RunState {
    return this.requests.all.length > 0 ? 'waiting' : this.#phase;
  }

  get earlier(): Earlier {
    return this.conversation.earlier(this.tab.setup);
  }

  get earlierMessages(): MessageList {
    return this.conversation.messages(this.earlier, []);
  }

  /** The earlier messages and then the live ones. */
  get allMessages(): MessageList {
    return this.conversation.messages(this.earlier);
  }

  turns(): readonly TextTurn[] {
    return this.conversation.turns(this.earlier);
  }

  checkFiles(): void {
    const { ref } = this.tab.placed.tab;
    this.changedFiles = ref
      ? changedFiles(new ChatLog(this.#services.history.storage.library, ref).turns())
      : [];
    this.changes.notify();
  }

  #changed(): void {
    const { state } = this;
    this.#services.workspaces.setActivity(
      this.tab.id,
      state === 'idle' ? undefined : state === 'preparing' ? 'running' : state,
    );
    this.changes.notify();
  }

  #enter(phase: Exclude<RunState, 'waiting'>): void {
    this.#phase = phase;
    this.#changed();
  }

  expectIdle(): void {
    if (isBusy(this.state))
      throw new RethreadError('refused', 'The agent has not finished. Wait, or stop it first.');
  }

  /**
   * Resolves as soon as the prompt is logged, and the reply goes on without the caller.
   * False means that nothing was sent: the text is still the tab's draft, and `problem` or `consent` says why.
   */
  send(outgoing: Outgoing, caller: Caller): Promise<boolean> {
    this.expectIdle();
    if (!outgoing.text.trim()) throw new RethreadError('usage', 'The message is empty.');
    // Some commands change the agent's permissions, or write files.
    if (this.tab.setup.kind === 'chat' && commandIn(outgoing.text))
      throw new RethreadError('refused', "A Chat does not run the agent's commands. Promote it first.");
    if (this.tab.setup.fork && commandIn(outgoing.text))
      throw new RethreadError('refused', 'Send a message first: a command cannot carry the conversation.');
    this.tab.update({}, { draft: outgoing.text });
    this.problem = this.consent = this.notice = undefined;
    this.#enter('preparing');
    const stop = new AbortController();
    return new Promise((resolve) => {
      const ended = this.#carry(outgoing, caller, stop.signal, () => resolve(true)).finally(() =>
        resolve(false),
      );
      this.#run = { stop, ended };
    });
  }

  async #carry(outgoing: Outgoing, caller: Caller, signal: AbortSignal, onSent: () => void): Promise<void> {
    let hasFailed = false;
    try {
      hasFailed = await this.#converse(outgoing, caller, signal, onSent);
    } catch (error) {
      if (error instanceof ConsentNeeded) this.consent = error;
      else if (!signal.aborted) this.problem = problemOf(error);
      await this.disconnect();
    }
    // An agent reads its sign-in when it starts.
    if (this.problem?.kind === 'sign-in') await this.disconnect();
    this.requests.declineAll();
    this.#enter(hasFailed ? 'failed' : 'idle');
  }

  /** A command takes all that follows it for its arguments, so nothing goes with one. */
  #partsOf({ text, memory = 'none', pack = [] }: Outgoing): Part[] {
    if (commandIn(text)) return [textPart(text.trim())];
    const chosen = memory === 'none' ? [] : [selectAttachment(this.turns(), memory)];
    const context = [...chosen, ...pack].filter((item) => item.text);
    return [textPart(text), ...context.map((item) => contextPart(item.label, item.text))];
  }

  async #converse(
    outgoing: Outgoing,
    caller: Caller,
    signal: AbortSignal,
    onSent: () => void,
  ): Promise<boolean> {
    const { notes, catchUp } = this.#services;
    const history = this.#services.history.seenBy(caller);
    const { setup } = this.tab;
    const attachments = commandIn(outgoing.text) ? [] : this.tab.attachments;
    const attached = this.tab.outbox.read(attachments);
    const giveBack = this.tab.backUp(outgoing.text, attachments);
    const parts = [...this.#partsOf(outgoing), ...attached.parts];
    const isConnected = this.session?.connection.isOpen;
    if (!isConnected) await this.disconnect();
    const plan = isConnected || !setup.ref ? undefined : await planToResume(history, setup.ref);
    signal.throwIfAborted();
    const session = (this.session ??= this.#start(history, plan));
    const opened = isConnected ? undefined : await openSession(history, notes, session, setup, outgoing.text);
    checkImages(session, parts);
    signal.throwIfAborted();

    const { earlier } = this;
    const [last] = isConnected
      ? []
      : this.conversation.read(earlier.remembered, (earlier.remembered[0]?.count ?? 0) - 1);
    if (this.conversation.live.length === 0)
      this.notice = memoryNotice(session.connection.launch.label, {
        isReset: !setup.ref && !setup.fork && earlier.local.length > 0,
        hasAttached: (outgoing.memory ?? 'none') !== 'none' && !commandIn(outgoing.text),
        plan: plan ?? opened?.plan,
      });
    this.conversation.freeze(earlier, setup, opened?.dropped);
    const { ref, log } = (this.#held ??= this.#hold(
      session,
      setup.fork ? this.conversation.read(earlier.remembered) : [],
    ));
    if (opened?.dropped.length) markChat(history, ref, { dropped: opened.dropped });
    const show = (message: Message) => {
      this.conversation.show(message);
      this.changes.notify();
    };
    const reply = runTurn(
      session,
      log,
      { parts: [...parts, ...(opened?.carried ?? [])], files: attached.files, after: last?.id },
      show,
      signal,
    );
    markChat(history, ref, { hasFailed: undefined });
    this.tab.detach(attachments.map(({ id }) => id));
    if (this.tab.placed.tab.draft === outgoing.text) this.tab.update({}, { draft: null });
    this.changedFiles = this.changedFiles.filter(
      ({ path }) => !attached.files.some((file) => file.path === path),
    );
    this.#enter('running');
    onSent();
    // A list that cannot be had leaves the last one, with its time.
    const sync = () =>
      notes.sync(profileNamed(history, setup.profile), session.connection).catch(() => undefined);
    if (!isConnected) void sync();
    void catchUp();

    const problem = await reply;
    if (problem) markChat(history, ref, { hasFailed: true });
    // The transcript shows any other failure.
    if (problem?.kind === 'sign-in') {
      this.problem = { ...problem, unsent: outgoing.text };
      giveBack();
    }
    // Only now does the agent list a new session.
    if (!setup.ref) void sync();
    void catchUp().then(() => {
      if (!problem || session.connection.isOpen) return;
      this.conversation.markUnrecorded(ref);
      this.changes.notify();
    });
    return problem !== undefined;
  }

  #start(history: History, plan?: Plan): AgentSession {
    const { notes } = this.#services;
    const { setup } = this.tab;
    const inTab = { ...history.env, ...tabVariables(history.storage.library.folder, this.tab.id) };
    const session: AgentSession = startAgent(history, setup, plan, inTab, {
      changed: () => {
        const { commands } = session;
        if (commands.length > 0 && commands !== notes.get(setup.profile).commands)
          notes.add(setup.profile, { commands });
        this.changes.notify();
      },
      titled: (suggested) => {
        const title = asTitle(beforeContext(suggested));
        if (title) this.#held?.log.append({ type: 'title', title });
      },
      ask: (ask, signal) => this.requests.ask(ask, signal),
    });
    return session;
  }

  #hold(session: AgentSession, inherited: readonly Message[]) {
    const held = this.tab.adopt(session.id, this.earlier.local, inherited);
    return { ...held, unclaim: claimSession(this.#services.history.storage.library, held.ref) };
  }

  /** Resolves when the run has ended. An agent that does not stop when asked is ended. */
  async stop(): Promise<void> {
    const run = this.#run;
    if (!run || !isBusy(this.state)) return;
    run.stop.abort();
    const isRunning = this.#phase === 'running';
    if (isRunning) this.session?.cancel();
    this.requests.declineAll();
    const isStuck = await Promise.race([run.ended, sleep(isRunning ? CANCEL_MS : 0, true, { ref: false })]);
    if (isStuck) await this.session?.connection.close();
    await run.ended;
  }

  /** Ends the agent. The next message starts it again. */
  async disconnect(): Promise<void> {
    const [session, held] = [this.session, this.#held];
    this.session = this.#held = undefined;
    await session?.connection.close();
    held?.unclaim?.();
  }

  /** Ends the agent, and shows what was said as the history has it. For when the next message goes elsewhere. */
  async letGo(): Promise<void> {
    this.expectIdle();
    if (this.session || this.conversation.live.length > 0) {
      this.#enter('preparing');
      await this.disconnect();
      await this.#services.catchUp();
    }
    this.conversation.thaw();
    this.problem = this.consent = this.notice = undefined;
    this.#enter('idle');
  }
}
