import { setTimeout as sleep } from 'node:timers/promises';
import { RethreadError } from '../../../core/base/errors.ts';
import { type JsonObject, object, string } from '../../../core/base/json.ts';
import type { Answer, Ask, SlashCommand } from '../model.ts';
import { type AgentChoice, paramsToSet, readChoices, readCommands } from './choices.ts';
import { type AgentListener, Connection } from './connection.ts';
import { permissionOf, questionOf } from './content.ts';
import type { AcpLaunch } from './launch.ts';
import { isOutput, isTurnEnd, UnpromptedWork } from './unprompted.ts';

/** How long an agent that has opened a session is given to list its commands. */
const COMMANDS_MS = 3000;

export interface SessionListener {
  /** Its choices or commands have changed. */
  changed(): void;
  titled(title: string): void;
  ask(ask: Ask, signal: AbortSignal): Promise<Answer>;
  /** It has begun to work without a prompt. Its output goes to the last prompt's listener. */
  unprompted(ended: Promise<void>): void;
}

/** What a run is told while the agent answers. */
export interface ReplyListener {
  update(update: JsonObject): void;
  /** Returns all that is known of the call by now. */
  call(update: JsonObject): JsonObject;
}

/** One session in an agent process of its own. */
export class AgentSession {
  readonly connection: Connection;
  /** Empty until it has been opened. */
  id = '';
  choices: readonly AgentChoice[] = [];
  commands: readonly SlashCommand[] = [];
  readonly #listener: SessionListener;
  readonly #mcpServers: readonly object[];
  /** Of the latest prompt. What comes before the first one is a replay or a greeting, and is dropped. */
  #reply?: ReplyListener;
  #isPrompting = false;
  #unprompted?: UnpromptedWork;
  #reportsTurnEnd = false;
  #onCommands = () => {};
  readonly #commandsListed = new Promise<void>((resolve) => (this.#onCommands = resolve));
  #greeting?: string;
  /** From a cancel to the end of its prompt. What the agent asks meanwhile was already on its way. */
  #isCancelled = false;

  constructor(launch: AcpLaunch, mcpServers: readonly object[], listener: SessionListener) {
    this.#listener = listener;
    this.#mcpServers = mcpServers;
    this.connection = new Connection(launch, {
      update: ({ sessionId, update }) => {
        if (!this.id || sessionId === this.id) this.#update(object(update));
      },
      permission: (request, signal) => this.#permit(request, signal),
      question: (request, signal) => this.#question(request, signal),
    });
    void this.connection.closed.then(() => this.#unprompted?.end());
  }

  readonly #question: AgentListener['question'] = async (request, signal) => {
    const ask = this.#isCancelled ? undefined : questionOf(request);
    const answer = ask && (await this.#listener.ask(ask, signal));
    if (answer && typeof answer === 'object') return { action: 'accept', content: answer };
    return { action: answer === null && !this.#isCancelled ? 'decline' : 'cancel' };
  };

  readonly #permit: AgentListener['permission'] = async (request, signal) => {
    const call = this.#reply?.call(request.toolCall) ?? request.toolCall;
    if (this.#isCancelled) return { outcome: { outcome: 'cancelled' } };
    // A Chat has nothing to allow: what its setup did not withhold and the agent asks for is refused.
    const optionId = this.connection.launch.readOnly
      ? request.options.find(({ kind }) => kind === 'reject_once')?.optionId
      : await this.#listener.ask(permissionOf(request, call), signal);
    return {
      outcome: typeof optionId === 'string' ? { outcome: 'selected', optionId } : { outcome: 'cancelled' },
    };
  };

  #update(update: JsonObject): void {
    switch (update.sessionUpdate) {
      case 'available_commands_update':
        this.commands = readCommands(update.availableCommands);
        this.#onCommands();
        return this.#listener.changed();
      case 'config_option_update':
        return this.#takeChoices(update);
      case 'current_mode_update':
        return this.#setValue(this.choiceOf('mode'), string(update.currentModeId) ?? '');
      case 'session_info_update':
        return typeof update.title === 'string' ? this.#listener.titled(update.title) : undefined;
      default:
        if (!this.#greeting || object(update.content).text !== this.#greeting) this.#pass(update);
    }
  }

  #pass(update: JsonObject): void {
    if (!this.#reply) return;
    if (!this.#isPrompting && isOutput(update) && (this.#unprompted?.isOver ?? true)) {
      this.#unprompted = new UnpromptedWork(this.#reportsTurnEnd);
      this.#listener.unprompted(this.#unprompted.ended);
    }
    this.#reportsTurnEnd ||= isTurnEnd(update);
    this.#reply.update(update);
    this.#unprompted?.observe(update);
  }

  /** Agents list their commands a moment after the session opens, and some never do. */
  waitForCommands(): Promise<void> {
    return Promise.race([this.#commandsListed, sleep(COMMANDS_MS, undefined, { ref: false })]);
  }

  choiceOf(category: 'model' | 'mode'): AgentChoice | undefined {
    return this.choices.find((choice) => choice.category === category);
  }

  #setValue(choice: AgentChoice | undefined, value: string): void {
    this.choices = this.choices.map((one) => (one.id === choice?.id ? { ...one, value } : one));
    this.#listener.changed();
  }

  /** A list of config options replaces the last one. Modes and models that came by ACP's older fields stay. */
  #takeChoices(answer: JsonObject): void {
    const given = readChoices(answer);
    if (given.length === 0 && answer.sessionUpdate === undefined) return;
    const isKept = ({ method, category }: AgentChoice) =>
      method !== 'session/set_config_option' && !given.some((choice) => choice.category === category);
    this.choices = [...given, ...this.choices.filter(isKept)];
    this.#listener.changed();
  }

  /** `sessionId` is the session to resume, load or fork. */
  async open(how: 'new' | 'resume' | 'load' | 'fork', sessionId?: string): Promise<void> {
    const { cwd, readOnly, label, greetingIn } = this.connection.launch;
    const params = { sessionId, cwd, mcpServers: this.#mcpServers, _meta: readOnly?.meta };
    const answer = await this.connection.request(`session/${how}`, params);
    const id = how === 'new' || how === 'fork' ? string(answer.sessionId) : sessionId;
    if (!id) throw new RethreadError('refused', `${label} gave its new session no id.`);
    this.id = id;
    this.#greeting = string(greetingIn?.(answer));
    this.#takeChoices(answer);
  }

  async choose(choice: AgentChoice, value: string): Promise<void> {
    const answer = await this.connection.request(choice.method, {
      sessionId: this.id,
      ...paramsToSet(choice, value),
    });
    this.#setValue(choice, value);
    this.#takeChoices(answer);
  }

  /** Sets what the user chose, since some agents forget it, and a Chat's mode. A value no longer offered is left. */
  async restoreChoices(chosen: Readonly<Record<string, string>>): Promise<void> {
    const { readOnly, label } = this.connection.launch;
    // The model goes first: the other choices depend on it.
    for (const id of new Set([this.choiceOf('model')?.id ?? '', ...Object.keys(chosen)])) {
      const choice = this.choices.find((one) => one.id === id);
      const wanted = choice?.options.find(({ value }) => value === chosen[id])?.value;
      if (choice && wanted && wanted !== choice.value && !(readOnly && choice.category === 'mode'))
        await this.choose(choice, wanted);
    }
    const mode = this.choiceOf('mode');
    const offered = mode?.options.map(({ value }) => value) ?? [];
    if (readOnly?.mode && !offered.includes(readOnly.mode))
      throw new RethreadError('refused', `This ${label} has no read-only mode, so it cannot hold a Chat.`);
    // A promoted session may still be in a mode that only its Chat had.
    const needed = readOnly?.mode ?? (mode?.value && !offered.includes(mode.value) ? offered[0] : undefined);
    if (mode && needed) await this.choose(mode, needed);
  }

  /** Resolves with the agent's reason for stopping. */
  async prompt(blocks: readonly object[], reply: ReplyListener): Promise<string> {
    this.#unprompted?.end();
    this.#reply = reply;
    this.#isPrompting = true;
    try {
      const { stopReason } = await this.connection.request('session/prompt', {
        sessionId: this.id,
        prompt: blocks,
      });
      return string(stopReason) ?? 'end_turn';
    } finally {
      this.#isPrompting = false;
      this.#isCancelled = false;
    }
  }

  cancel(): void {
    this.#isCancelled = this.#isPrompting;
    this.#unprompted?.end();
    this.connection.notify('session/cancel', { sessionId: this.id });
  }
}
