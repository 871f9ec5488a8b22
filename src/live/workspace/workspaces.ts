import { randomUUID } from 'node:crypto';
import { RethreadError } from '../../core/base/errors.ts';
import { string } from '../../core/base/json.ts';
import { isWithin, movedPath } from '../../core/base/paths.ts';
import type { History } from '../../core/history/history.ts';
import type { TabContent } from '../../core/library/local-state.ts';
import { Changes } from '../changes.ts';
import type { Side } from './layout.ts';
import {
  type Activity,
  applyOperation,
  isBusy,
  type Operation,
  type Tab,
  type TabChanges,
  type TabFields,
  type TabKind,
  type Workspace,
} from './model.ts';

export interface PlacedTab {
  readonly worktree: string;
  readonly tab: Tab;
}

export interface StopConsent {
  /** The user agreed that a running or waiting tab is stopped. */
  readonly stop?: boolean;
}

const refsIn = (workspaces: Iterable<Workspace>) =>
  new Set(
    [...workspaces]
      .flatMap(({ tabs }) => tabs.flatMap(({ ref, formerRef }) => [ref, formerRef]))
      .filter((ref) => ref !== undefined),
  );

const withTabs = (workspace: Workspace, change: (tab: Tab) => Tab): Workspace => ({
  ...workspace,
  tabs: workspace.tabs.map(change),
  closed: workspace.closed?.map((closed) => ({ ...closed, tab: change(closed.tab) })),
});

/** Every worktree's tabs. Only the server writes them, so they are read from the library once. */
export class Workspaces {
  readonly changes = new Changes();
  readonly #history: History;
  readonly #workspaces: Map<string, Workspace>;
  readonly #activities = new Map<string, Activity>();
  readonly #releasers: ((tab: Tab) => void | Promise<void>)[] = [];

  constructor(history: History) {
    this.#history = history;
    const { workspaces, contents } = history.local.workspaces<Workspace>();
    const filled = workspaces.map((workspace) =>
      withTabs(workspace, (tab) => ({ ...contents[tab.id], ...tab })),
    );
    this.#workspaces = new Map(filled.map((workspace) => [workspace.worktree, workspace]));
  }

  get(worktree: string): Workspace {
    return this.#workspaces.get(worktree) ?? { worktree, tabs: [], activeTab: null };
  }

  /** Of every worktree. */
  tabs(): PlacedTab[] {
    return [...this.#workspaces.values()].flatMap(({ worktree, tabs }) =>
      tabs.map((tab) => ({ worktree, tab })),
    );
  }

  /** Those that can be reopened, of every worktree. */
  closedTabs(): Tab[] {
    return [...this.#workspaces.values()].flatMap(({ closed = [] }) => closed.map(({ tab }) => tab));
  }

  find(id: string): PlacedTab | undefined {
    return this.tabs().find(({ tab }) => tab.id === id);
  }

  /** As `find`, for a tab that must still be open. */
  placed(id: string): PlacedTab {
    const placed = this.find(id);
    if (!placed) throw new RethreadError('not-found', 'This tab has been closed.');
    return placed;
  }

  /** The tab that a session is open in. */
  showing(ref: string): PlacedTab | undefined {
    const wanted = this.#history.currentRef(ref);
    return this.tabs().find(({ tab }) => tab.ref && this.#history.currentRef(tab.ref) === wanted);
  }

  /** The worktrees that have a workspace. */
  worktrees(): string[] {
    return [...this.#workspaces.keys()];
  }

  /** For a worktree that has moved. Its tabs join any that are already at the new place. */
  relocate(from: string, to: string): void {
    const relocated = (tab: Tab): Tab => {
      const folders = ['cwd', 'project'].flatMap((key) => {
        const folder = tab.state?.[key];
        return typeof folder === 'string' && isWithin(folder, from)
          ? [[key, movedPath(folder, from, to)] as const]
          : [];
      });
      return folders.length > 0 ? { ...tab, state: { ...tab.state, ...Object.fromEntries(folders) } } : tab;
    };
    const [moved, there] = [withTabs(this.get(from), relocated), this.get(to)];
    const workspace = {
      ...(there.tabs.length > 0 ? there : moved),
      worktree: to,
      tabs: [...there.tabs, ...moved.tabs],
      closed: [...(moved.closed ?? []), ...(there.closed ?? [])],
    };
    this.#history.local.moveWorkspace(from, () => this.#save(workspace));
    this.#workspaces.delete(from);
  }

  #apply(worktree: string, operation: Operation): void {
    this.#save(applyOperation(this.get(worktree), operation));
  }

  #save(workspace: Workspace): void {
    const { worktree } = workspace;
    const [before, after] = [
      refsIn(this.#workspaces.values()),
      refsIn(new Map(this.#workspaces).set(worktree, workspace).values()),
    ];
    // Retention spares what is open.
    const changed = [...before, ...after].filter((ref) => before.has(ref) !== after.has(ref));
    const contents: TabContent[] = [];
    // Any other field may hold a session's words, and so is stored where deleting that session reaches it.
    const bare = withTabs(workspace, ({ id, kind, ref, formerRef, profile, ...content }) => {
      contents.push({ id, ref: ref ?? string(content.state?.provisional), content });
      return { id, kind, ref, formerRef, profile };
    });
    this.#history.local.saveWorkspace(
      worktree,
      bare,
      contents,
      new Map(changed.map((ref) => [ref, after.has(ref)])),
    );
    this.#workspaces.set(worktree, workspace);
    this.changes.notify();
  }

  /** For an operation that ends nothing that runs. */
  arrange(operation: Extract<Operation, { type: 'split' | 'unsplit' | 'resize' }>): void {
    this.#applyToTab(operation);
  }

  #applyToTab(operation: Extract<Operation, { id: string }>): void {
    const placed = this.find(operation.id);
    if (placed) this.#apply(placed.worktree, operation);
  }

  /** Adds a tab and shows it. A session that is already open, in any worktree, is switched to instead. */
  open(worktree: string, fields: TabFields & { readonly kind: TabKind }, side?: Side): PlacedTab {
    const known = fields.ref === undefined ? undefined : this.showing(fields.ref);
    if (known) {
      this.activate(known.tab.id);
      return known;
    }
    const tab = { ...fields, id: randomUUID() };
    this.#apply(worktree, { type: 'open', tab, side });
    return { worktree, tab };
  }

  activate(id: string): void {
    this.#applyToTab({ type: 'activate', id });
  }

  update(id: string, changes: TabChanges): void {
    this.#applyToTab({ type: 'update', id, changes });
  }

  move(id: string, before: string | null): void {
    this.#applyToTab({ type: 'move', id, before });
  }

  async close(id: string, consent: StopConsent = {}): Promise<void> {
    await this.#release(id, consent);
    this.#applyToTab({ type: 'close', id });
  }

  /** The worktree's latest closed tab, leaving out those whose session is open again. */
  reopen(worktree: string): void {
    this.forgetClosed(({ ref }) => ref !== undefined && this.showing(ref) !== undefined);
    this.#apply(worktree, { type: 'reopen' });
  }

  forgetClosed(isGone: (tab: Tab) => boolean): void {
    for (const { worktree, closed = [] } of this.#workspaces.values()) {
      const ids = closed.flatMap(({ tab }) => (isGone(tab) ? tab.id : []));
      if (ids.length > 0) this.#apply(worktree, { type: 'forget-closed', ids });
    }
  }

  /** Carries on with the tab's session in another kind of tab, in the same place. */
  async convert(id: string, kind: TabKind, consent: StopConsent = {}): Promise<void> {
    await this.#release(id, consent);
    const { ref, title, profile, draft } = this.find(id)?.tab ?? {};
    this.#applyToTab({ type: 'replace', id, tab: { id: randomUUID(), kind, ref, title, profile, draft } });
  }

  /** Leaves the tab in its place, without its session. */
  async empty(id: string, consent: StopConsent = {}): Promise<void> {
    await this.#release(id, consent);
    this.update(id, { ref: null, title: null, state: null });
  }

  /** Whatever runs things in tabs ends them here. It is awaited before a tab is closed or emptied. */
  onRelease(release: (tab: Tab) => void | Promise<void>): void {
    this.#releasers.push(release);
  }

  async #release(id: string, { stop }: StopConsent): Promise<void> {
    const placed = this.find(id);
    if (!placed) return;
    if (isBusy(this.activityOf(id)) && !stop)
      throw new RethreadError('refused', 'This session is still running. Stop it first.');
    for (const release of this.#releasers) await release(placed.tab);
    this.setActivity(id, undefined);
  }

  get isBusy(): boolean {
    return [...this.#activities.values()].some(isBusy);
  }

  activityOf(id: string): Activity | undefined {
    return this.#activities.get(id);
  }

  /** Not stored. It flags the tab and its row in the history, and keeps the server from being replaced unasked. */
  setActivity(id: string, activity: Activity | undefined): void {
    if (activity === this.activityOf(id)) return;
    if (activity) this.#activities.set(id, activity);
    else this.#activities.delete(id);
    this.changes.notify();
  }
}
