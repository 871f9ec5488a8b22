// The rules of the `exclude` setting: folders, or globs of folders.
import fs from 'node:fs';
import path from 'node:path';
import type Picomatch from 'picomatch';
import { isWithin, realPath } from '../base/paths.ts';
import { deletedWorktrees, projectRootOf } from './project.ts';
import { worktreeOf } from './worktree.ts';

interface LinkedWorktree {
  readonly worktree: string;
  readonly root: string;
}

const GLOB = /[*?[{]/;

const withSlashes = (file: string) => file.replaceAll(path.sep, '/');

function globTest(glob: string): (text: string) => boolean {
  // Loaded here, because every command loads this file and few have a glob.
  const picomatch: typeof Picomatch = require('picomatch');
  // picomatch reads parentheses as a group, but in a rule they are part of a folder's name.
  const matches = picomatch(withSlashes(glob).replace(/[()]/g, '\\$&'), {
    dot: true,
    nonegate: true,
    nocase: process.platform !== 'linux',
  });
  return (text) => matches(withSlashes(text));
}

function namesIn(folder: string): string[] {
  try {
    return fs.readdirSync(folder);
  } catch {
    return [];
  }
}

/** The folders that a rule names now. `**` counts as no folder, so that no command has to walk the disk. */
export function foldersNamedBy(rule: string): string[] {
  const [parent, name] = [path.dirname(rule), path.basename(rule)];
  if (fs.existsSync(rule + path.sep)) return [rule];
  if (!GLOB.test(rule)) return [];
  if (name === '**') return foldersNamedBy(parent);
  const matches = globTest(name);
  return foldersNamedBy(parent)
    .flatMap((folder) => namesIn(folder).flatMap((one) => (matches(one) ? path.join(folder, one) : [])))
    .filter((folder) => fs.existsSync(folder + path.sep));
}

/** Tells which folders some rules cover. It remembers what it saw on disk, so it is not for keeping long. */
export class ExcludedFolders {
  readonly #folders: readonly string[];
  readonly #globs: readonly ((folder: string) => boolean)[];
  readonly #goneWorktrees: readonly LinkedWorktree[];
  readonly #answers = new Map<string, string | undefined>();

  /** `recorded` gives the linked worktrees that Rethread has seen, which git may have forgotten since. */
  constructor(rules: readonly string[], recorded: () => readonly LinkedWorktree[] = () => []) {
    const spelled = (folders: readonly string[]) => [...new Set([...folders, ...folders.map(realPath)])];
    const existing = rules.flatMap(foldersNamedBy);
    // A glob is also taken literally, since a folder may be called `[id]`.
    this.#folders = spelled([...rules, ...existing]);
    this.#globs = spelled(rules.filter((rule) => GLOB.test(rule)))
      .flatMap((glob) => [glob, path.join(glob, '**')])
      .map(globTest);
    const listed = existing
      .map(projectRootOf)
      .flatMap((root) => deletedWorktrees(root).map((gone) => ({ worktree: gone.path, root })));
    this.#goneWorktrees =
      rules.length > 0 ? [...listed, ...recorded().filter(({ worktree }) => !fs.existsSync(worktree))] : [];
  }

  /** The same place in the main worktree of its repository. */
  #inMainWorktree(folder: string): string {
    const gone = this.#goneWorktrees.find(({ worktree }) => isWithin(folder, worktree));
    const { worktree, root } = gone ?? { worktree: worktreeOf(folder), root: projectRootOf(folder) };
    return path.join(root, path.relative(worktree, folder));
  }

  /** The name under which a rule covers a folder: its own, where its links lead, or its place in the main worktree. */
  match(folder: string | null | undefined): string | undefined {
    if (!folder || this.#folders.length === 0) return undefined;
    if (!this.#answers.has(folder)) {
      const real = path.isAbsolute(folder) ? realPath(folder) : undefined;
      const names = real ? [folder, real, this.#inMainWorktree(real)] : [folder];
      const isCovered = (name: string) =>
        this.#folders.some((rule) => isWithin(name, rule)) || this.#globs.some((test) => test(name));
      this.#answers.set(folder, names.findLast(isCovered));
    }
    return this.#answers.get(folder);
  }
}
