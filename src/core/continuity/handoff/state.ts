// Words where the work stands, for the agent that takes over and for the plan's preview.
import type { GitState } from '../../project/git-state.ts';
import { counted, shortPath } from '../../session/labels.ts';
import { type Message, type PlanStep, textOf } from '../../session/model.ts';
import { type Failure, failuresIn, reportIn } from '../../session/progress/failures.ts';
import { commitsIn, filesEditedIn, pullRequestsIn, taskListIn } from '../../session/progress/results.ts';
import { type Stop, stopOf } from '../../session/progress/stop.ts';
import { maskSecrets } from '../../session/secrets/mask.ts';
import type { StateItem } from '../plan.ts';
import { maskedLine } from '../turns.ts';
import { cleanOutput, clip } from './clip.ts';
import type { Material } from './material.ts';

const LISTED = 25;
/** In tokens. */
const ROOM = { request: 200, tasks: 1000, failure: 900, oldFailure: 250 };
const BRIEF_PROMPT = 6;
const MARKS: Record<PlanStep['status'], string> = {
  completed: 'done',
  in_progress: 'in progress',
  pending: 'to do',
};
const SINCE: Record<Failure['since'], string> = {
  passed: 'it has passed since',
  edited: 'files were edited after it, and it was not run again',
  nothing: 'nothing was edited after it',
};

/** What is known of a session beyond its messages. */
export interface Surroundings {
  /** The folder that the session recorded, and the one that the next agent works in. */
  readonly recordedFolder?: string;
  readonly folder?: string;
  readonly recordedBranch?: string;
  /** Of the folder as it is now. */
  readonly git?: GitState;
  /** Files that the session changed, besides those that its last messages name. */
  readonly otherFiles?: readonly string[];
  /** Set if later messages are left behind: the files that those edited. */
  readonly editedLater?: readonly string[];
  /** Set if those also changed a task list that is recorded only in its last state. */
  readonly isTaskListAhead?: boolean;
}

export function stopSentence({ kind, detail }: Stop): string {
  const reported = detail ? `: "${maskedLine(detail)}"` : '.';
  return {
    finished: 'The agent had finished its reply.',
    limit: `The work was cut off by a usage limit${reported}`,
    error: `The work was cut off by an error${reported}`,
    interrupted: 'The user interrupted the agent.',
    unanswered: 'The work was cut off before the last request was answered. No cause is recorded.',
    'cut-off': 'The work was cut off in the middle of a turn. No cause is recorded.',
  }[kind];
}

const listed = (names: readonly string[], separator = ', ') =>
  [...names.slice(0, LISTED), ...(names.length > LISTED ? [`and ${names.length - LISTED} more`] : [])].join(
    separator,
  );

/** A word such as "yes" or "continue" means nothing alone, so it comes with the request before it and the reply that it answers. */
function requestItem({ prompts: all, lastTurnAt, recent, recentFrom }: Material): StateItem | undefined {
  const prompts = all.filter(({ at }) => at <= lastTurnAt);
  const last = prompts.at(-1);
  if (!last?.text) return undefined;
  const request = clip(last.text, ROOM.request);
  const [label, text] = ['Last request', maskedLine(request)];
  const fuller = prompts.findLast(({ tokens }) => tokens > BRIEF_PROMPT);
  if (!fuller || fuller === last) return { label, text, detail: text === request ? undefined : request };
  const asked = recent
    .slice(0, Math.max(0, last.at - recentFrom))
    .findLast(({ role, parts }) => role !== 'system' && textOf(parts) !== '');
  const lines = [
    `The last fuller request: ${clip(fuller.text, ROOM.request)}`,
    ...(asked?.role === 'assistant'
      ? [`The agent had just said: ${clip(textOf(asked.parts), ROOM.request)}`]
      : []),
  ];
  return { label, text: `"${text}", after "${maskedLine(fuller.text)}"`, detail: lines.join('\n') };
}

/** A queued message, a refusal or an answer adds to the last request, and does not replace it. */
function interjectionsItem({ prompts, lastTurnAt }: Material): StateItem | undefined {
  const texts = prompts.flatMap(({ at, text }) => (at > lastTurnAt && text) || []);
  const latest = texts.at(-1);
  if (!latest) return undefined;
  const detail = clip(texts.join('\n'), ROOM.request);
  const text = maskedLine(latest);
  return { label: 'Added while the agent worked', text, detail: detail === text ? undefined : detail };
}

function taskItem(tasks: readonly PlanStep[], isAhead = false): StateItem | undefined {
  if (tasks.length === 0) return undefined;
  const done = tasks.filter(({ status }) => status === 'completed').length;
  const next =
    tasks.find(({ status }) => status === 'in_progress') ?? tasks.find(({ status }) => status === 'pending');
  return {
    label: isAhead ? 'Task list, as later messages left it' : 'Task list',
    text: `${done} of ${tasks.length} done${next ? `; next: ${maskedLine(next.text)}` : ''}`,
    detail: clip(tasks.map(({ status, text }) => `- [${MARKS[status]}] ${text}`).join('\n'), ROOM.tasks),
  };
}

/** One of the last request that still stands comes before a later one that has passed since. */
function failureItem({ recent, recentFrom, lastTurnAt }: Material): StateItem | undefined {
  const placeOf = ({ messageId }: Failure) => recentFrom + recent.findLastIndex(({ id }) => id === messageId);
  const isOfLastRequest = (one: Failure) => placeOf(one) > lastTurnAt;
  const failures = failuresIn(recent);
  const standing = failures.findLast(({ since }) => since !== 'passed');
  const failure = standing && isOfLastRequest(standing) ? standing : failures.at(-1);
  if (!failure) return undefined;
  const { command, output, since } = failure;
  const isCurrent = isOfLastRequest(failure);
  const place = `message ${placeOf(failure) + 1}${isCurrent ? '' : ', before the last request'}`;
  const report = () =>
    clip(reportIn(maskSecrets(cleanOutput(output))).trim(), isCurrent ? ROOM.failure : ROOM.oldFailure);
  return {
    label: 'Last failure',
    text: `${maskedLine(command)} (${place}; ${SINCE[since]})`,
    detail: since === 'passed' ? undefined : report(),
  };
}

function branchText({ git, recordedBranch }: Surroundings): string | undefined {
  const was = recordedBranch === 'HEAD' ? undefined : recordedBranch;
  if (!git?.branch) return was;
  return was && was !== git.branch ? `${git.branch} (the session was on ${was})` : git.branch;
}

function uncommittedItem(git: GitState | undefined): StateItem | undefined {
  if (!git) return undefined;
  const { changes, totals } = git;
  const lines = changes.map(({ status, path }) => `${status} ${path}`);
  return {
    label: 'Uncommitted now',
    text: changes.length === 0 ? 'nothing' : `${counted(changes.length, 'file')}${totals && ` (${totals})`}`,
    detail: maskSecrets(listed(lines, '\n')) || undefined,
  };
}

function commitsItem(messages: readonly Message[]): StateItem | undefined {
  const lines = commitsIn(messages)
    .map(({ hash, subject }) => maskedLine(`${hash ?? ''} ${subject}`))
    .reverse();
  if (lines.length < 2) return lines[0] ? { label: 'Commits made', text: lines[0] } : undefined;
  return { label: 'Commits made', text: `${lines.length}, latest first`, detail: listed(lines, '\n') };
}

/** Masked, most important first. */
export function stateOf(material: Material, surroundings: Surroundings): StateItem[] {
  const { recent } = material;
  const { recordedFolder, folder, otherFiles = [], editedLater } = surroundings;
  const files = (paths: readonly string[]) =>
    listed([...new Set(paths.map((file) => shortPath(file, recordedFolder)))]);
  const item = (label: string, text: string | false | undefined) =>
    text ? { label, text: maskSecrets(text) } : undefined;
  const stop = stopOf(recent);
  const items = [
    item(
      'Stopped',
      editedLater
        ? 'The user chose to go on from here. Later messages are left behind.'
        : stop && stopSentence(stop),
    ),
    requestItem(material),
    interjectionsItem(material),
    item(
      'Moved to',
      recordedFolder &&
        folder &&
        folder !== recordedFolder &&
        `${folder}. The session ran in ${recordedFolder}: take its paths as paths in the new folder.`,
    ),
    taskItem(taskListIn(recent), surroundings.isTaskListAhead),
    failureItem(material),
    item('Files changed', files([...filesEditedIn(recent), ...otherFiles])),
    item('Already edited by later messages', files(editedLater ?? [])),
    item('Branch', branchText(surroundings)),
    uncommittedItem(surroundings.git),
    commitsItem(recent),
    item('Pull requests opened', listed(pullRequestsIn(recent).map(({ url }) => url))),
  ];
  return items.filter((one) => typeof one === 'object');
}

export const stateText = (items: readonly StateItem[]): string =>
  items
    .map(({ label, text, detail }) => {
      if (detail === undefined) return `${label}: ${text}`;
      // A request's line is only the start of its detail.
      const heading = maskedLine(detail) === text ? `${label}:` : `${label}: ${text}`;
      return `${heading}\n${detail.replace(/^/gm, '    ')}`;
    })
    .join('\n');
