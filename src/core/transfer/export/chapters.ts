// What the Markdown and the HTML export are made from.
import { isObject } from '../../base/json.ts';
import type { History } from '../../history/history.ts';
import { counted, joinedWithAnd } from '../../session/labels.ts';
import type { Message, Session } from '../../session/model.ts';
import { maskSession } from '../../session/secrets/mask.ts';
import { rangeOf } from '../../session/selection.ts';
import type { ExportReport } from './report.ts';
import { type ExportScope, messagesIn, subagentsIn, withoutRange } from './scope.ts';
import { type Chapter, type Fact, sessionFacts } from './wording.ts';

/** A session from another machine has the home folder of that one. */
const HOME_OF_FOLDER = /^(?:\/(?:Users|home)\/(?!Shared\b)[^/]+|[A-Za-z]:\\Users\\[^\\]+)/;

/** Gives a copy of any data with `~` for the home folder in all its texts. */
function homeShortener(home: string, { cwd }: Session): <T>(value: T) => T {
  const homes = [home.replace(/[\\/]+$/, ''), HOME_OF_FOLDER.exec(cwd ?? '')?.[0] ?? ''].filter(
    (one) => one.length > 1,
  );
  const spellings = homes.flatMap((one) => [one, one.replaceAll('\\', '/'), one.replaceAll('\\', '\\\\')]);
  const any = spellings.map((one) => one.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')).join('|');
  // Neither the end of a longer path, but for a diff's `a/`, nor the start of a longer name.
  const pattern = new RegExp(
    String.raw`(?:(?<=^(?:---|\+\+\+) )[ab]/?|(?<![\w.~-]))(?:${any})(?![\w-]|\.\w)`,
    'gm',
  );
  const shorten = (value: unknown): unknown => {
    if (typeof value === 'string') return value.replace(pattern, '~');
    if (Array.isArray(value)) return value.map(shorten);
    if (!isObject(value) || (value.type === 'image' && value.data)) return value;
    return Object.fromEntries(Object.entries(value).map(([name, item]) => [name, shorten(item)]));
  };
  return <T>(value: T) => (any ? (shorten(value) as T) : value);
}

function scopeFacts(history: History, ref: string, scope: ExportScope, subagents: number): Fact[] {
  const facts: Fact[] = [];
  if (scope.from ?? scope.to) {
    const transcript = history.transcript(ref);
    const [start, end] = rangeOf(transcript, scope.from, scope.to);
    facts.push(['Messages', `${start + 1} to ${end} of ${transcript.length}`]);
  }
  const omitted = [
    scope.tools === false && 'tool calls',
    scope.reasoning === false && 'reasoning',
    !scope.subagents && subagents > 0 && `the messages of ${counted(subagents, 'subagent')}`,
  ].filter((what) => what !== false);
  if (omitted.length > 0) facts.push(['Left out', joinedWithAnd(omitted)]);
  return facts;
}

/** The session, then its subagents if they are wanted. Messages are read and masked as they are taken. */
export function chaptersOf(
  history: History,
  ref: string,
  scope: ExportScope,
  report: ExportReport,
): Chapter[] {
  const row = history.catalog.resolve(ref);
  const subagents = subagentsIn(history, row, scope);
  const shorten = homeShortener(history.places.home, history.session(row.ref));
  function* messagesOf(own: string, ownScope: ExportScope): Iterable<Message> {
    for (const message of report.mask(messagesIn(history.transcript(own), ownScope))) yield shorten(message);
  }
  const chapter = (own: string, ownScope: ExportScope, more: readonly Fact[]): Chapter => {
    const session = shorten(maskSession(history.session(own)));
    return { session, facts: [...sessionFacts(session), ...more], messages: messagesOf(own, ownScope) };
  };
  if (!scope.subagents) report.omittedSubagents = subagents.length;
  return [
    chapter(row.ref, scope, scopeFacts(history, row.ref, scope, subagents.length)),
    ...(scope.subagents ? subagents : []).map((one) => chapter(one.ref, withoutRange(scope), [])),
  ];
}
