// The sidebar's list: projects from the history, from open tabs and from the user, each with its worktrees.
import fs from 'node:fs';
import path from 'node:path';
import { expandHome } from '../../core/base/places.ts';
import { chosenFolder } from '../../core/continuity/observe/folder.ts';
import type { History } from '../../core/history/history.ts';
import { withDistinctNames } from '../../core/project/names.ts';
import { type Project, projectOf, type Worktree, worktreesOf } from '../../core/project/project.ts';
import { worktreeOf } from '../../core/project/worktree.ts';
import type { Activity } from './model.ts';
import type { Preferences } from './preferences.ts';
import type { Workspaces } from './workspaces.ts';

/** Git's files are read again after this long, if anything asks. */
const FRESH_MS = 3000;

export interface WorktreeView extends Worktree {
  readonly tabs: number;
  readonly running: number;
  readonly waiting: number;
}

export interface ProjectView extends Project {
  readonly group?: string;
  readonly worktrees: readonly WorktreeView[];
}

/** The command that opened a window. Its page keeps the same one through a reload. */
interface Opener {
  readonly cwd: string;
}

type Found = Project & { readonly worktrees: readonly Worktree[] };

function findProjects(folders: readonly string[], withTabs: readonly string[]): Found[] {
  const roots = new Map(folders.map(projectOf).map((project) => [project.root, project]));
  const found = Array.from(roots.values(), (project) => ({ ...project, worktrees: worktreesOf(project) }));
  const listed = new Set(found.flatMap(({ worktrees }) => worktrees.map((worktree) => worktree.path)));
  // Tabs stay within reach, whatever became of their folder.
  const strays = withTabs
    .filter((folder) => !listed.has(folder))
    .map((folder) => ({
      root: folder,
      name: path.basename(folder),
      worktrees: [{ path: folder, branch: null, isMain: true, isGone: !fs.existsSync(folder) }],
    }));
  return withDistinctNames([...found, ...strays]).sort(
    (a, b) => a.name.localeCompare(b.name) || a.root.localeCompare(b.root),
  );
}

export class Projects {
  readonly #history: History;
  readonly #workspaces: Workspaces;
  readonly #preferences: Preferences;
  readonly #shown = new WeakMap<Opener, string>();
  #found?: { key: string; at: number; projects: Found[] };

  constructor(history: History, workspaces: Workspaces, preferences: Preferences) {
    this.#history = history;
    this.#workspaces = workspaces;
    this.#preferences = preferences;
  }

  /** By name. */
  list(): ProjectView[] {
    const { addedProjects, removedProjects, projectGroups, selectedWorktree } = this.#preferences.values;
    const tabs = this.#workspaces.tabs();
    const inUse = [...new Set([...tabs.map(({ worktree }) => worktree), selectedWorktree])].filter(Boolean);
    const held = this.#history.catalog.rows.flatMap(({ cwd }) => cwd ?? []);
    const folders = [...new Set([...inUse, ...addedProjects, ...held])].sort();
    const key = JSON.stringify([folders, inUse]);
    if (this.#found?.key !== key || Date.now() - this.#found.at > FRESH_MS) {
      const present = folders.filter((folder) => path.isAbsolute(folder) && fs.existsSync(folder));
      this.#found = { key, at: Date.now(), projects: findProjects(present, inUse) };
    }
    const counted = (worktree: Worktree): WorktreeView => {
      const own = this.#workspaces.get(worktree.path).tabs;
      const count = (activity: Activity) =>
        own.filter(({ id }) => this.#workspaces.activityOf(id) === activity).length;
      return { ...worktree, tabs: own.length, running: count('running'), waiting: count('waiting') };
    };
    return this.#found.projects.flatMap(({ root, name, worktrees }) => {
      const isRemoved = removedProjects.includes(root);
      const isUsed = worktrees.some((worktree) => inUse.includes(worktree.path));
      const shown = worktrees.filter((worktree) => !worktree.isGone || inUse.includes(worktree.path));
      if (shown.length === 0 || (isRemoved && !isUsed)) return [];
      return [{ root, name, group: projectGroups[root], worktrees: shown.map(counted) }];
    });
  }

  /** Returns the worktree that the folder lies in. */
  add(folder: string): string {
    const worktree = worktreeOf(chosenFolder(expandHome(folder, this.#history.places.home)));
    const { root } = projectOf(worktree);
    const { addedProjects, removedProjects } = this.#preferences.values;
    this.#preferences.set({
      addedProjects: [...new Set([...addedProjects, root])],
      removedProjects: removedProjects.filter((other) => other !== root),
    });
    return worktree;
  }

  /** Only from the list, and only while it has no tabs and is not shown. */
  remove(root: string): void {
    const { addedProjects, removedProjects } = this.#preferences.values;
    this.#preferences.set({
      addedProjects: addedProjects.filter((other) => other !== root),
      removedProjects: [...new Set([...removedProjects, root])],
    });
  }

  /** An empty name takes them out of their group. A group lasts while it has a project. */
  group(roots: readonly string[], name: string): void {
    const given = roots.map((root) => [root, name.trim()] as const);
    const all = new Map([...Object.entries(this.#preferences.values.projectGroups), ...given]);
    this.#preferences.set({ projectGroups: Object.fromEntries([...all].filter(([, group]) => group)) });
  }

  select(opener: Opener, worktree: string): void {
    this.#shown.set(opener, worktree);
    if (worktree !== this.#preferences.values.selectedWorktree)
      this.#preferences.set({ selectedWorktree: worktree });
  }

  /** What a window shows at first: the last selection, unless it was opened from another repository or worktree. */
  enter(opener: Opener, { staysHere = false } = {}): string {
    const shown = this.#shown.get(opener);
    if (shown) return shown;
    const here = worktreeOf(opener.cwd);
    const { selectedWorktree, openedFrom } = this.#preferences.values;
    const isNewPlace =
      here !== openedFrom && here !== this.#history.places.home && fs.existsSync(path.join(here, '.git'));
    const canReturn = here === openedFrom ? fs.existsSync(selectedWorktree) : false;
    const hasTabs = this.#workspaces.get(selectedWorktree).tabs.length > 0;
    const worktree = staysHere || isNewPlace || !(hasTabs || canReturn) ? here : selectedWorktree;
    this.#preferences.set({ openedFrom: here });
    // Or it would leave the list as soon as another is selected.
    if (worktree === here && here !== this.#history.places.home && fs.existsSync(here)) this.add(here);
    this.select(opener, worktree);
    return worktree;
  }
}
