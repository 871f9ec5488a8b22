import { currentFolder } from '../../../core/base/places.ts';
import {
  cellOf,
  COLUMNS,
  costCaveat,
  type Figures,
  MEASURES,
  type Stats,
} from '../../../core/history/stats/figures.ts';
import { statsOf } from '../../../core/history/stats/stats.ts';
import { worktreeOf } from '../../../core/project/worktree.ts';
import { counted, shortBytes } from '../../../core/session/labels.ts';
import { fit, plainLine, widthOf } from '../../terminal/text.ts';
import { type ReadingOptions, withHistory } from '../open-history.ts';
import { print, printJson, style, tell } from '../output.ts';

const SHOWN = { models: 10, projects: 10, days: 14, sessions: 5 };
const NAME_WIDTH = 26;
const CELL_WIDTH = 9;
const TITLE_WIDTH = 44;
const HEADINGS = {
  agent: 'Agent',
  model: 'Model',
  project: 'Project',
  day: 'Day',
  week: 'Week of',
  month: 'Month',
};

interface StatsOptions extends ReadingOptions {
  readonly after?: string;
  readonly before?: string;
  readonly here?: boolean;
  readonly by?: keyof typeof HEADINGS | 'session';
  readonly all?: boolean;
}

type Row = readonly [name: string, figures: Figures];

function tables(sections: Readonly<Record<string, readonly Row[]>>): string {
  const names = Object.values(sections).flatMap((rows) => rows.map(([name]) => widthOf(plainLine(name))));
  const widest = names.reduce((most, width) => Math.max(most, width), 0);
  const line = (name: string, cells: readonly string[]) =>
    fit(plainLine(name), Math.min(widest, NAME_WIDTH)) +
    cells.map((cell) => ` ${cell.padStart(CELL_WIDTH - 1)}`).join('');
  const labels = COLUMNS.map(({ label }) => label);
  const cellsOf = (figures: Figures) => COLUMNS.map((column) => cellOf(column, figures));
  return Object.entries(sections)
    .map(([heading, rows]) =>
      [style.bold(line(heading, labels)), ...rows.map(([name, row]) => line(name, cellsOf(row)))].join('\n'),
    )
    .join('\n\n');
}

/** Titles need the room that the other tables give to columns. */
function costliestSessions(sessions: Stats['sessions']): string {
  const line = (cost: string, tokens: string, rest: string) =>
    `${cost.padStart(CELL_WIDTH)}${tokens.padStart(CELL_WIDTH)}  ${rest}`;
  return [
    style.bold(line('Cost', 'Tokens', 'Costliest sessions, with their subagents')),
    ...sessions.map((row) =>
      line(
        cellOf(MEASURES.cost, row),
        cellOf(MEASURES.tokens, row),
        `${fit(plainLine(row.title), TITLE_WIDTH)}  ${style.dim(plainLine(row.ref))}`,
      ),
    ),
  ].join('\n');
}

function report(stats: Stats, { by, all }: StatsOptions): void {
  const { after, before, total, days, indexBytes } = stats;
  const rows = {
    agent: [...stats.agents.map((row): Row => [row.agent, row]), ['all', total] as const],
    model: stats.models.map((row): Row => [row.model, row]),
    project: stats.projects.map((row): Row => [row.name, row]),
    day: days.map((row): Row => [row.day, row]),
    week: stats.weeks.map((row): Row => [row.week, row]),
    month: stats.months.map((row): Row => [row.month, row]),
  };
  print(
    `${counted(total.sessions, 'session')} and ${counted(total.subagents, 'subagent')} since ${after ?? days[0]?.day}` +
      `${before ? ` and before ${before}` : ''}. The index takes ${shortBytes(indexBytes)}.\n`,
  );
  if (by === 'session') print(costliestSessions(stats.sessions));
  else if (by) print(tables({ [HEADINGS[by]]: rows[by] }));
  else {
    const shown = {
      Agent: rows.agent,
      Model: all ? rows.model : rows.model.slice(0, SHOWN.models),
      Project: all ? rows.project : rows.project.slice(0, SHOWN.projects),
      Day: all ? rows.day : rows.day.slice(-SHOWN.days),
    };
    print(`${tables(shown)}\n\n${costliestSessions(stats.sessions.slice(0, SHOWN.sessions))}`);
    if (
      !all &&
      (rows.model.length > SHOWN.models || rows.project.length > SHOWN.projects || days.length > SHOWN.days)
    )
      tell(
        `--all shows ${counted(rows.model.length, 'model')}, ${counted(rows.project.length, 'project')} and ${counted(days.length, 'day')}.`,
      );
  }
  print(`\n${style.dim(plainLine(costCaveat(stats)))}`);
}

export function stats(options: StatsOptions): Promise<void> {
  return withHistory({ ...options, mayFallBehind: true }, (history) => {
    const within = options.here ? worktreeOf(currentFolder()) : undefined;
    const found = statsOf(history, { after: options.after, before: options.before, within });
    const complete = history.refresher.isComplete;
    if (options.json) return printJson({ ...found, complete });
    if (found.agents.length === 0) return tell('No session to count.');
    report(found, options);
    if (!complete)
      tell('Originals are still being copied, so Disk will grow. "rethread refresh" waits for that.');
  });
}
