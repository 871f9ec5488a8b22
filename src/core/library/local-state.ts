// What belongs to this device alone: tabs, the workbench's choices, and the files of running sessions.
import fs from 'node:fs';
import path from 'node:path';
import { parseJson } from '../base/json.ts';
import { tryLock } from '../base/lock.ts';
import { writePrivateFile } from '../base/replace-file.ts';
import type { Database } from '../base/sqlite.ts';
import type { Project } from '../project/identity.ts';
import { entriesOf, hashedName, type Layout } from './layout.ts';
import type { MarkBook } from './marks.ts';
import type { RefAliases } from './ref-aliases.ts';

/** What a tab holds besides its place in a workspace. It goes when the session of `ref` is deleted. */
export interface TabContent {
  readonly id: string;
  readonly ref?: string;
  readonly content: object;
}

export interface ListedSession {
  readonly ref: string;
  readonly title?: string;
  readonly cwd?: string;
  /** ISO 8601. */
  readonly updatedAt?: string;
}

/** The sessions that a profile listed when it was last connected. */
export interface AgentList {
  /** ISO 8601. */
  /** When it was fetched from the agent. */
  readonly syncedAt: string;
  readonly sessions: readonly ListedSession[];
}

const OF_PROJECT = 'project IN (SELECT value FROM json_each(?))';

export class LocalState {
  readonly #db: Database;
  readonly #layout: Layout;
  readonly #marks: MarkBook;
  readonly #aliases: RefAliases;

  constructor(db: Database, layout: Layout, marks: MarkBook, aliases: RefAliases) {
    this.#aliases = aliases;
    this.#db = db;
    this.#layout = layout;
    this.#marks = marks;
  }

  /** Every workspace as it was saved, and the tabs' contents by id. */
  workspaces<Workspace>(): { workspaces: Workspace[]; contents: Partial<Record<string, object>> } {
    return this.#db.read(() => ({
      workspaces: this.#db.json('SELECT json_group_array(json(workspace)) FROM workspaces'),
      contents: this.#db.json('SELECT json_group_object(id, json(content)) FROM tabs'),
    }));
  }

  /** `workspace` must have no words of a session: those go in `tabs`. `open` says which refs were opened or closed. */
  saveWorkspace(
    worktree: string,
    workspace: object,
    tabs: readonly TabContent[],
    open: ReadonlyMap<string, boolean>,
  ): void {
    this.#db.write(() => {
      this.#db.run('INSERT OR REPLACE INTO workspaces VALUES (?, ?)', worktree, JSON.stringify(workspace));
      this.#db.run('DELETE FROM tabs WHERE worktree = ?', worktree);
      for (const { id, ref = null, content } of tabs)
        this.#db.run('REPLACE INTO tabs VALUES (?, ?, ?, ?)', id, worktree, ref, JSON.stringify(content));
      for (const [ref, isOpen] of open) this.#marks.set(ref, { open: isOpen || undefined });
    });
  }

  /** Saves a workspace under the worktree that it has moved to. */
  moveWorkspace(from: string, save: () => void): void {
    this.#db.write(() => {
      this.#db.run('DELETE FROM workspaces WHERE worktree = ?', from);
      save();
    });
  }

  preferences(): object {
    return this.#db.json('SELECT json_group_object(name, json(value)) FROM preferences');
  }

  setPreferences(values: object): void {
    for (const [name, value] of Object.entries(values))
      this.#db.run('INSERT OR REPLACE INTO preferences VALUES (?, ?)', name, JSON.stringify(value));
  }

  /** The items of a project's context that the user has switched, in the order in which they were first switched. */
  contextChoices(keys: readonly string[]): Map<string, boolean> {
    const sql = `SELECT item, is_on AS isOn FROM context_choices WHERE ${OF_PROJECT} ORDER BY rowid`;
    return new Map(
      this.#db
        .all<{ item: string; isOn: number }>(sql, JSON.stringify(keys))
        .map(({ item, isOn }) => [item, isOn === 1]),
    );
  }

  setContextChoice(keys: Project['keys'], item: string, isOn: boolean): void {
    this.#db.write(() => {
      this.#db.run('INSERT OR IGNORE INTO context_choices VALUES (?, ?, 0)', keys[0], item);
      const sql = `UPDATE context_choices SET is_on = ? WHERE item = ? AND ${OF_PROJECT}`;
      this.#db.run(sql, Number(isOn), item, JSON.stringify(keys));
    });
  }

  agentList(profile: string): AgentList | undefined {
    const file = path.join(this.#layout.agentLists, `${profile}.json`);
    return fs.existsSync(file)
      ? (parseJson(fs.readFileSync(file, 'utf8')) as AgentList | undefined)
      : undefined;
  }

  /** Without the sessions that were deleted. */
  saveAgentList(profile: string, list: AgentList): void {
    const marks = this.#marks.all();
    const sessions = list.sessions.filter(({ ref }) => !marks.get(ref)?.deleted);
    writePrivateFile(
      path.join(this.#layout.agentLists, `${profile}.json`),
      JSON.stringify({ ...list, sessions }),
    );
  }

  dropDeletedFromAgentLists(): void {
    for (const file of entriesOf(this.#layout.agentLists)) {
      const profile = path.basename(file, '.json');
      const list = this.agentList(profile);
      if (list) this.saveAgentList(profile, list);
      else fs.rmSync(file);
    }
  }

  /** For a session's attachments and saved screens, which go when it is deleted. Not created here. */
  sessionFolder(ref: string): string {
    return path.join(this.#layout.sessions, hashedName(this.#aliases.first(ref)));
  }

  /** For attachments that are not sent yet, or for a screen from before its session was known. Not created here. */
  tabFolder(use: 'drafts' | 'terminals', id: string): string {
    return path.join(this.#layout[use], id);
  }

  #claimFile(ref: string): string {
    return path.join(this.sessionFolder(ref), 'open.lock');
  }

  /** Tells every process that an agent is running on a session. Returns the claim's release, or nothing if it is taken. */
  claim(ref: string): (() => void) | undefined {
    return tryLock(this.#claimFile(ref));
  }

  isClaimed(ref: string): boolean {
    if (this.#db.isFrozen || !fs.existsSync(this.#claimFile(ref))) return false;
    const release = this.claim(ref);
    release?.();
    return !release;
  }
}
