// What each profile said when it was last connected, so that it can be shown without starting the agent.
import fs from 'node:fs';
import path from 'node:path';
import { agentNameOf, type Profile } from '../../core/agents/profiles.ts';
import { object, objects, parseJson, string, time } from '../../core/base/json.ts';
import { writePrivateFile } from '../../core/base/replace-file.ts';
import type { History } from '../../core/history/history.ts';
import { type ListedSession, writeAgentList } from '../../core/library/agent-lists.ts';
import type { Library } from '../../core/library/library.ts';
import { Changes } from '../changes.ts';
import type { Connection } from './acp/connection.ts';
import type { Choice, SlashCommand } from './model.ts';

export interface AgentNote {
  /** As a new session has them. */
  readonly choices?: readonly Choice[];
  readonly commands?: readonly SlashCommand[];
  readonly canList?: boolean;
  readonly canRestore?: boolean;
}

/** Every page. A cursor that comes twice ends it. */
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

export class AgentNotes {
  readonly changes = new Changes();
  readonly #folder: string;
  readonly #notes = new Map<string, AgentNote>();
  readonly #library: Library;

  constructor({ places, storage }: History) {
    this.#folder = path.join(places.cache, 'agents');
    this.#library = storage.library;
  }

  #file(profile: string): string {
    return path.join(this.#folder, `${profile}.json`);
  }

  get(profile: string): AgentNote {
    const file = this.#file(profile);
    const note =
      this.#notes.get(profile) ?? object(fs.existsSync(file) && parseJson(fs.readFileSync(file, 'utf8')));
    this.#notes.set(profile, note);
    return note;
  }

  add(profile: string, news: AgentNote): void {
    const note = { ...this.get(profile), ...news };
    this.#notes.set(profile, note);
    writePrivateFile(this.#file(profile), JSON.stringify(note));
    this.changes.notify();
  }

  /** The list from before stays if this one cannot be had whole. */
  async sync(profile: Profile, connection: Connection): Promise<void> {
    const canList = connection.can('list');
    try {
      if (!canList) return;
      const sessions = await listSessions(connection, agentNameOf(profile));
      writeAgentList(this.#library, profile.name, { sessions, syncedAt: new Date().toISOString() });
    } finally {
      this.add(profile.name, { canList, canRestore: connection.can('resume') || connection.can('load') });
    }
  }
}
