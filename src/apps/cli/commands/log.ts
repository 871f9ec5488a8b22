import { RethreadError } from '../../../core/base/errors.ts';
import type { History } from '../../../core/history/history.ts';
import { type LogEntry, logOf, type WorkLog } from '../../../core/history/log/log.ts';
import {
  dayLabel,
  entryFacts,
  linesOfEntry,
  logMarkdown,
  nothingLogged,
  unreadableNote,
} from '../../../core/history/log/wording.ts';
import { displayTitle } from '../../../core/session/labels.ts';
import { localTime } from '../../terminal/message-lines.ts';
import { clip, plainLine } from '../../terminal/text.ts';
import { type FilterOptions, scopeOf } from '../filters.ts';
import { type ReadingOptions, withHistory } from '../open-history.ts';
import { printJson, style, tell, terminalWidth } from '../output.ts';
import { page, stream } from '../pager.ts';
import { shortRef } from '../session-table.ts';

const INDENT = ' '.repeat(11);
const LABEL_WIDTH = 8;

function entryLines(history: History, entry: LogEntry): string[] {
  const cut = (text: string, used: number) => clip(plainLine(text), Math.max(12, terminalWidth() - used));
  const paints = { asked: style.dim, edited: style.accent, commit: style.good, opened: style.good };
  const ref = process.stdout.isTTY ? shortRef(history, entry.ref) : entry.ref;
  return [
    `    ${style.dim(localTime(entry.time).slice(-5))}  ${style.bold(cut(displayTitle(entry), INDENT.length))}`,
    INDENT + style.dim(cut(entryFacts({ ...entry, agent: ref }), INDENT.length)),
    ...linesOfEntry(entry).map(
      ({ label, text }) =>
        INDENT + paints[label](label.padEnd(LABEL_WIDTH)) + cut(text, INDENT.length + LABEL_WIDTH),
    ),
  ];
}

function* asText(history: History, { days }: WorkLog): Iterable<string> {
  for (const [at, { day, projects }] of days.entries()) {
    yield `${at > 0 ? '\n' : ''}${style.bold(dayLabel(day))}\n`;
    for (const { name, sessions } of projects) {
      yield `\n  ${style.accent(plainLine(name))}\n`;
      for (const entry of sessions) yield `${entryLines(history, entry).join('\n')}\n`;
    }
  }
}

export function log(
  words: readonly string[],
  options: ReadingOptions & FilterOptions & { markdown?: boolean },
): Promise<void> {
  const [period, second] = words.filter((word) => !word.includes(':'));
  if (second) throw new RethreadError('usage', 'Give one period, or --after and --before.');
  const scope = scopeOf(
    words.filter((word) => word !== period),
    options,
  );
  return withHistory({ ...options, mayFallBehind: true }, async (history) => {
    const work = await logOf(history, { ...scope, period });
    const note = unreadableNote(work);
    if (note) tell(`rethread: ${note}`);
    if (options.json) return printJson(work);
    if (work.days.length === 0) return tell(nothingLogged(work));
    return options.markdown ? stream([`${logMarkdown(work)}\n`]) : page(asText(history, work));
  });
}
