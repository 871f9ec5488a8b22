import { agoOf, counted } from '../session/labels.ts';
import type { Warning } from './plan.ts';
import { type Route, sendsText } from './routes.ts';
import type { Situation } from './situation.ts';

const NAMED_FILES = 5;

const warning = (kind: Warning['kind'], text: string | false | undefined): Warning[] =>
  text ? [{ kind, text }] : [];

function memoryWarnings({ memory, offers, target, session }: Situation, route: Route): Warning[] {
  if (sendsText(route))
    return [
      ...warning('left-out', offers.digest?.leftOut),
      ...warning('left-out', offers.digest?.notCarried),
      ...warning('memory', session.promptsOnly && 'Only the prompts of this session are left.'),
    ];
  const { compacted, cutOff } = memory;
  return [
    ...warning(
      'memory',
      cutOff > 0 &&
        `The session's record is broken: ${target.label} will not remember the first ${counted(cutOff, 'message')}.`,
    ),
    ...warning(
      'memory',
      compacted > cutOff &&
        `The session was compacted: ${target.label} will remember a summary in place of up to ${counted(compacted, 'earlier message')}.`,
    ),
  ];
}

function namedFiles(names: readonly string[]): string {
  const more = names.length > NAMED_FILES ? `, and ${names.length - NAMED_FILES} more` : '';
  return names.slice(0, NAMED_FILES).join(', ') + more;
}

function staleWarnings({ changedFiles, editedLater = [], session, folder }: Situation): Warning[] {
  const changed = changedFiles
    .filter(({ path }) => !editedLater.includes(path))
    .map(({ path, isGone }) => (isGone ? `${path} (gone)` : path));
  const isOtherBranch =
    session.branch && session.branch !== 'HEAD' && folder.branch && session.branch !== folder.branch;
  return [
    ...warning(
      'edited-later',
      editedLater.length > 0 &&
        `A fork does not undo edits. The files already have those made after that message: ${namedFiles(editedLater)}.`,
    ),
    ...warning('stale-files', changed.length > 0 && `Changed since the session: ${namedFiles(changed)}.`),
    ...warning(
      'branch',
      !!isOtherBranch && `It was on branch ${session.branch}; the folder is now on ${folder.branch}.`,
    ),
  ];
}

function machineWarnings({ machine = {}, session }: Situation): Warning[] {
  const { runningOn, lacksBranch, commits, commit = '' } = machine;
  const tip = `${session.machine} had ${session.branch} at commit ${commit.slice(0, 7)}`;
  return [
    runningOn &&
      `It was still running on ${runningOn.machine} when that last synced, ${agoOf(runningOn.asOf)}. If both go on, there will be two sessions.`,
    lacksBranch && `Its branch, ${session.branch}, is missing here.`,
    commits === 'missing' && `Commits are missing here: ${tip}. Push it there and fetch it here.`,
    commits === 'not-on-branch' && `The branch here lacks commits: ${tip}. Pull them in.`,
  ].flatMap((text) => warning('machine', text));
}

function toolWarnings({ losesReadOnly, target }: Situation): Warning[] {
  const consequence =
    losesReadOnly === 'no-chat'
      ? `${target.label} cannot be kept from editing. Nothing is sent until you promote it.`
      : `in a terminal ${target.label} can edit files and run commands.`;
  return warning('tools', losesReadOnly && `This is a read-only Chat, but ${consequence}`);
}

/** Where the agent will know less, or something else, than the transcript suggests. */
export function warningsOf(situation: Situation, route: Route): Warning[] {
  if (route.continuity === 'fresh') return [];
  const { subagent, superseded, own, target } = situation;
  const isPutBack = route.steps.some(({ kind }) => kind === 'put-back');
  const differences = isPutBack && own.putBack && 'differences' in own.putBack ? own.putBack.differences : [];
  return [
    ...warning('subagent', subagent && `${subagent} is a subagent, so this is the session that started it.`),
    ...warning(
      'behind',
      superseded &&
        (situation.session.relation === 'continuation'
          ? `${superseded} has gone on in this session, which has all of it.`
          : `${target.label}'s file for ${superseded} is behind, so this is the copy that has all of it.`),
    ),
    ...differences.flatMap((text) => warning('differs', text)),
    ...warning(
      'memory',
      own.staysShort &&
        `The session's file was cut short, and ${target.label} will not remember what it lost.`,
    ),
    ...memoryWarnings(situation, route),
    ...machineWarnings(situation),
    ...staleWarnings(situation),
    ...toolWarnings(situation),
  ];
}
