// The work log: what was asked, edited and committed in a period, by day and project.
import { RethreadError } from '../../base/errors.ts';
import type { SessionRow } from '../../index/session-rows.ts';
import { localDay, periodNamed, startOfDay } from '../../search/query/dates.ts';
import { parseQuery } from '../../search/query/parse.ts';
import type { Session } from '../../session/model.ts';
import {
  type Place,
  type Turn,
  turnInSteps,
  type TurnRange,
  turnRanges,
} from '../../session/progress/outline.ts';
import { maskSession } from '../../session/secrets/mask.ts';
import type { History } from '../history.ts';
import type { Transcript } from '../transcript.ts';

export interface LogRequest {
  /** A day or a length of time. Without it and without a date among the filters, yesterday and today. */
  readonly period?: string;
  /** As in a search. */
  readonly filters?: string;
  /** What relative paths in the filters start from. */
  readonly cwd: string;
  readonly within?: string;
  readonly where?: (row: SessionRow) => boolean;
  /** Once it is aborted, the log has only what was read until then. */
  readonly signal?: Pick<AbortSignal, 'aborted'>;
}

/** One day of a session. The files and commits of its subagents count as its own. */
export interface LogEntry extends Session {
  /** Of its first message on that day. */
  readonly time: string;
  readonly prompts: (Place & { readonly time: string | null; readonly text: string })[];
  readonly files: string[];
  readonly commits: Pick<Turn['commits'][number], 'hash' | 'subject'>[];
  readonly pullRequests: string[];
}

export interface LogProject {
  readonly name: string;
  readonly sessions: LogEntry[];
}

export interface WorkLog {
  /** Oldest first, as is everything in them. */
  readonly days: readonly { readonly day: string; readonly projects: readonly LogProject[] }[];
  /** The last day before the period on which one of the chosen sessions ended. */
  readonly previousDay: string | null;
  /** The refs of sessions that could not be read. */
  readonly unreadable: readonly string[];
}

interface Period {
  readonly after: number;
  readonly before: number;
}

/** Consecutive messages of one day. */
interface Run {
  readonly day: string;
  readonly time: number;
  readonly range: TurnRange;
}

/** `seen` has the messages that are logged already, since a fork or a second copy repeats those of another session. */
function runsOf(
  { items }: Transcript,
  row: SessionRow,
  ownFrom: number,
  period: Period,
  seen: Set<string>,
): Run[] {
  const runs: { day: string; time: number; range: [number, number] }[] = [];
  let time = items.find((item) => item.time !== undefined)?.time ?? row.updatedAt;
  for (const [at, item] of items.entries()) {
    time = item.time ?? time;
    const isInherited = item.position >= 0 && item.position < ownFrom;
    if (time < period.after || time >= period.before || isInherited) continue;
    const key = `${item.key} ${time}`;
    if (seen.has(key)) continue;
    seen.add(key);
    const [day, last] = [localDay(time), runs.at(-1)];
    if (last?.day === day && last.range[1] === at) last.range[1]++;
    else runs.push({ day, time, range: [at, at + 1] });
  }
  return runs;
}

function addTurn(entry: LogEntry, turn: Turn, isSubagent: boolean): void {
  const { number, messageId, time, prompt: text, interjections } = turn;
  if (!isSubagent && text) entry.prompts.push({ number, messageId, time, text });
  if (!isSubagent) for (const one of interjections) entry.prompts.push({ ...one, time: null });
  for (const { path } of turn.files) if (!entry.files.includes(path)) entry.files.push(path);
  for (const { hash, subject } of turn.commits) entry.commits.push({ hash, subject });
  for (const { url } of turn.pullRequests) entry.pullRequests.push(url);
}

function grouped(
  history: History,
  entries: readonly (readonly [day: string, entry: LogEntry])[],
): WorkLog['days'] {
  const [survey, nameOf] = [history.projects.survey(), history.projectNamer()];
  const days = new Map<string, Map<string | undefined, LogProject>>();
  for (const [day, entry] of entries.toSorted((a, b) => Date.parse(a[1].time) - Date.parse(b[1].time))) {
    const project = survey.ofSession(entry);
    const projects = days.get(day) ?? new Map<string | undefined, LogProject>();
    const group = projects.get(project?.id) ?? {
      name: project ? nameOf(project.root) : '(no folder)',
      sessions: [],
    };
    days.set(day, projects.set(project?.id, group));
    group.sessions.push(entry);
  }
  return Array.from(days, ([day, projects]) => ({ day, projects: [...projects.values()] }));
}

function periodOf(named: string | undefined, { after, before }: Period, now: Date): Period {
  if (named === undefined)
    return {
      after: after === -Infinity && before === Infinity ? startOfDay('', 'yesterday', now) : after,
      before,
    };
  const period = periodNamed(named, now);
  return { after: Math.max(after, period.after), before: Math.min(before, period.before) };
}

/** Reads only the messages of the period, and lets other work run between turns. */
export async function logOf(history: History, request: LogRequest): Promise<WorkLog> {
  const now = new Date();
  const query = parseQuery(request.filters ?? '', now);
  const period = periodOf(request.period, query, now);
  const passes = history.filter({ ...query, after: -Infinity, before: Infinity }, request.cwd);
  const isHere = request.within ? history.projects.within(request.within) : () => true;
  const isChosen = (row: SessionRow) =>
    row.relation !== 'subagent' &&
    isHere(row.cwd) &&
    request.where?.(row) !== false &&
    passes?.(row) !== false;
  const mayBeActive = (row: SessionRow) => row.updatedAt >= period.after && row.createdAt < period.before;
  const { catalog } = history;
  const listed = new Set(catalog.rows);
  const entries = new Map<string, readonly [day: string, entry: LogEntry]>();
  const [seen, unreadable] = [new Set<string>(), [] as string[]];

  async function read(row: SessionRow, owner: SessionRow): Promise<void> {
    if (request.signal?.aborted) return;
    const { session, summary } = history.locate(row.ref);
    const transcript = history.transcript(row.ref);
    for (const { day, time, range } of runsOf(transcript, row, summary.ownFrom, period, seen))
      for (const turn of turnRanges(transcript, ...range)) {
        const key = `${day} ${owner.ref}`;
        const entry = entries.get(key)?.[1] ?? {
          ...maskSession(row === owner ? session : history.session(owner.ref)),
          time: new Date(time).toISOString(),
          prompts: [],
          files: [],
          commits: [],
          pullRequests: [],
        };
        entries.set(key, [day, entry]);
        addTurn(entry, await turnInSteps(transcript, turn), row !== owner);
        if (request.signal?.aborted) return;
      }
  }

  const owners = catalog.rows.filter((row) => mayBeActive(row) && isChosen(row));
  for (const owner of owners.sort((a, b) => a.createdAt - b.createdAt || a.updatedAt - b.updatedAt))
    for (const row of catalog.familyOf(owner).filter((one) => listed.has(one) && mayBeActive(one)))
      await read(row, owner).catch((error: unknown) => {
        if (!(error instanceof RethreadError) || history.isDamage(error)) throw error;
        unreadable.push(row.ref);
      });

  const previous = catalog.rows.find((row) => row.updatedAt < period.after && isChosen(row));
  return {
    days: grouped(history, [...entries.values()]),
    previousDay: previous ? localDay(previous.updatedAt) : null,
    unreadable,
  };
}
