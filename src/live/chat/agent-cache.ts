// What each profile said when it was last connected, so that it can be shown without starting the agent.
import fs from 'node:fs';
import path from 'node:path';
import { agentNameOf, type Profile } from '../../core/agents/profiles.ts';
import { object, objects, parseJson, string, time } from '../../core/base/json.ts';
import { writePrivateFile } from '../../core/base/replace-file.ts';
import type { History } from '../../core/history/history.ts';
import type { ListedSession } from '../../core/library/local-state.ts';
import { Changes } from '../changes.ts';
import type { Connection } from './acp/connection.ts';
import type { Choice, SlashCommand } from './model.ts';

export interface AgentInfo {
  /** As a new session has them. */
  readonly choices?: readonly Choice[];
  readonly commands?: readonly SlashCommand[];
  readonly canList?: boolean;
  readonly canRestore?: boolean;
}

/** Reads every page. It stops if a cursor repeats, so that a faulty agent cannot keep it going. */
async function listSessions(connection: Connection, agent: string): Promise<ListedSession[]> {
  const sessions = new Map<string, ListedSession>();
  const cursors = new Set<string | undefined>();
  for (let cursor: string | undefined; !cursors.has(cursor);) {
    cursors.add(cursor);
    const page = await connection.request('session/list', { cursor });
    for (const { sessionId, title, cwd, updatedAt } of objects(page.sessions)) {
      const [id, at] = [string(sessionId), time(updatedAt)];
      const row = {
        title: string(title),
        cwd: string(cwd),
        updatedAt: at ? new Date(at).toISOString() : undefined,
      };
      if (id) sessions.set(id, { ref: `${agent}:${id}`, ...row });
    }
    cursor = string(page.nextCursor);
  }
  return [...sessions.values()];
}

export class AgentCache {
  readonly changes = new Changes();
  readonly #folder: string;
  readonly #known = new Map<string, AgentInfo>();
  readonly #history: History;

  constructor(history: History) {
    this.#folder = path.join(history.places.cache, 'agents');
    this.#history = history;
  }

  #file(profile: string): string {
    return path.join(this.#folder, `${profile}.json`);
  }

  get(profile: string): AgentInfo {
    const file = this.#file(profile);
    const info =
      this.#known.get(profile) ?? object(fs.existsSync(file) && parseJson(fs.readFileSync(file, 'utf8')));
    this.#known.set(profile, info);
    return info;
  }

  add(profile: string, changes: AgentInfo): void {
    const info = { ...this.get(profile), ...changes };
    this.#known.set(profile, info);
    writePrivateFile(this.#file(profile), JSON.stringify(info));
    this.changes.notify();
  }

  /** Asks the agent for its sessions. The earlier list stays unless every page arrives. */
  async refreshList(profile: Profile, connection: Connection): Promise<void> {
    const canList = connection.can('list');
    try {
      if (!canList) return;
      const sessions = await listSessions(connection, agentNameOf(profile));
      this.#history.local.saveAgentList(profile.name, { sessions, syncedAt: new Date().toISOString() });
    } finally {
      this.add(profile.name, { canList, canRestore: connection.can('resume') || connection.can('load') });
    }
  }
}
