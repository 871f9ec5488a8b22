import path from 'node:path';
import { RethreadError } from '../../base/errors.ts';
import { isWithin, realPath } from '../../base/paths.ts';
import { expandHome } from '../../base/places.ts';
import type { SessionRow } from '../../index/session-rows.ts';
import type { SourceTable } from '../../index/source-table.ts';
import { SESSION_STATES, type SessionState } from '../../session/state.ts';
import { QUARTER_HOUR } from '../../session/summary.ts';
import type { Filter, Query } from './parse.ts';

export interface FilterContext {
  readonly sources: SourceTable;
  /** The names that `agent:` takes, in lower case. */
  readonly agents: () => readonly string[];
  /** A test for the sessions of the project with this name. */
  readonly inProject: (name: string) => Test;
  readonly inState: (state: SessionState) => Test;
  /** By source, the files that it changed: all, or those with this name. */
  readonly editedFiles: (name?: string) => ReadonlyMap<number, readonly string[]>;
  /** The sessions that a `commit:` or `blame:` filter names. */
  readonly blamedBy: (filter: Filter) => readonly { readonly ref: string }[];
  /** The same for a machine. */
  readonly onMachine: (name: string) => Test;
  readonly home: string;
  readonly cwd: string;
}

type Test = (row: SessionRow) => boolean;

const isState = (value: string): value is SessionState => SESSION_STATES.some((state) => state === value);

const comparable = (text: string) => text.normalize().toLowerCase().replaceAll('\\', '/');

/** `/`, `~`, `.` and `..` name one place, which agents record with or without its links. Anything else is a piece of a path. */
function placesOf(value: string, { home, cwd }: FilterContext): string[] | undefined {
  const isInHome = /^~(?:$|[\\/])/.test(value);
  const isNearby = /^\.\.?(?:$|[\\/])/.test(value);
  const place = isInHome ? expandHome(value, home) : isNearby ? path.resolve(cwd, value) : value;
  return path.isAbsolute(place) ? [...new Set([place, realPath(place)])] : undefined;
}

/** Whether a path or branch has these whole parts: `web/shop` has `shop`, and `web/shopping` does not. */
const hasParts = (text: string, parts: string) => `/${text}/`.includes(`/${parts.replace(/^\/|\/$/g, '')}/`);

/** Gives the files that a source read or edited, if one of them may have this name. */
function usedFiles({ sources }: FilterContext, name = ''): (source: number) => readonly string[] {
  const candidates = new Set(sources.mentioningFile(name));
  return (source) => (candidates.has(source) ? sources.files(source).map((use) => use.path) : []);
}

function editedFiles(context: FilterContext, name?: string): (source: number) => readonly string[] {
  const edited = context.editedFiles(name);
  // Until its edits are indexed, the names in a session's calls stand in for them.
  const pending = new Set(context.sources.pending().map(({ id }) => id));
  const named = (source: number) =>
    context.sources.files(source).flatMap((use) => (use.action === 'edit' ? use.path : []));
  return (source) => [...(edited.get(source) ?? []), ...(pending.has(source) ? named(source) : [])];
}

function hasFile(filter: 'file' | 'edited', wanted: string, context: FilterContext, isWhole: boolean): Test {
  const name = path.posix.basename(wanted);
  // A relative path in a session need not spell out the folders that the query does.
  const hint = /^[ -~]+$/.test(name) && /\.\w+$/.test(name) ? name : undefined;
  const filesOf = (filter === 'file' ? usedFiles : editedFiles)(context, hint);
  // A name with an extension is whole: `cart.ts` is not `old-cart.tsx`.
  const matches = (file: string) =>
    isWhole || /[^/]\.\w+$/.test(wanted) ? hasParts(file, wanted) : file.includes(wanted);
  return ({ source, cwd }) =>
    filesOf(source).some((file) => matches(path.posix.resolve('/', comparable(cwd ?? ''), comparable(file))));
}

function testOf(filter: Filter, context: FilterContext, isWhole: boolean): Test {
  const { name, value } = filter;
  const wanted = comparable(value);
  const isIn = (text: string) => (isWhole ? hasParts(text, wanted) : text.includes(wanted));
  switch (name) {
    case 'agent': {
      const names = wanted.split(',').filter(Boolean);
      const unknown = names.find((agent) => !context.agents().includes(agent));
      if (unknown)
        throw new RethreadError(
          'usage',
          `agent:${unknown} is not known. Use ${context.agents().join(', ')}.`,
        );
      return (row) => names.includes(row.agent.toLowerCase());
    }
    case 'branch':
      return (row) => row.branch !== null && isIn(comparable(row.branch));
    case 'machine':
      return context.onMachine(value);
    case 'project':
      return context.inProject(value);
    case 'dir': {
      const folders = placesOf(value, context);
      return folders
        ? ({ cwd }) => cwd !== null && folders.some((folder) => isWithin(cwd, folder))
        : ({ cwd }) => cwd !== null && isIn(`${comparable(cwd)}/`);
    }
    case 'commit':
    case 'blame': {
      const refs = new Set(context.blamedBy(filter).map(({ ref }) => ref));
      return ({ ref }) => refs.has(ref);
    }
    case 'edited':
    case 'file': {
      const tests = (placesOf(value, context) ?? [value]).map((file) =>
        hasFile(name, comparable(file), context, isWhole),
      );
      return (row) => tests.some((test) => test(row));
    }
    case 'is':
      if (isState(value)) return context.inState(value);
      return (row) => row.relation === value || row[value as 'favorite' | 'scripted' | 'archived' | 'gone'];
  }
}

function wasActive({ after, before }: Query, sources: SourceTable): Test {
  return ({ source, createdAt, updatedAt }) => {
    if (updatedAt < after || createdAt >= before) return false;
    if (createdAt >= after || updatedAt < before) return true;
    return sources.summary(source)?.activity.some((at) => at + QUARTER_HOUR > after && at < before) ?? false;
  };
}

/** Several `agent:` or `dir:` filters, or several states, mean any of them, since no session could meet two. Undefined if there is no filter. */
export function filterOf(query: Query, context: FilterContext): Test | undefined {
  const groups = new Map<unknown, Test[]>();
  if (query.after > -Infinity || query.before < Infinity)
    groups.set('dates', [wasActive(query, context.sources)]);
  for (const filter of query.filters) {
    const test = testOf(filter, context, query.isExact === true && !filter.isNegated);
    const isExclusive =
      filter.name === 'is'
        ? isState(filter.value)
        : ['agent', 'machine', 'project', 'dir', 'branch'].includes(filter.name);
    const group = isExclusive && !filter.isNegated ? filter.name : filter;
    groups.set(group, [...(groups.get(group) ?? []), filter.isNegated ? (row) => !test(row) : test]);
  }
  const all = [...groups.values()];
  return all.length > 0 ? (row) => all.every((tests) => tests.some((test) => test(row))) : undefined;
}
