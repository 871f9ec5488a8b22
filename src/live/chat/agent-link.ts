import path from 'node:path';
import { profileNamed } from '../../core/agents/profiles.ts';
import { threadServerForAcp } from '../../core/context/thread-server.ts';
import { launchEnv } from '../../core/continuity/observe/target.ts';
import type { Plan } from '../../core/continuity/plan.ts';
import type { History } from '../../core/history/history.ts';
import type { ChatLog } from '../../core/library/chat-log.ts';
import { beforeContext } from '../../core/session/attached-context.ts';
import { asTitle, type Message } from '../../core/session/model.ts';
import { tabVariables } from '../workspace/tab-variables.ts';
import { planLaunch, restricted } from './acp/launch.ts';
import { AgentSession, type SessionListener } from './acp/session.ts';
import { planToResume } from './carry-on.ts';
import type { ChatTab } from './chat-tab.ts';
import type { Prefix } from './model.ts';
import { type Opening, openSession } from './open-session.ts';
import type { ChatServices } from './services.ts';
import type { Setup } from './setup.ts';

export interface LoggedSession {
  readonly ref: string;
  readonly log: ChatLog;
}

/** A tab's link to its agent: the process, the session that is open in it, and that session's log and claim. */
export class AgentLink {
  session?: AgentSession;
  readonly #services: ChatServices;
  readonly #tab: ChatTab;
  readonly #listener: Omit<SessionListener, 'titled'>;
  #logged?: LoggedSession & { readonly unclaim?: () => void };

  constructor(services: ChatServices, tab: ChatTab, listener: Omit<SessionListener, 'titled'>) {
    this.#services = services;
    this.#tab = tab;
    this.#listener = listener;
  }

  /**
   * Starts the agent and opens its session. There is no `opening` if it was connected already.
   * `history` has the environment of the command that asked. `title` is for an agent that needs one.
   */
  async connect(
    history: History,
    title: string,
    signal: AbortSignal,
  ): Promise<{ session: AgentSession; opening?: Opening }> {
    if (this.session?.connection.isOpen) return { session: this.session };
    await this.disconnect();
    const { setup } = this.#tab;
    const plan = setup.ref ? await planToResume(history, setup.ref) : undefined;
    signal.throwIfAborted();
    const session = (this.session = this.#start(history, setup, plan));
    const opening = { plan, ...(await openSession(history, session, setup)) };
    await this.#configure(session, setup, title);
    return { session, opening };
  }

  #start(history: History, setup: Setup, plan?: Plan): AgentSession {
    const { agentCache } = this.#services;
    const env = { ...history.env, ...tabVariables(history.folder, this.#tab.id) };
    const profile = profileNamed(history, setup.profile);
    const plain = planLaunch(profile, plan ? launchEnv(env, plan) : env, setup.cwd);
    const launch =
      setup.kind === 'chat' ? restricted(plain, profile, path.join(history.places.cache, 'launch')) : plain;
    const session: AgentSession = new AgentSession(launch, [threadServerForAcp(setup.cwd, history.env)], {
      ...this.#listener,
      changed: () => {
        const { commands } = session;
        if (commands.length > 0 && commands !== agentCache.get(setup.profile).commands)
          agentCache.add(setup.profile, { commands });
        this.#listener.changed();
      },
      titled: (suggested) => {
        const title = asTitle(beforeContext(suggested));
        if (title) this.#logged?.log.append({ type: 'title', title });
      },
    });
    // This environment may lead to a store that the server's own does not, and the session will be written there.
    history.refresher.stores(env);
    return session;
  }

  async #configure(
    session: AgentSession,
    { ref, profile, chosen, kind }: Setup,
    title: string,
  ): Promise<void> {
    const { agentCache } = this.#services;
    if (kind === 'agent' && (!ref || !agentCache.get(profile).choices))
      agentCache.add(profile, { choices: session.choices });
    await session.restoreChoices(chosen);
    if (!ref && session.connection.launch.readOnly?.needsTitle)
      await session.connection.request('session/set_title', { sessionId: session.id, title: asTitle(title) });
  }

  /** The first call on a connection makes the session the tab's, and claims it. See `ChatTab.adopt`. */
  adopt(session: AgentSession, local: readonly Prefix[], inherited: readonly Message[]): LoggedSession {
    if (this.#logged) return this.#logged;
    const logged = this.#tab.adopt(session.id, local, inherited);
    const unclaim = this.#services.history.local.claim(logged.ref);
    this.#logged = { ...logged, unclaim };
    return logged;
  }

  /** For the Agent view. If it fails, the last list stays, with its time. */
  refreshList(): void {
    const { history, agentCache } = this.#services;
    if (!this.session) return;
    agentCache
      .refreshList(profileNamed(history, this.#tab.setup.profile), this.session.connection)
      .catch(() => undefined);
  }

  async disconnect(): Promise<void> {
    const [session, logged] = [this.session, this.#logged];
    this.session = this.#logged = undefined;
    await session?.connection.close();
    logged?.unclaim?.();
  }
}
