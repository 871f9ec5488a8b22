import { currentFolder } from '../../core/base/places.ts';
import { worktreeOf } from '../../core/project/worktree.ts';
import { filterText } from '../../core/search/query/parse.ts';

export interface FilterOptions {
  readonly agent?: string;
  readonly after?: string;
  readonly before?: string;
  readonly here?: boolean;
}

/** The shell has taken the quotes off a value with spaces. */
const requoted = (word: string) =>
  word.replace(/^(-?\w+:)([^"]*\s[^":]*)$/, (whole, name: string, value: string) =>
    value.includes(':') ? whole : `${name}"${value}"`,
  );

/** A command's filters as one query, and the folders that they go by. */
export function scopeOf(words: readonly string[], options: FilterOptions) {
  const named = (['agent', 'after', 'before'] as const).flatMap((name) => {
    const value = options[name];
    return value === undefined ? [] : filterText(name, value);
  });
  const cwd = currentFolder();
  const filters = [...words.map(requoted), ...named].join(' ');
  return { filters, cwd, within: options.here ? worktreeOf(cwd) : undefined };
}
