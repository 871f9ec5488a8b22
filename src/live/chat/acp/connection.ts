import { setImmediate } from 'node:timers/promises';
import type * as acp from '@agentclientprotocol/sdk';
import { VERSION } from '../../../core/base/build.ts';
import { codeOf, RethreadError } from '../../../core/base/errors.ts';
import { flatText, isObject, type JsonObject, object, objects, string } from '../../../core/base/json.ts';
import { ProblemError } from '../problem.ts';
import { AgentProcess } from './agent-process.ts';
import type { AcpLaunch } from './launch.ts';

export interface AgentListener {
  update(notification: JsonObject): void;
  permission(
    request: acp.RequestPermissionRequest,
    signal: AbortSignal,
  ): Promise<acp.RequestPermissionResponse>;
  question(
    request: acp.CreateElicitationRequest,
    signal: AbortSignal,
  ): Promise<acp.CreateElicitationResponse>;
}

const SIGN_IN_NEEDED = -32_000;
/** Loaded with the first agent: it would be a tenth of the memory of a server that only shows history. */
const sdk = (): typeof acp => require('@agentclientprotocol/sdk');

/** One running agent. Its answers are foreign JSON: agents send more and less than the protocol says. */
export class Connection {
  readonly launch: AcpLaunch;
  readonly #process: AgentProcess;
  readonly #link: acp.ClientConnection;
  #hello: JsonObject = {};

  constructor(launch: AcpLaunch, listener?: AgentListener) {
    this.launch = launch;
    this.#process = new AgentProcess(launch);
    const client = sdk().client({ name: 'rethread' });
    client.onNotification('session/update', object, ({ params }) => listener?.update(params));
    if (listener) {
      client.onRequest('session/request_permission', ({ params, signal }) =>
        listener.permission(params, signal),
      );
      client.onRequest('elicitation/create', ({ params, signal }) => {
        if (params.mode !== 'form')
          throw sdk().RequestError.invalidParams(undefined, 'only form mode is supported');
        return listener.question(params, signal);
      });
    }
    this.#link = client.connect(sdk().ndJsonStream(this.#process.input, this.#process.output));
  }

  async initialize(): Promise<void> {
    this.#hello = await this.request('initialize', {
      protocolVersion: sdk().PROTOCOL_VERSION,
      clientInfo: { name: 'rethread', version: VERSION },
      clientCapabilities: { elicitation: { form: {} }, session: { compaction: {} } },
    });
    const { protocolVersion = sdk().PROTOCOL_VERSION } = this.#hello;
    if (Number(protocolVersion) === sdk().PROTOCOL_VERSION) return;
    await this.close();
    throw new RethreadError(
      'unavailable',
      `${this.launch.label} speaks version ${flatText(protocolVersion)} of ACP, and Rethread version ${sdk().PROTOCOL_VERSION}. Upgrade the older of the two.`,
    );
  }

  get closed(): Promise<void> {
    return this.#link.closed;
  }

  get isOpen(): boolean {
    return !this.#link.signal.aborted;
  }

  can(ability: 'load' | 'resume' | 'fork' | 'list' | 'image'): boolean {
    const { loadSession, promptCapabilities, sessionCapabilities } = object(this.#hello.agentCapabilities);
    if (ability === 'load') return loadSession === true;
    if (ability === 'image') return object(promptCapabilities).image === true;
    return isObject(object(sessionCapabilities)[ability]);
  }

  async request(method: string, params: object): Promise<JsonObject> {
    try {
      return object(await this.#link.agent.request(method, params));
    } catch (error) {
      throw await this.#explain(error);
    } finally {
      // Notifications take longer to be handled than an answer that came after them.
      await setImmediate();
    }
  }

  /** An agent that has ended needs no telling. */
  notify(method: string, params: object): void {
    this.#link.agent.notify(method, params).catch(() => undefined);
  }

  async #explain(error: unknown): Promise<RethreadError> {
    const { label, signIn } = this.launch;
    if (!(error instanceof sdk().RequestError)) {
      await this.close();
      return new RethreadError('unavailable', this.#process.howItStopped(label), {
        cause: error,
      });
    }
    const detail = flatText(error.data);
    const text = error.message.includes(detail) ? error.message : `${error.message}: ${detail}`;
    if (codeOf(error) !== SIGN_IN_NEEDED) return new RethreadError('refused', text, { cause: error });
    const advice = objects(this.#hello.authMethods).flatMap(
      ({ name, description }) => string(description ?? name) ?? [],
    );
    const message = [`${label} needs you to sign in (${text}).`, ...(signIn ? [] : advice)].join('\n');
    return new ProblemError({ kind: 'sign-in', message, command: signIn });
  }

  close(): Promise<void> {
    return this.#process.end(() => this.#link.close());
  }
}
