import { liesIn, type Project, projectsOf } from '../../project/project.ts';
import { startOfDay } from '../../search/query/dates.ts';
import type { SessionRow } from '../../search/query/filters.ts';
import { addSpend, QUARTER_HOUR, type Spend } from '../../session/spending.ts';
import type { History } from '../history.ts';
import { allTokens, type Figures, type Stats } from './figures.ts';

export interface StatsScope {
  /** A day, as `after:` takes it in a query. */
  readonly after?: string;
  /** Only sessions of this worktree or plain folder. */
  readonly within?: string;
}

/** Unlike the file's size, it takes in what is still in the log. */
const SIZE = 'SELECT page_count * page_size FROM pragma_page_count, pragma_page_size';
const NO_PROJECT = { root: null, name: '(no folder)' };

const noFigures = () => ({
  sessions: 0,
  subagents: 0,
  tokens: { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 },
  bytes: 0,
});

type Tally = ReturnType<typeof noFigures>;

function entryOf<Key, Value>(map: Map<Key, Value>, key: Key, make: () => Value): Value {
  let value = map.get(key);
  if (value === undefined) map.set(key, (value = make()));
  return value;
}

function add(sum: Tally, { sessions, subagents, tokens, bytes }: Figures): Tally {
  sum.sessions += sessions;
  sum.subagents += subagents;
  sum.bytes += bytes;
  addSpend(sum.tokens, [null, 0, tokens.input, tokens.output, tokens.cacheRead, tokens.cacheWrite]);
  return sum;
}

const totalOf = (all: readonly Figures[]) => all.reduce(add, noFigures());

const byUse = (a: Figures, b: Figures) => allTokens(b) - allTokens(a) || b.sessions - a.sessions;

const listAgents = (tallies: Map<string, Tally>) =>
  Array.from(tallies, ([agent, figures]) => ({ agent, ...figures })).sort(byUse);

function localDay(time: number): string {
  const date = new Date(time);
  const padded = (part: number, width = 2) => String(part).padStart(width, '0');
  return `${padded(date.getFullYear(), 4)}-${padded(date.getMonth() + 1)}-${padded(date.getDate())}`;
}

const sizeOf = (spend: Spend) => spend[2] + spend[3] + spend[4] + spend[5];

/**
 * A fork whose parent is gone, and a history that parted from its copy, repeat turns of another session. Of each
 * such spend the fullest counts, since a copy may end in the middle of one.
 */
function repeatedSpends(spending: readonly (readonly Spend[])[]): Set<Spend> {
  const fullest = new Map<string, Spend>();
  const repeated = new Set<Spend>();
  for (const spend of spending.flat()) {
    if (spend[0] === null) continue;
    const key = `${spend[0]} ${spend[1]}`;
    const other = fullest.get(key);
    const isFullest = !other || sizeOf(spend) > sizeOf(other);
    if (other) repeated.add(isFullest ? other : spend);
    if (isFullest) fullest.set(key, spend);
  }
  return repeated;
}

interface Usage {
  readonly row: SessionRow;
  readonly activity: readonly number[];
  readonly spending: readonly Spend[];
  readonly bytes: number;
}

/** Of every listed session, oldest first. */
function readUsage(history: History): Usage[] {
  const { index, library } = history.storage;
  return index.db.read(() => {
    const sizes = library.keptSizes();
    const bytes = new Map<number | null, number>();
    for (const [name, shown] of index.sources.owners())
      bytes.set(shown, (bytes.get(shown) ?? 0) + (sizes[name] ?? 0));
    const usage = new Map(index.sources.usage().map((entry) => [entry[0], entry]));
    return history.catalog.rows
      .toSorted((a, b) => a.createdAt - b.createdAt || a.updatedAt - b.updatedAt)
      .map((row) => {
        const [, activity = [], spending = []] = usage.get(row.source) ?? [];
        return { row, activity, spending, bytes: bytes.get(row.source) ?? 0 };
      });
  });
}

/** docs/stats.md says what counts where. */
export function statsOf(history: History, { after, within }: StatsScope = {}): Stats {
  const now = new Date();
  const from = after === undefined ? -Infinity : startOfDay('after', after, now);
  const isHere = within ? liesIn(within) : () => true;
  const all = readUsage(history);
  const repeated = repeatedSpends(all.map(({ spending }) => spending));
  const chosen = all.filter(({ row }) => row.updatedAt >= from && isHere(row.cwd));
  const projectOf = projectsOf(chosen.flatMap(({ row }) => row.cwd ?? []));

  const agents = new Map<string, Tally>();
  const projects = new Map<string | null, Tally & (Project | typeof NO_PROJECT)>();
  const days = new Map<string, Map<string, Tally>>();
  const dayNames = new Map<number, string>();
  for (const { row, activity, spending, bytes } of chosen) {
    const tallyAt = (time: number) => {
      const day = entryOf(dayNames, Math.floor(time / QUARTER_HOUR), () => localDay(time));
      const ofDay = entryOf(days, day, () => new Map<string, Tally>());
      return entryOf(ofDay, row.agent, noFigures);
    };
    const kind = row.relation === 'subagent' ? 'subagents' : 'sessions';
    const own = { ...noFigures(), [kind]: 1, bytes };
    tallyAt(row.updatedAt).bytes += bytes;
    for (const tally of new Set([...activity, row.updatedAt].filter((time) => time >= from).map(tallyAt)))
      tally[kind]++;
    for (const spend of spending) {
      const time = spend[0] ?? row.updatedAt;
      if (time < from || repeated.has(spend)) continue;
      addSpend(own.tokens, spend);
      addSpend(tallyAt(time).tokens, spend);
    }
    const project = projectOf.get(row.cwd ?? '') ?? NO_PROJECT;
    const ofProject = entryOf(projects, project.root, () => ({ ...project, ...noFigures() }));
    for (const tally of [ofProject, entryOf(agents, row.agent, noFigures)]) add(tally, own);
  }

  return {
    after: after === undefined ? null : localDay(from),
    today: localDay(now.getTime()),
    total: totalOf([...agents.values()]),
    agents: listAgents(agents),
    projects: [...projects.values()].sort(byUse),
    days: Array.from(days, ([day, tallies]) => ({
      day,
      ...totalOf([...tallies.values()]),
      agents: listAgents(tallies),
    })).sort((a, b) => (a.day < b.day ? -1 : 1)),
    indexBytes: history.storage.index.db.value<number>(SIZE) ?? 0,
  };
}
