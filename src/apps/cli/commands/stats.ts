import { currentFolder } from '../../../core/base/places.ts';
import { cellOf, COLUMNS, type Figures, type Stats } from '../../../core/history/stats/figures.ts';
import { statsOf } from '../../../core/history/stats/stats.ts';
import { worktreeOf } from '../../../core/project/worktree.ts';
import { counted, shortBytes } from '../../../core/session/labels.ts';
import { fit, plainLine, widthOf } from '../../terminal/text.ts';
import { type ReadingOptions, withHistory } from '../open-history.ts';
import { print, printJson, style, tell } from '../output.ts';

const SHOWN_PROJECTS = 10;
const SHOWN_DAYS = 14;
const NAME_WIDTH = 24;
const CELL_WIDTH = 9;

type Row = readonly [name: string, figures: Figures];

function tables(sections: Readonly<Record<string, readonly Row[]>>): string {
  const names = Object.values(sections).flatMap((rows) => rows.map(([name]) => widthOf(plainLine(name))));
  const widest = names.reduce((most, width) => Math.max(most, width), 0);
  const line = (name: string, cells: readonly string[]) =>
    fit(plainLine(name), Math.min(widest, NAME_WIDTH)) +
    cells.map((cell) => cell.padStart(CELL_WIDTH)).join('');
  const labels = COLUMNS.map(({ label }) => label);
  const cellsOf = (figures: Figures) => COLUMNS.map((column) => cellOf(column, figures));
  return Object.entries(sections)
    .map(([heading, rows]) =>
      [style.bold(line(heading, labels)), ...rows.map(([name, row]) => line(name, cellsOf(row)))].join('\n'),
    )
    .join('\n\n');
}

function report({ after, total, agents, projects, days, indexBytes }: Stats, isWhole = false): void {
  const shownProjects = isWhole ? projects : projects.slice(0, SHOWN_PROJECTS);
  const shownDays = isWhole ? days : days.slice(-SHOWN_DAYS);
  print(
    `${counted(total.sessions, 'session')} and ${counted(total.subagents, 'subagent')} since ${after ?? days[0]?.day}. ` +
      `The index takes ${shortBytes(indexBytes)}.\n`,
  );
  print(
    tables({
      Agent: [...agents.map((row): Row => [row.agent, row]), ['all', total]],
      Project: shownProjects.map((row) => [row.name, row]),
      Day: shownDays.map((row) => [row.day, row]),
    }),
  );
  if (shownProjects.length < projects.length || shownDays.length < days.length)
    tell(`--all shows ${counted(projects.length, 'project')} and ${counted(days.length, 'day')}.`);
}

export function stats(
  options: ReadingOptions & { after?: string; here?: boolean; all?: boolean },
): Promise<void> {
  return withHistory(options, (history) => {
    const within = options.here ? worktreeOf(currentFolder()) : undefined;
    const found = statsOf(history, { after: options.after, within });
    const complete = history.refresher.isComplete;
    if (options.json) return printJson({ ...found, complete });
    if (found.agents.length === 0) return tell('No session to count.');
    report(found, options.all);
    if (!complete)
      tell('Originals are still being copied, so Disk will grow. "rethread refresh" waits for that.');
  });
}
