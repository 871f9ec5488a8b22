import { logOf, type LogEntry } from '../../history/log/log.ts';
import { dayLabel, linesOfEntry, nothingLogged } from '../../history/log/wording.ts';
import { counted } from '../../session/labels.ts';
import { maskSecrets } from '../../session/secrets/mask.ts';
import { estimateTokens } from '../../session/tokens.ts';
import { takeTokens } from '../quoting.ts';
import { READ_TOKENS } from './read.ts';
import { quoted, type Scope, visibleIn } from './scope.ts';

const LINE_TOKENS = 40;
const LISTED_PROMPTS = 6;

function entryText(entry: LogEntry, project: string): string {
  const { prompts } = entry;
  const more =
    prompts.length > LISTED_PROMPTS ? ` (first ${LISTED_PROMPTS} of ${prompts.length} prompts)` : '';
  const lines = linesOfEntry({ ...entry, prompts: prompts.slice(0, LISTED_PROMPTS) }).map(
    ({ label, text }) => `  ${label}: ${takeTokens(maskSecrets(text), LINE_TOKENS)}`,
  );
  return [maskSecrets(`${entry.title} · ${entry.ref} · ${project}${more}`), ...lines].join('\n');
}

/** The work log of a period. If it is too long, its latest sessions. */
export async function listWork(scope: Scope, { period }: { readonly period?: string }): Promise<string> {
  const work = await logOf(scope.history, {
    period: period || undefined,
    cwd: scope.folder,
    where: visibleIn(scope),
  });
  const entries = work.days.flatMap(({ day, projects }) =>
    projects.flatMap(({ name, sessions }) => sessions.map((entry) => ({ day, name, entry }))),
  );
  if (entries.length === 0) return nothingLogged(work);
  const shown: string[] = [];
  let left = READ_TOKENS.usual;
  for (const { day, name, entry } of entries.sort(
    (a, b) => Date.parse(b.entry.time) - Date.parse(a.entry.time),
  )) {
    const text = `${dayLabel(day)}: ${entryText(entry, name)}`;
    if (shown.length > 0 && estimateTokens(text) > left) break;
    shown.unshift(takeTokens(text, left));
    left -= estimateTokens(text);
  }
  const earlier = entries.length - shown.length;
  return [
    quoted(shown.join('\n\n')),
    ...(earlier > 0 ? [`${counted(earlier, 'earlier item')} did not fit. Ask for one day at a time.`] : []),
    'For more on a session, call read_thread with its ref.',
  ].join('\n');
}
