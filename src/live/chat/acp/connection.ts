import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { Readable, Writable } from 'node:stream';
import { setImmediate, setTimeout as sleep } from 'node:timers/promises';
import { stripVTControlCharacters } from 'node:util';
import type * as acp from '@agentclientprotocol/sdk';
import { isRunning, processTree } from '../../../core/agents/toolkit/processes.ts';
import { VERSION } from '../../../core/base/build.ts';
import { codeOf, RethreadError } from '../../../core/base/errors.ts';
import { invocationOf, outputOf, systemProgram } from '../../../core/base/invocation.ts';
import { flatText, isObject, type JsonObject, object, objects, string } from '../../../core/base/json.ts';
import { ProblemError } from '../problem.ts';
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
const HAS_GROUPS = process.platform !== 'win32';
const STDERR_KEPT = 600;
/** Each signal, and how many milliseconds it is given. */
const ENDING = [
  ['SIGTERM', 2500],
  ['SIGKILL', 1000],
] as const;

/** Loaded with the first agent: it would be a tenth of the memory of a server that only shows history. */
const sdk = (): typeof acp => require('@agentclientprotocol/sdk');

function killTree(pid: number): void {
  const { env } = process;
  // It fails if the process has ended meanwhile.
  outputOf(systemProgram('taskkill.exe', env), ['/pid', String(pid), '/t', '/f'], { env }).catch(
    () => undefined,
  );
}

/** One running agent. Its answers are foreign JSON: agents send more and less than the protocol says. */
export class Connection {
  readonly launch: AcpLaunch;
  readonly #ended: Promise<void>;
  readonly #child: ChildProcessWithoutNullStreams;
  readonly #link: acp.ClientConnection;
  #hello: JsonObject = {};
  #stderr = '';
  #closing?: Promise<void>;

  constructor(launch: AcpLaunch, listener?: AgentListener) {
    const { cwd, env } = launch;
    const { file, args, ...quoting } = invocationOf(launch.program, launch.args, env);
    this.launch = launch;
    // In a process group of its own, so that ending it ends what it started.
    const child = spawn(file, args, {
      ...quoting,
      cwd,
      env: { ...env, PWD: cwd },
      detached: HAS_GROUPS,
      windowsHide: true,
    });
    this.#child = child;
    const note = (text: string) => (this.#stderr = (this.#stderr + text).slice(-STDERR_KEPT));
    child.stderr.setEncoding('utf8').on('data', note);
    this.#ended = new Promise((resolve) => {
      child.once('exit', () => resolve());
      child.on('error', (error) => {
        note(error.message);
        resolve();
      });
    });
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
    const output = Readable.toWeb(child.stdout) as ReadableStream<Uint8Array>;
    this.#link = client.connect(sdk().ndJsonStream(Writable.toWeb(child.stdin), output));
    // What it left behind may hold its output open.
    void this.#ended.then(() => this.#closing ?? this.#signal('SIGKILL'));
  }

  async initialize(): Promise<void> {
    this.#hello = await this.request('initialize', {
      protocolVersion: sdk().PROTOCOL_VERSION,
      clientInfo: { name: 'rethread', version: VERSION },
      clientCapabilities: { elicitation: { form: {} } },
    });
    const { protocolVersion = sdk().PROTOCOL_VERSION } = this.#hello;
    if (Number(protocolVersion) === sdk().PROTOCOL_VERSION) return;
    await this.close();
    throw new RethreadError(
      'unavailable',
      `${this.launch.label} speaks version ${flatText(protocolVersion)} of ACP, and Rethread version ${sdk().PROTOCOL_VERSION}. Upgrade the older of the two.`,
    );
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
      const said = stripVTControlCharacters(this.#stderr).trim();
      const status = this.#child.exitCode ? ` with exit code ${this.#child.exitCode}` : '';
      return new RethreadError('unavailable', `${label} stopped${status}.${said && `\n${said}`}`, {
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

  #signal(signal: NodeJS.Signals): void {
    const { pid, exitCode } = this.#child;
    if (!pid) return;
    try {
      if (HAS_GROUPS) process.kill(-pid, signal);
      // Windows has no gentle signal: the end of its input has asked the agent to stop.
      else if (signal === 'SIGKILL' && exitCode === null) killTree(pid);
    } catch (error) {
      if (codeOf(error) !== 'ESRCH' && codeOf(error) !== 'EPERM') throw error;
    }
  }

  /** Gives the agent a moment to save its session. An adapter's children write and lock that, so they get it too. */
  close(): Promise<void> {
    return (this.#closing ??= this.#end());
  }

  async #end(): Promise<void> {
    const { pid, exitCode, signalCode, stdin } = this.#child;
    if (pid === undefined || exitCode !== null || signalCode !== null) return this.#ended;
    const family = processTree(pid);
    this.#link.close();
    stdin.destroy();
    for (const [signal, patience] of ENDING) {
      this.#signal(signal);
      const deadline = performance.now() + patience;
      while (family.some((member) => isRunning(member)) && performance.now() < deadline) await sleep(20);
    }
    await this.#ended;
  }
}
