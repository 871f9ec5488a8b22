import { type Request, requestsOf } from '../../index/projections/usage.ts';
import type { SessionRow } from '../../index/session-rows.ts';
import { withDistinctNames } from '../../project/names.ts';
import { localDay, startOfDay } from '../../search/query/dates.ts';
import { allTokens } from '../../session/model.ts';
import { type History, storageOf } from '../history.ts';
import type { Figures, Stats } from './figures.ts';
import { PriceList } from './prices.ts';
import { Repeats } from './repeats.ts';
import { Calendar, NO_TOKENS, Tallies, Tally } from './tallies.ts';

export interface StatsScope {
  /** The first day that counts, as `after:` takes it in a query. */
  readonly after?: string;
  /** The first day that does not. */
  readonly before?: string;
  /** Only sessions of this worktree or plain folder. */
  readonly within?: string;
  /** How many of the costliest sessions to give. */
  readonly sessionLimit?: number;
}

/** Unlike the file's size, it takes in what is still in the log. */
const SIZE = 'SELECT page_count * page_size FROM pragma_page_count, pragma_page_size';
const NO_PROJECT = { id: null, root: null, roots: [], name: '(no folder)' };
const NO_MODEL = '(no model)';

const byUse = (a: Figures, b: Figures) => allTokens(b) - allTokens(a) || b.sessions - a.sessions;
const byCost = (a: Figures, b: Figures) => b.cost - a.cost || byUse(a, b);
const byName =
  <Key extends string>(key: Key) =>
  (a: Record<Key, string>, b: Record<Key, string>) =>
    a[key] < b[key] ? -1 : 1;

/** The size of each shown source's originals, with those of its copies. */
function bytesBySource(history: History): Map<number | null, number> {
  const { index, library } = storageOf(history);
  const sizes = library.keptSizes();
  const bytes = new Map<number | null, number>();
  for (const [name, shown] of index.sources.owners())
    bytes.set(shown, (bytes.get(shown) ?? 0) + (sizes[name] ?? 0));
  return bytes;
}

/** For each session, the one that it works for: itself, unless it is a subagent. */
function ownersAmong(rows: readonly SessionRow[]): (row: SessionRow) => SessionRow {
  const byRef = new Map(rows.map((row) => [row.ref, row]));
  return (row) => {
    const passed = new Set<SessionRow>();
    for (
      let parent;
      row.relation === 'subagent' && (parent = byRef.get(row.parent ?? '')) && !passed.has(parent);
    )
      passed.add((row = parent));
    return row;
  };
}

/** What a request adds to those before it, or undefined if it only repeats one. */
function addedBy(request: Request, time: number, repeats: Repeats, prices: PriceList) {
  const { tokens } = request;
  const earlier = repeats.earlierOutput(request);
  if (earlier === undefined) return { tokens, cost: prices.costOf(request, time) };
  if (earlier >= tokens.output) return undefined;
  const cost = prices.costOf(request, time);
  const counted = prices.costOf({ ...request, tokens: { ...tokens, output: earlier } }, time) ?? 0;
  return { tokens: { ...NO_TOKENS, output: tokens.output - earlier }, cost: cost && cost - counted };
}

/** docs/stats.md says what counts where. */
export function statsOf(history: History, { after, before, within, sessionLimit }: StatsScope = {}): Stats {
  const { index } = storageOf(history);
  const now = new Date();
  const from = after === undefined ? -Infinity : startOfDay('after', after, now);
  const until = before === undefined ? Infinity : startOfDay('before', before, now);
  const isInPeriod = (time: number) => time >= from && time < until;
  const survey = history.projects.surveyAll(within ? [within] : []);
  const isHere = within ? history.projects.within(within) : () => true;
  const [prices, repeats, calendar, total] = [
    new PriceList(history.settings.prices),
    new Repeats(),
    new Calendar(),
    new Tally(),
  ];
  const [agents, models] = [new Tallies<string>(), new Tallies<string>()];
  const [projects, sessions] = [new Tallies<string | null>(), new Tallies<SessionRow>()];
  const projectLabels = new Map<string | null, { root: string | null; name: string }>();

  /** Those that all of a session's figures go to. */
  function talliesOf(row: SessionRow, owner: SessionRow): Tally[] {
    const { id, name, root, roots } = survey.ofSession(row) ?? NO_PROJECT;
    projectLabels.set(id, { root: roots[0] ?? root, name });
    return [total, agents.of(row.agent), projects.of(id), sessions.of(owner)];
  }

  index.db.read(() => {
    const { rows } = history.catalog;
    const [bytes, ownerOf, parts] = [bytesBySource(history), ownersAmong(rows), index.sources.ownParts()];
    // Oldest first, so that a repeated request counts for the session that made it.
    const candidates = rows
      .filter((row) => row.updatedAt >= from)
      .sort((a, b) => a.createdAt - b.createdAt || a.updatedAt - b.updatedAt);
    for (const row of candidates) {
      const { activity = [], ownFrom = 0, model } = parts.get(row.source) ?? {};
      const isCounted = isHere(row.cwd);
      let own: Tally[] | undefined;
      const talliesAt = (time: number) => [
        ...(own ??= talliesOf(row, ownerOf(row))),
        ...calendar.at(time, row.agent),
      ];
      for (const request of requestsOf(index.db, row.source, ownFrom, model)) {
        const time = request.time ?? row.updatedAt;
        const added = isInPeriod(time) && addedBy(request, time, repeats, prices);
        if (!added || !isCounted || (allTokens(added) === 0 && !added.cost)) continue;
        for (const tally of [...talliesAt(time), models.of(request.model ?? NO_MODEL)]) {
          tally.count(row);
          tally.spend(added.tokens, added.cost);
        }
      }
      if (!isCounted) continue;
      for (const time of [...activity, row.updatedAt].filter(isInPeriod))
        for (const tally of talliesAt(time)) tally.count(row);
      if (isInPeriod(row.updatedAt))
        for (const tally of talliesAt(row.updatedAt)) tally.bytes += bytes.get(row.source) ?? 0;
    }
  });

  const agentRows = (tallies: Tallies<string>) => tallies.rows((agent) => ({ agent })).sort(byUse);
  return {
    after: after === undefined ? null : localDay(from),
    before: before === undefined ? null : localDay(until),
    today: localDay(now.getTime()),
    total: total.figures,
    agents: agentRows(agents),
    models: models.rows((model) => ({ model })).sort(byCost),
    projects: withDistinctNames(projects.rows((id) => projectLabels.get(id)!)).sort(byUse),
    sessions: sessions
      .rows(({ ref, agent, title }) => ({ ref, agent, title }))
      .sort(byCost)
      .slice(0, sessionLimit),
    days: calendar.days
      .rows((day) => ({ day, agents: agentRows(calendar.agentsByDay.get(day)!) }))
      .sort(byName('day')),
    weeks: calendar.weeks.rows((week) => ({ week })).sort(byName('week')),
    months: calendar.months.rows((month) => ({ month })).sort(byName('month')),
    indexBytes: index.db.value<number>(SIZE) ?? 0,
  };
}
