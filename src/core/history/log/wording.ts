// How every app words the work log.
import { markdownText } from '../../base/plain-text.ts';
import { counted, displayTitle } from '../../session/labels.ts';
import { commitLabel, filesLabel, pathWithin } from '../../session/progress/turn-details.ts';
import type { LogEntry, WorkLog } from './log.ts';

export interface LogLine {
  readonly label: 'asked' | 'edited' | 'commit' | 'opened';
  readonly text: string;
  /** The message that it leads to. */
  readonly messageId?: string;
}

/** What an app offers to choose from. */
export const PERIODS = [
  { value: 'today', label: 'Today' },
  { value: 'yesterday', label: 'Yesterday' },
  { value: '6d', label: '7 days' },
  { value: '29d', label: '30 days' },
] as const;

const WEEKDAYS = ['Sunday', 'Monday', 'Tuesday', 'Wednesday', 'Thursday', 'Friday', 'Saturday'];

export const dayLabel = (day: string): string => `${WEEKDAYS[new Date(day).getUTCDay()]} ${day}`;

export const nothingLogged = ({ previousDay }: WorkLog): string =>
  `No work in this period.${previousDay ? ` The last before it was on ${previousDay}.` : ''}`;

export const unreadableNote = ({ unreadable }: WorkLog): string | undefined =>
  unreadable.length > 0
    ? `${counted(unreadable.length, 'session')} could not be read, such as ${unreadable[0]}.`
    : undefined;

/** The agent and the branch. */
export const entryFacts = ({ agent, branch }: LogEntry): string =>
  [agent, branch !== 'HEAD' && branch].filter(Boolean).join(' · ');

export function linesOfEntry(
  { prompts, files, commits, pullRequests, cwd }: LogEntry,
  namesEveryFile = false,
): LogLine[] {
  const edited = namesEveryFile
    ? files.map((file) => pathWithin(file, cwd)).join(', ')
    : filesLabel(files, cwd);
  return [
    ...prompts.map(({ text, messageId }): LogLine => ({ label: 'asked', text, messageId })),
    ...(files.length > 0 ? [{ label: 'edited', text: edited } as const] : []),
    ...commits.map((commit): LogLine => ({ label: 'commit', text: commitLabel(commit) })),
    ...pullRequests.map((url): LogLine => ({ label: 'opened', text: url })),
  ];
}

const MARKDOWN_LEADS = { asked: '', edited: 'Edited: ', commit: 'Commit: ', opened: 'Pull request: ' };

function entryMarkdown(entry: LogEntry): string {
  const item = ({ label, text }: LogLine) =>
    `  - ${MARKDOWN_LEADS[label]}${markdownText(text).replace(/^(\d*)([-+#.)])/, '$1\\$2')}`;
  const head = `- **${markdownText(displayTitle(entry)).trim()}** (${markdownText(entryFacts(entry))})`;
  return [head, ...linesOfEntry(entry, true).map(item)].join('\n');
}

export const logMarkdown = ({ days }: WorkLog): string =>
  days
    .flatMap(({ day, projects }) => [
      `## ${dayLabel(day)}`,
      ...projects.flatMap(({ name, sessions }) => [
        `### ${markdownText(name)}`,
        sessions.map(entryMarkdown).join('\n'),
      ]),
    ])
    .join('\n\n');
