import fs from 'node:fs';
import path from 'node:path';
import { isSamePath, isWithin } from '../../core/base/paths.ts';
import { createPrivateFolder } from '../../core/base/private-files.ts';
import type { History } from '../../core/history/history.ts';
import type { Clearable, Tab, TabChanges } from '../workspace/model.ts';
import type { PlacedTab, Workspaces } from '../workspace/workspaces.ts';
import type { Notice, TerminalState } from './model.ts';

export interface TerminalServices {
  readonly history: History;
  readonly workspaces: Workspaces;
  /** Resolves when what the agents have written is in the history. */
  readonly catchUp: () => Promise<void>;
}

/** What a terminal has on disk: its tab with the binding to a session, its files, and its claim on that session. */
export class TerminalTab {
  readonly id: string;
  /** For what belongs to no session. */
  readonly folder: string;
  readonly #services: TerminalServices;
  #claim?: { readonly ref: string; readonly release: () => void };

  constructor(services: TerminalServices, id: string) {
    this.id = id;
    this.#services = services;
    this.folder = services.history.local.tabFolder('terminals', id);
  }

  get #placed(): PlacedTab {
    return this.#services.workspaces.placed(this.id);
  }

  get fields(): Tab {
    return this.#placed.tab;
  }

  get state(): TerminalState {
    return this.fields.state ?? {};
  }

  get isShell(): boolean {
    return this.fields.kind === 'shell';
  }

  get cwd(): string {
    return this.state.cwd ?? this.#placed.worktree;
  }

  /** Where it can work now: its folder or the nearest above that in its worktree, else in its project, else at home. */
  get usableFolder(): string {
    const { worktree } = this.#placed;
    const { lostFolder, project } = this.state;
    const upFrom = (folder: string): string[] =>
      isWithin(folder, worktree) && !isSamePath(folder, worktree)
        ? [folder, ...upFrom(path.dirname(folder))]
        : [folder];
    const candidates = [...(lostFolder ? upFrom(lostFolder) : []), ...upFrom(this.cwd), worktree, project];
    return candidates.find((folder) => folder && fs.existsSync(folder)) ?? this.#services.history.places.home;
  }

  /** What to remember as `lostFolder` when a program starts in `cwd`. */
  lostFolderAfter(cwd: string): string | null {
    const { worktree } = this.#placed;
    const isAway = !fs.existsSync(worktree) && !isWithin(cwd, worktree);
    return isAway ? (this.state.lostFolder ?? (isWithin(this.cwd, worktree) ? this.cwd : null)) : null;
  }

  get reportFile(): string {
    return path.join(this.folder, 'report');
  }

  get screenFile(): string {
    const { ref } = this.fields;
    const { local } = this.#services.history;
    return path.join(ref ? local.sessionFolder(ref) : this.folder, 'screen.json');
  }

  /** A screen is a copy of part of a session, so it is kept only where the session would be. */
  get mayBeKept(): boolean {
    const { history } = this.#services;
    const { ref = this.state.provisional } = this.fields;
    const isDeleted = ref !== undefined && history.marks.get(ref).deleted;
    return history.settings.session.autoSave && !history.isExcluded(this.cwd, ref) && !isDeleted;
  }

  update(state: Clearable<TerminalState>, fields: TabChanges = {}): void {
    this.#services.workspaces.update(this.id, { ...fields, state });
  }

  /** Tells other processes that the session is open. False if one of them has it. */
  claim(): boolean {
    const { ref } = this.fields;
    if (ref === this.#claim?.ref) return true;
    this.unclaim();
    if (ref === undefined) return true;
    const release = this.#services.history.local.claim(ref);
    this.#claim = release && { ref, release };
    return release !== undefined;
  }

  unclaim(): void {
    this.#claim?.release();
    this.#claim = undefined;
  }

  #leave(state: Clearable<TerminalState>, formerRef = this.fields.ref): void {
    const { ref, title } = this.fields;
    if (ref) fs.rmSync(this.screenFile, { force: true });
    this.unclaim();
    // A name belongs to the session that the tab had when it was given, or else to the first one that it gets.
    this.update(state, { ref: null, formerRef, title: ref ? null : title });
  }

  /** The agent is now in this session, or in one that is not known yet. */
  moveTo(ref: string | null): void {
    if (ref === (this.fields.ref ?? this.state.provisional ?? null)) return;
    const { formerRef } = this.fields;
    // While a fallback is shown, its transcript and offers are those of the session that was lost.
    this.#leave({ provisional: ref }, this.state.fallback && ref !== formerRef ? formerRef : undefined);
    this.confirm();
  }

  /** A fresh session stands in for `lost`, which is not forgotten. */
  fallBack(fallback: Notice, lost: string | undefined): void {
    this.#leave({ fallback, provisional: null, awaitsFormer: lost !== undefined || null }, lost);
  }

  /** Binds the tab to its provisional session, if the history has that by now. */
  confirm(): void {
    const { history } = this.#services;
    const { provisional: ref } = this.state;
    if (!ref || !history.catalog.find(ref) || history.session(ref).messageCount === 0) return;
    const { title, formerRef } = this.fields;
    const { marks } = history;
    if (title && !marks.get(ref).title) marks.set(ref, { title });
    const unbound = this.screenFile;
    this.update(
      { provisional: null, awaitsFormer: null, hasUnsavedPrompt: null },
      { ref, formerRef: formerRef === ref ? null : formerRef },
    );
    createPrivateFolder(path.dirname(this.screenFile));
    if (fs.existsSync(unbound)) fs.renameSync(unbound, this.screenFile);
    this.claim();
  }

  removeFiles(): void {
    for (const file of [this.screenFile, this.folder]) fs.rmSync(file, { recursive: true, force: true });
  }
}
