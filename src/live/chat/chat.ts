import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { RethreadError } from '../../core/base/errors.ts';
import type { Caller } from '../../core/base/places.ts';
import type { TextTurn } from '../../core/continuity/turns.ts';
import type { MessageList } from '../../core/session/message-list.ts';
import { textOf } from '../../core/session/model.ts';
import { Changes } from '../changes.ts';
import type { AgentSession } from './acp/session.ts';
import { AgentLink, type LoggedSession } from './agent-link.ts';
import { ConsentNeeded } from './carry-on.ts';
import { ChatTab, markChat } from './chat-tab.ts';
import { continuityNotice } from './continuity-notice.ts';
import { Conversation, type Earlier } from './conversation.ts';
import {
  type ChangedFile,
  type ChatView,
  isAgentCommand,
  isBusy,
  type Outgoing,
  type Problem,
  type RunState,
  slashWordOf,
} from './model.ts';
import type { Opening } from './open-session.ts';
import { problemOf } from './problem.ts';
import { commandPrompt, messagePrompt, type Prompt } from './prompt.ts';
import { Requests } from './requests.ts';
import { checkImages, runTurn, runUnprompted } from './run.ts';
import { SentFiles } from './sent-files.ts';
import type { ChatServices } from './services.ts';
import { Turn } from './turn.ts';

/** How long an agent has to stop by itself. */
const CANCEL_MS = 4000;

type Phase = Exclude<RunState, 'waiting'>;

/** A prompt, and the open session that it goes to. */
interface Prepared {
  readonly session: AgentSession;
  readonly prompt: Prompt;
  /** Set if the agent was started for it. */
  readonly opening?: Opening;
}

/** A prompt that is in the log, and has left the composer. */
interface Committed extends Prepared, LoggedSession {
  readonly turn: Turn;
  readonly restoreCarried: () => void;
  /** Set if the prompt started the session. It takes the tab back to how it was before. */
  readonly restoreTab?: () => void;
}

/** The live side of one tab: its agent, which starts with the first message, and the run under way. */
export class Chat {
  readonly changes = new Changes();
  readonly tab: ChatTab;
  readonly conversation: Conversation;
  readonly requests = new Requests(() => this.#changed());
  problem?: Problem;
  consent?: ConsentNeeded;
  notice?: string;
  returned: ChatView['returned'];
  failedText?: string;
  changedFiles: readonly ChangedFile[] = [];
  readonly #services: ChatServices;
  readonly #link: AgentLink;
  readonly #sentFiles: SentFiles;
  #phase: Phase = 'idle';
  #run?: { stop: AbortController; ended: Promise<void> };
  #latest?: Pick<Committed, 'session' | 'turn' | 'ref'>;

  constructor(services: ChatServices, id: string) {
    this.#services = services;
    this.tab = new ChatTab(services, id);
    this.conversation = new Conversation(services.transcripts);
    this.#sentFiles = new SentFiles(services);
    this.#link = new AgentLink(services, this.tab, {
      changed: () => this.changes.notify(),
      ask: (ask, signal) => this.requests.ask(ask, signal),
      unprompted: (ended) => this.#followUnprompted(ended),
    });
    const { ref } = this.tab.placed.tab;
    if (!ref || !services.history.marks.get(ref).chat?.hasFailed) return;
    this.failedText = textOf(services.history.chatLog(ref).turns().at(-1)?.prompt.parts ?? []) || undefined;
    this.#enter('failed');
  }

  get session(): AgentSession | undefined {
    return this.#link.session;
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

  /** Looks again at the files that were attached earlier. It is cheap enough to poll. */
  checkFiles(): void {
    const { ref } = this.tab.placed.tab;
    this.#sentFiles.load(ref ? { ref, count: Infinity } : this.tab.state.fork);
    const before = JSON.stringify(this.changedFiles);
    this.changedFiles = this.#sentFiles.changed();
    if (JSON.stringify(this.changedFiles) !== before) this.changes.notify();
  }

  #changed(): void {
    const { state } = this;
    this.#services.workspaces.setActivity(
      this.tab.id,
      state === 'idle' ? undefined : state === 'preparing' ? 'running' : state,
    );
    this.changes.notify();
  }

  #enter(phase: Phase): void {
    this.#phase = phase;
    this.#changed();
  }

  #clearOutcome(): void {
    this.problem = this.consent = this.notice = this.failedText = undefined;
  }

  expectIdle(): void {
    if (isBusy(this.state))
      throw new RethreadError('refused', 'The agent has not finished. Wait, or stop it first.');
  }

  /** Whether the text is a command of the agent's. Throws for one that cannot be sent now. */
  #checkCommand(text: string): boolean {
    const { profile, kind, fork } = this.tab.setup;
    if (!isAgentCommand(text, this.#services.agentCache.get(profile).commands)) return false;
    // Some commands change the agent's permissions, or write files.
    if (kind === 'chat')
      throw new RethreadError('refused', "A Chat does not run the agent's commands. Promote it first.");
    if (fork)
      throw new RethreadError('refused', 'Send a message first: a command cannot carry the conversation.');
    return true;
  }

  /**
   * Resolves as soon as the prompt is logged, and the reply goes on without the caller.
   * False means that nothing was sent: the text is back in the tab's draft, and `problem` or `consent` says why.
   */
  send(outgoing: Outgoing, caller: Caller): Promise<boolean> {
    const { text } = outgoing;
    this.expectIdle();
    if (!text.trim()) throw new RethreadError('usage', 'The message is empty.');
    this.#checkCommand(text);
    this.tab.update({ sending: text }, this.tab.placed.tab.draft === text ? { draft: null } : {});
    this.#clearOutcome();
    this.#enter('preparing');
    return new Promise((resolve) =>
      this.#startRun((signal) =>
        this.#converse(outgoing, caller, signal, () => resolve(true)).finally(() => resolve(false)),
      ),
    );
  }

  #startRun(run: (signal: AbortSignal) => Promise<void>): void {
    const stop = new AbortController();
    this.#run = { stop, ended: run(stop.signal) };
  }

  async #converse(
    outgoing: Outgoing,
    caller: Caller,
    signal: AbortSignal,
    onSent: () => void,
  ): Promise<void> {
    let problem: Problem | undefined;
    try {
      const committed = this.#commit(await this.#prepare(outgoing, caller, signal));
      onSent();
      problem = await runTurn(committed.session, committed.turn, committed.prompt, signal);
      await (problem ? this.#recover(committed, problem) : this.#finish(committed));
    } catch (error) {
      if (error instanceof ConsentNeeded) this.consent = error;
      else if (!signal.aborted) this.problem = problemOf(error);
      if (!signal.aborted) this.failedText = outgoing.text;
      await this.disconnect();
      if (this.tab.state.sending !== undefined) this.#returnToDraft(outgoing.text);
    } finally {
      this.requests.declineAll();
      this.#enter(problem ? 'failed' : 'idle');
    }
  }

  /** All that can fail or be stopped before anything is logged. */
  async #prepare(outgoing: Outgoing, caller: Caller, signal: AbortSignal): Promise<Prepared> {
    const { text } = outgoing;
    const { session, opening } = await this.#link.connect(
      this.#services.history.seenBy(caller),
      text,
      signal,
    );
    // A folder can have commands of its own, which the list from the last connection lacks.
    if (opening && slashWordOf(text) && !this.#checkCommand(text)) await session.waitForCommands();
    const own = this.#checkCommand(text)
      ? commandPrompt(text)
      : messagePrompt(outgoing, this.tab, () => this.turns());
    checkImages(session, own.parts);
    signal.throwIfAborted();
    this.checkFiles();
    const inheritedFiles = this.tab.setup.fork ? this.#sentFiles.all : [];
    const parts = [...own.parts, ...(opening?.carried ?? [])];
    return { session, opening, prompt: { ...own, parts, files: [...inheritedFiles, ...own.files] } };
  }

  /** Makes the session the tab's, logs the prompt, and takes it out of the composer. */
  #commit(prepared: Prepared): Committed {
    const { session, prompt, opening } = prepared;
    const { conversation, tab, earlier } = this;
    const { setup } = tab;
    const { history, catchUp } = this.#services;
    if (conversation.live.length === 0)
      this.notice = continuityNotice(session.connection.launch.label, {
        isReset: !setup.ref && !setup.fork && earlier.local.length > 0,
        hasAttached: prompt.selection !== 'none',
        plan: opening?.plan,
      });
    const after = opening && conversation.lastOf(earlier.remembered)?.id;
    const restoreTab = setup.ref ? undefined : tab.checkpoint();
    conversation.freeze(earlier, setup, opening?.dropped);
    const inherited = setup.fork ? conversation.read(earlier.remembered) : [];
    const { ref, log } = this.#link.adopt(session, earlier.local, inherited);
    markChat(history, ref, {
      hasFailed: undefined,
      ...(opening?.dropped?.length && { dropped: opening.dropped }),
    });

    const turn = new Turn(log, session.choiceOf('model')?.value, (message) => {
      conversation.show(message);
      this.changes.notify();
    });
    turn.logPrompt(prompt, after);
    const restoreCarried = tab.takeCarried(prompt.attachments, prompt.selection);
    this.#sentFiles.add(prompt.files);
    this.checkFiles();
    this.#latest = { session, turn, ref };
    this.#enter('running');
    if (opening) this.#link.refreshList();
    void catchUp();
    return { ...prepared, ref, log, turn, restoreCarried, restoreTab };
  }

  #finish({ ref, restoreTab }: Committed): void {
    // An agent lists a new session only once it has answered.
    if (restoreTab) this.#link.refreshList();
    this.#compareWithRecord(ref);
  }

  /** After a failed run. A message that the agent may never have had goes back to the composer, with all that it carried. */
  async #recover(committed: Committed, problem: Problem): Promise<void> {
    const { prompt, turn, ref, log, restoreCarried, restoreTab } = committed;
    const { marks } = this.#services.history;
    this.failedText = prompt.text;
    // An agent reads its sign-in when it starts.
    const needsSignIn = problem.kind === 'sign-in';
    // The agent may have kept neither the new session nor the conversation that went with its first prompt.
    const isAbandoned = restoreTab !== undefined && !turn.hasReply;
    if (needsSignIn || isAbandoned) {
      this.problem = problem;
      await this.disconnect();
    }
    if (isAbandoned) {
      // It holds only the refused prompt. The agent may have a file of it too, so it is put out of the way.
      marks.set(ref, { archived: true });
      if (marks.get(ref).chat?.isTemporary) log.remove();
      restoreTab();
      this.conversation.thaw();
      this.notice = undefined;
      void this.#services.catchUp();
    } else {
      markChat(this.#services.history, ref, { hasFailed: true });
      this.#finish(committed);
    }
    if (turn.hasReply && !needsSignIn) return;
    restoreCarried();
    this.#returnToDraft(prompt.text);
  }

  #returnToDraft(text: string): void {
    this.tab.returnToDraft(text);
    this.returned = { id: randomUUID(), text };
  }

  /** Once the history has the agent's own record of the run, marks what the agent will not remember. */
  #compareWithRecord(ref: string): void {
    const hasEnded = !this.session?.connection.isOpen;
    void this.#services.catchUp().then(() => {
      if (hasEnded) this.conversation.markUnrecorded(ref);
      if (!isBusy(this.state)) this.conversation.markCompaction(ref);
      this.changes.notify();
    });
  }

  #followUnprompted(ended: Promise<void>): void {
    if (!this.#latest || isBusy(this.#phase)) return;
    const { session, turn, ref } = this.#latest;
    const phase = this.#phase;
    this.#enter('running');
    this.#startRun(async (signal) => {
      await runUnprompted(session, turn, ended, signal).finally(() => this.#enter(phase));
      this.#compareWithRecord(ref);
    });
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
  disconnect(): Promise<void> {
    this.#latest = undefined;
    return this.#link.disconnect();
  }

  /** For when the next message goes to another session. It ends the agent, and shows what was said as the history has it. */
  async leaveSession(): Promise<void> {
    this.expectIdle();
    if (this.session || this.conversation.live.length > 0) {
      this.#enter('preparing');
      await this.disconnect();
      await this.#services.catchUp();
    }
    this.conversation.thaw();
    this.#clearOutcome();
    this.#enter('idle');
  }
}
