import type { SessionRow } from '../../index/session-rows.ts';
import { withDistinctNames } from '../../project/names.ts';
import { localDay, startOfDay } from '../../search/query/dates.ts';
import { allTokens } from '../../session/model.ts';
import { addSpend, type Spend } from '../../session/spending.ts';
import { type History, storageOf } from '../history.ts';
import type { Figures, Stats } from './figures.ts';

export interface StatsScope {
  /** A day, as `after:` takes it in a query. */
  readonly after?: string;
  /** Only sessions of this worktree or plain folder. */
  readonly within?: string;
}

/** Unlike the file's size, it takes in what is still in the log. */
const SIZE = 'SELECT page_count * page_size FROM pragma_page_count, pragma_page_size';
const NO_PROJECT = { id: null, root: null, roots: [], name: '(no folder)' };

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

const sizeOf = (spend: Spend) => spend[2] + spend[3] + spend[4] + spend[5];

/** The times that several spends have. Sorting numbers is far quicker than a map of every spend. */
function sharedTimes(spending: readonly (readonly Spend[])[]): Set<number | null> {
  const times = new Float64Array(spending.reduce((count, all) => count + all.length, 0));
  let at = 0;
  for (const all of spending) for (const spend of all) times[at++] = spend[0] ?? NaN;
  times.sort();
  const shared = new Set<number | null>();
  for (at = 1; at < times.length; at++) if (times[at] === times[at - 1]) shared.add(times[at] ?? NaN);
  return shared;
}

/**
 * A fork whose parent is gone, and a history that parted from its copy, repeat turns of another session. Of each
 * such spend the fullest counts, since a copy may end in the middle of one.
 */
function repeatedSpends(spending: readonly (readonly Spend[])[]): Set<Spend> {
  const shared = sharedTimes(spending);
  const fullest = new Map<string, Spend>();
  const repeated = new Set<Spend>();
  for (const spend of spending.flatMap((all) => all.filter((one) => shared.has(one[0])))) {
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
  const { index, library } = storageOf(history);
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
  const survey = history.projects.surveyAll(within ? [within] : []);
  const isHere = within ? history.projects.within(within) : () => true;
  const all = readUsage(history);
  const repeated = repeatedSpends(all.map(({ spending }) => spending));
  const chosen = all.filter(({ row }) => row.updatedAt >= from && isHere(row.cwd));

  const agents = new Map<string, Tally>();
  const projects = new Map<string | null, Tally & { root: string | null; name: string }>();
  const days = new Map<number, Map<string, Tally>>();
  for (const { row, activity, spending, bytes } of chosen) {
    // Most of a session's times fall on the day of the one before.
    let last = { start: 0, end: 0, tally: noFigures() };
    const tallyAt = (time: number) => {
      if (time < last.start || time >= last.end) {
        const date = new Date(time);
        const start = date.setHours(0, 0, 0, 0);
        const ofDay = entryOf(days, start, () => new Map<string, Tally>());
        last = { start, end: date.setHours(24, 0, 0, 0), tally: entryOf(ofDay, row.agent, noFigures) };
      }
      return last.tally;
    };
    const kind = row.relation === 'subagent' ? 'subagents' : 'sessions';
    const own = noFigures();
    own[kind] = 1;
    own.bytes = bytes;
    tallyAt(row.updatedAt).bytes += bytes;
    for (const tally of new Set([...activity, row.updatedAt].filter((time) => time >= from).map(tallyAt)))
      tally[kind]++;
    for (const spend of spending) {
      const time = spend[0] ?? row.updatedAt;
      if (time < from || repeated.has(spend)) continue;
      addSpend(own.tokens, spend);
      addSpend(tallyAt(time).tokens, spend);
    }
    const { id, name, root, roots } = survey.ofSession(row) ?? NO_PROJECT;
    const ofProject = entryOf(projects, id, () => ({ root: roots[0] ?? root, name, ...noFigures() }));
    for (const tally of [ofProject, entryOf(agents, row.agent, noFigures)]) add(tally, own);
  }

  return {
    after: after === undefined ? null : localDay(from),
    today: localDay(now.getTime()),
    total: totalOf([...agents.values()]),
    agents: listAgents(agents),
    projects: withDistinctNames([...projects.values()]).sort(byUse),
    days: Array.from(days, ([start, tallies]) => ({
      day: localDay(start),
      ...totalOf([...tallies.values()]),
      agents: listAgents(tallies),
    })).sort((a, b) => (a.day < b.day ? -1 : 1)),
    indexBytes: storageOf(history).index.db.value<number>(SIZE) ?? 0,
  };
}
