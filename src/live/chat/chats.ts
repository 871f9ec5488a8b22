import { canChat, profileNamed } from '../../core/agents/profiles.ts';
import { RethreadError } from '../../core/base/errors.ts';
import type { Env } from '../../core/base/places.ts';
import { Changes, poll } from '../changes.ts';
import type { Tab } from '../workspace/model.ts';
import { Connection } from './acp/connection.ts';
import { describeAgent, planLaunch } from './acp/launch.ts';
import { AgentCache } from './agent-cache.ts';
import { ChatTab, markChat, removeOrphanedUploads } from './chat-tab.ts';
import { Chat } from './chat.ts';
import type { ChatAgent, ChatUpdate, TabState } from './model.ts';
import { placeOf } from './place.ts';
import type { ChatServices } from './services.ts';
import { recoverTurn } from './turn.ts';
import { watchChat } from './view.ts';

const LIST_TIMEOUT_MS = 60_000;

/** The chats of every tab. A chat lives as long as its tab, whether or not anyone is looking. */
export class Chats {
  readonly agentCache: AgentCache;
  readonly #services: ChatServices;
  readonly #historyChanges: Changes;
  readonly #changes = new Changes();
  readonly #chats = new Map<string, Chat>();
  readonly #listing = new Set<Connection>();

  constructor(services: Omit<ChatServices, 'agentCache'>, historyChanges: Changes) {
    const { history, workspaces } = services;
    this.agentCache = new AgentCache(history);
    this.#services = { ...services, agentCache: this.agentCache };
    this.#historyChanges = historyChanges;
    workspaces.onRelease((tab) => this.#release(tab));
    workspaces.changes.listen(() => removeOrphanedUploads(this.#services));
    for (const { tab } of workspaces.tabs()) if (tab.kind === 'chat') this.#recover(tab);
  }

  /** Tidies up after a server that ended while this tab was sending or running. */
  #recover({ id, ref }: Tab): void {
    const { history, workspaces } = this.#services;
    const tab = new ChatTab(this.#services, id);
    if (tab.state.sending !== undefined) tab.returnToDraft(tab.state.sending);
    if (!ref) return;
    if (recoverTurn(history.chatLog(ref))) markChat(history, ref, { hasFailed: true });
    if (history.marks.get(ref).chat?.hasFailed) workspaces.setActivity(id, 'failed');
  }

  agents(env: Env): ChatAgent[] {
    return this.#services.history.profiles.filter(canChat).map((profile) => describeAgent(profile, env));
  }

  /** Of the installed agents: the last to hold a chat, else one that the settings add, else the last to be used. */
  defaultProfile(env: Env): string {
    const { history, workspaces } = this.#services;
    const agents = this.agents(env);
    const ready = agents.filter(({ problem }) => !problem).map(({ name }) => name);
    const marks = history.marks.all();
    const used = [
      ...workspaces
        .tabs()
        .map(({ tab }) => tab.profile)
        .reverse(),
      ...history.catalog.rows.map(({ ref }) => marks.get(ref)?.chat?.profile),
      ...history.profiles.filter(({ acp }) => acp).map(({ name }) => name),
      ...history.catalog.rows.map(({ agent }) => agent),
    ];
    return used.find((name) => name && ready.includes(name)) ?? ready[0] ?? agents[0]?.name ?? '';
  }

  /** `env` chooses the agent of a tab that has none yet. */
  get(id: string, env: Env): Chat {
    let chat = this.#chats.get(id);
    if (!chat) {
      if (this.#services.workspaces.find(id)?.tab.kind !== 'chat')
        throw new RethreadError('not-found', 'There is no such chat.');
      this.#chats.set(id, (chat = new Chat(this.#services, id)));
      chat.changes.listen(() => this.#changes.notify());
    }
    if (!chat.tab.setup.profile) chat.tab.update({}, { profile: this.defaultProfile(env) });
    return chat;
  }

  watch(id: string, env: Env, signal: AbortSignal): AsyncIterable<ChatUpdate> {
    const { workspaces } = this.#services;
    this.get(id, env).checkFiles();
    poll(() => this.#chats.get(id)?.checkFiles(), signal);
    const sources = [this.#changes, workspaces.changes, this.#historyChanges, this.agentCache.changes];
    return watchChat(this.#services, () => workspaces.find(id) && this.get(id, env), sources, signal);
  }

  placeOf(id: string, index: number, env: Env): Promise<{ ref: string; at: string }> {
    return placeOf(this.#services, this.get(id, env), index);
  }

  /** Starts the agent only to ask for its list. No session is opened. */
  async refreshList(name: string, env: Env): Promise<void> {
    const { history } = this.#services;
    const profile = profileNamed(history, name);
    const connection = new Connection(planLaunch(profile, env, history.places.home));
    const timer = setTimeout(() => void connection.close(), LIST_TIMEOUT_MS);
    this.#listing.add(connection);
    try {
      await connection.initialize();
      await this.agentCache.refreshList(profile, connection);
    } finally {
      clearTimeout(timer);
      await connection.close();
      this.#listing.delete(connection);
    }
  }

  async #end(chat: Chat | undefined): Promise<void> {
    await chat?.stop();
    await chat?.disconnect();
  }

  async #release(tab: Tab): Promise<void> {
    if (tab.kind !== 'chat') return;
    const { history, workspaces, catchUp } = this.#services;
    await this.#end(this.#chats.get(tab.id));
    this.#chats.delete(tab.id);
    const { local = [] }: TabState = tab.state ?? {};
    const refs = [tab.ref, ...local.map(({ ref }) => ref).filter((ref) => !workspaces.showing(ref))];
    for (const ref of refs.filter((one) => one !== undefined)) {
      const { chat, favorite, deleted } = history.marks.get(ref);
      // The end of a run may have been logged after its session was purged.
      if (deleted || (chat?.isTemporary && !favorite && !history.settings.session.autoSave))
        history.chatLog(ref).remove();
    }
    void catchUp();
  }

  /** Stops every run, and ends every agent. */
  async close(): Promise<void> {
    await Promise.all([
      ...Array.from(this.#chats.values(), (chat) => this.#end(chat)),
      ...Array.from(this.#listing, (connection) => connection.close()),
    ]);
  }
}
