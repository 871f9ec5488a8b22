// The sidebar's list: projects from the history, from open tabs and from the user, each with its worktrees.
import fs from 'node:fs';
import { expandHome } from '../../core/base/places.ts';
import { chosenFolder } from '../../core/continuity/observe/folder.ts';
import type { History } from '../../core/history/history.ts';
import type { ProjectSurvey } from '../../core/history/projects.ts';
import { isOnDisk } from '../../core/project/folder-register.ts';
import { withDistinctNames } from '../../core/project/names.ts';
import { projectName, projectRootOf, type Worktree, worktreesOf } from '../../core/project/project.ts';
import { hasGit, worktreeOf } from '../../core/project/worktree.ts';
import type { Activity } from './model.ts';
import type { Preferences } from './preferences.ts';
import type { Workspaces } from './workspaces.ts';

/** Git's files are read again after this long, if anything asks. */
const FRESH_MS = 3000;

export interface WorktreeView extends Worktree {
  /** The name of its clone, if the project has several. */
  readonly clone?: string;
  /** Where it was before it moved, for a window that still shows it there. */
  readonly formerPaths: readonly string[];
  readonly tabs: number;
  readonly running: number;
  readonly waiting: number;
}

export interface ProjectView {
  /** Of its first clone. */
  readonly root: string;
  readonly name: string;
  readonly group?: string;
  readonly worktrees: readonly WorktreeView[];
}

/** The command that opened a window. Its page keeps the same one through a reload. */
interface Opener {
  readonly cwd: string;
}

interface Found extends Pick<ProjectView, 'root' | 'name'> {
  readonly worktrees: readonly (Worktree & Pick<WorktreeView, 'clone'>)[];
}

function findProjects(
  survey: ProjectSurvey,
  folders: readonly string[],
  withTabs: readonly string[],
): Found[] {
  const shown = [...folders.filter(isOnDisk), ...withTabs].map((folder) => survey.ofFolder(folder));
  const found = Array.from(
    new Map(shown.map((one) => [one.id, one])).values(),
    ({ id, name, root, roots }) => {
      const listed = roots.flatMap((one) =>
        worktreesOf(one).map((worktree) => ({
          ...worktree,
          clone: roots.length > 1 ? projectName(one) : undefined,
        })),
      );
      // Tabs stay within reach, whatever became of their folder.
      const strays = withTabs
        .filter((folder) => survey.ofFolder(folder).id === id && !listed.some(({ path }) => path === folder))
        .map((path) => ({ path, branch: null, isMain: roots.length === 0, isGone: !isOnDisk(path) }));
      return { root: roots[0] ?? root, name, worktrees: [...listed, ...strays] };
    },
  );
  return withDistinctNames(found).sort(
    (a, b) => a.name.localeCompare(b.name) || a.root.localeCompare(b.root),
  );
}

export class Projects {
  readonly #history: History;
  readonly #workspaces: Workspaces;
  readonly #preferences: Preferences;
  readonly #shown = new WeakMap<Opener, string>();
  readonly #moves = new Map<string, string>();
  #found?: { key: string; at: number; projects: Found[] };

  constructor(history: History, workspaces: Workspaces, preferences: Preferences) {
    this.#history = history;
    this.#workspaces = workspaces;
    this.#preferences = preferences;
    this.#followMoves();
  }

  /** Takes tabs and the sidebar's choices along to where their folders have moved. */
  #followMoves(visited: readonly string[] = []): void {
    const { addedProjects, removedProjects, projectGroups, selectedWorktree, openedFrom } =
      this.#preferences.values;
    const worktrees = this.#workspaces.worktrees();
    const chosen = [...addedProjects, ...removedProjects, ...Object.keys(projectGroups), selectedWorktree];
    const missing = [...worktrees, ...chosen].filter((folder) => folder && !isOnDisk(folder));
    if (missing.length === 0) return;
    const survey = this.#history.projects.surveyAll([...visited, ...missing]);
    const now = (folder: string) => folder && survey.whereNow(folder);
    const moved = missing.filter((folder) => now(folder) !== folder);
    if (moved.length === 0) return;
    for (const folder of new Set(moved)) {
      this.#moves.set(folder, now(folder));
      if (worktrees.includes(folder)) this.#workspaces.relocate(folder, now(folder));
    }
    this.#preferences.set({
      addedProjects: addedProjects.map(now),
      removedProjects: removedProjects.map(now),
      projectGroups: Object.fromEntries(
        Object.entries(projectGroups).map(([root, group]) => [now(root), group]),
      ),
      selectedWorktree: now(selectedWorktree),
      openedFrom: now(openedFrom),
    });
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
      const survey = this.#history.projects.surveyAll([...inUse, ...addedProjects]);
      if ([...inUse, ...addedProjects].some((folder) => survey.whereNow(folder) !== folder)) {
        this.#followMoves();
        return this.list();
      }
      const present = folders.map((folder) => survey.whereNow(folder));
      this.#found = { key, at: Date.now(), projects: findProjects(survey, present, inUse) };
    }
    const counted = (worktree: Worktree): WorktreeView => {
      const own = this.#workspaces.get(worktree.path).tabs;
      const count = (activity: Activity) =>
        own.filter(({ id }) => this.#workspaces.activityOf(id) === activity).length;
      const formerPaths = [...this.#moves].flatMap(([from, to]) =>
        to === worktree.path && !isOnDisk(from) ? from : [],
      );
      return {
        ...worktree,
        formerPaths,
        tabs: own.length,
        running: count('running'),
        waiting: count('waiting'),
      };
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
    const root = projectRootOf(worktree);
    const { roots } = this.#history.projects.survey([worktree]).ofFolder(worktree);
    const { addedProjects, removedProjects } = this.#preferences.values;
    this.#preferences.set({
      addedProjects: [...new Set([...addedProjects, root])],
      removedProjects: removedProjects.filter((other) => other !== root && !roots.includes(other)),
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
    this.#followMoves([here]);
    const { selectedWorktree, openedFrom } = this.#preferences.values;
    const isNewPlace = here !== openedFrom && here !== this.#history.places.home && hasGit(here);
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
