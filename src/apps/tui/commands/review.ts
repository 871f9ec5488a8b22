// The work log, the scan for secrets and the costliest sessions, as menus that lead into sessions.
import { findLeaks } from '../../../core/history/leaks/scan.ts';
import { leakSummary, ONLY_KEPT, scanProgress } from '../../../core/history/leaks/wording.ts';
import { logOf } from '../../../core/history/log/log.ts';
import {
  dayLabel,
  linesOfEntry,
  nothingLogged,
  PERIODS,
  unreadableNote,
} from '../../../core/history/log/wording.ts';
import { cellOf, costCaveat, MEASURES } from '../../../core/history/stats/figures.ts';
import { statsOf } from '../../../core/history/stats/stats.ts';
import { displayTitle } from '../../../core/session/labels.ts';
import { pathLine } from '../../terminal/text.ts';
import { choose, type Handler } from './context.ts';

export const showLog: Handler = async (_, context) => {
  const { history, cwd, within, signal } = context;
  const period = await choose(context, 'Work log', PERIODS);
  if (!period) return undefined;
  context.showStatus('Reading… Esc gives up.');
  const read = (named: string) => logOf(history, { period: named, cwd, within, signal });
  const asked = await read(period.value);
  const instead = asked.days.length === 0 && asked.previousDay;
  const work = instead ? await read(instead) : asked;
  if (signal.aborted) return undefined;
  if (work.days.length === 0) return nothingLogged(asked);
  const options = work.days.flatMap(({ day, projects }) =>
    projects.flatMap(({ name, sessions }) =>
      sessions.flatMap((entry) => [
        {
          label: `${dayLabel(day)} · ${name} · ${displayTitle(entry)}`,
          visit: entry.ref,
          messageId: entry.prompts[0]?.messageId,
        },
        ...linesOfEntry(entry).map(({ label, text, messageId }) => ({
          label: `  ${label.padEnd(7)}`,
          detail: text,
          visit: entry.ref,
          messageId,
        })),
      ]),
    ),
  );
  const notes = [instead && nothingLogged(asked), unreadableNote(work)].flatMap((note) => note || []);
  return choose(context, `Work log: ${instead || period.label}`, options, notes);
};

export const showSecrets: Handler = async (_, context) => {
  const { history, cwd, within, signal } = context;
  const onProgress = (done: number, total: number) =>
    context.showStatus(`${scanProgress(done, total)}. Esc gives up.`);
  const report = await findLeaks(history, { cwd, within, signal, onProgress });
  if (signal.aborted) return undefined;
  if (report.secrets.length === 0) return leakSummary(report);
  const options = report.secrets.flatMap(({ kind, masked, sessions }) =>
    sessions.map((holder) => ({
      label: `${kind}: ${masked}`,
      detail: `${displayTitle(holder)} · ${holder.files.map((file) => pathLine(file, history.places.home)).join(', ') || ONLY_KEPT}`,
      visit: holder.ref,
      messageId: holder.messageId ?? undefined,
    })),
  );
  return choose(context, leakSummary(report), options);
};

const COST_PERIODS = [
  { label: 'The last 7 days', after: '6d' },
  { label: 'The last 30 days', after: '29d' },
  { label: 'All time', after: undefined },
];

export const showCost: Handler = async (_, context) => {
  const period = await choose(context, 'Cost', COST_PERIODS);
  if (!period) return undefined;
  const stats = statsOf(context.history, { after: period.after, within: context.within, sessionLimit: 100 });
  if (stats.sessions.length === 0) return 'No session to count.';
  const options = stats.sessions.map((session) => ({
    label: cellOf(MEASURES.cost, session).padStart(9),
    detail: session.title,
    visit: session.ref,
  }));
  return choose(context, `${period.label}: ${cellOf(MEASURES.cost, stats.total)}`, options, [
    costCaveat(stats),
  ]);
};
