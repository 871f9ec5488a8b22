import { maskSecrets } from '../../session/secrets/mask.ts';
import { estimateTokens } from '../../session/tokens.ts';
import { languageOf } from './languages.ts';
import type { IndexedFile } from './repository-index.ts';
import type { Definition } from './symbols.ts';

export interface RepositoryMap {
  readonly text: string;
  readonly tokens: number;
  /** The paths that it shows, in its order. */
  readonly shown: readonly string[];
  readonly files: number;
}

const SYMBOLS_PER_FILE = 6;
/** `get` or `value` is mostly some other thing of the same name. */
const COMMON_WORD_WEIGHT = 0.05;
const MEMBER_WEIGHT = 0.2;

interface Use {
  definers: number;
  users: number;
}

/** By language family, then by name: how many files define it, and how many others use it. */
function countUses(files: readonly IndexedFile[]): (file: IndexedFile) => Map<string, Use> {
  const families = new Map<string | undefined, Map<string, Use>>();
  function usesFor({ path }: IndexedFile): Map<string, Use> {
    const family = languageOf(path)?.family;
    if (!families.has(family)) families.set(family, new Map());
    return families.get(family) ?? new Map();
  }
  for (const file of files) {
    const uses = usesFor(file);
    for (const name of new Set(file.definitions?.map(([defined]) => defined))) {
      const use = uses.get(name) ?? { definers: 0, users: 0 };
      // A definition is among its own file's references.
      uses.set(name, { definers: use.definers + 1, users: use.users - 1 });
    }
  }
  for (const file of files) {
    const uses = usesFor(file);
    for (const name of file.references ?? []) {
      const use = uses.get(name);
      if (use) use.users += 1;
    }
  }
  return usesFor;
}

function scoreOf([name, , , isMember]: Definition, use: Use | undefined): number {
  const weight = (/^_|^[a-z]+$|^..?$/.test(name) ? COMMON_WORD_WEIGHT : 1) * (isMember ? MEMBER_WEIGHT : 1);
  return use ? (weight * Math.max(0, use.users)) / use.definers : 0;
}

function rankFiles(files: readonly IndexedFile[], touched: ReadonlyMap<string, number>) {
  const usesFor = countUses(files);
  const scored = files.map((file) => {
    const uses = usesFor(file);
    const byName = new Map(file.definitions?.toReversed().map((definition) => [definition[0], definition]));
    const best = [...byName.values()]
      .map((definition) => ({ definition, score: scoreOf(definition, uses.get(definition[0])) }))
      .sort((a, b) => b.score - a.score || a.definition[1] - b.definition[1])
      .slice(0, SYMBOLS_PER_FILE);
    const referenced = best.reduce((sum, { score }) => sum + score, 0);
    return { path: file.path, referenced, shown: best.map(({ definition }) => definition) };
  });
  const most = scored.reduce((top, { referenced }) => Math.max(top, referenced), 1);
  const depthOf = (file: string) => file.split('/').length;
  return scored
    .map((file) => ({ ...file, rank: Math.sqrt(file.referenced / most) + (touched.get(file.path) ?? 0) }))
    .sort((a, b) => b.rank - a.rank || b.shown.length - a.shown.length || depthOf(a.path) - depthOf(b.path));
}

/**
 * The files that matter most with their main symbols, in at most `budget` tokens. `touched` gives paths a weight,
 * where 1 counts as much as being the most referenced file.
 */
export function drawMap(
  files: readonly IndexedFile[],
  touched: ReadonlyMap<string, number>,
  budget: number,
): RepositoryMap {
  const [lines, paths]: [string[], string[]] = [[], []];
  let left = budget;
  function add(line: string): boolean {
    const masked = maskSecrets(line);
    left -= estimateTokens(`${masked}\n`) + 1;
    if (left >= 0) lines.push(masked);
    return left >= 0;
  }
  for (const { path, shown } of rankFiles(files, touched)) {
    if (!add(`${path.replaceAll('\n', ' ')}${touched.has(path) ? ' (recent)' : ''}`)) break;
    paths.push(path);
    for (const [, line, signature] of shown.sort((a, b) => a[1] - b[1])) add(`  ${line}: ${signature}`);
  }
  const text = lines.join('\n');
  return { text, tokens: estimateTokens(text), shown: paths, files: files.length };
}
