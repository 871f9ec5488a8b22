import { counted } from '../session/labels.ts';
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

function staleWarnings({ changedFiles, session, folder }: Situation): Warning[] {
  const named = changedFiles
    .slice(0, NAMED_FILES)
    .map(({ path, isGone }) => (isGone ? `${path} (gone)` : path));
  const more = changedFiles.length > NAMED_FILES ? `, and ${changedFiles.length - NAMED_FILES} more` : '';
  const isOtherBranch =
    session.branch && session.branch !== 'HEAD' && folder.branch && session.branch !== folder.branch;
  return [
    ...warning('stale-files', named.length > 0 && `Changed since the session: ${named.join(', ')}${more}.`),
    ...warning(
      'branch',
      !!isOtherBranch && `It was on branch ${session.branch}; the folder is now on ${folder.branch}.`,
    ),
  ];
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
        `${target.label}'s file for ${superseded} is behind, so this is the copy that has all of it.`,
    ),
    ...differences.flatMap((text) => warning('differs', text)),
    ...memoryWarnings(situation, route),
    ...staleWarnings(situation),
    ...toolWarnings(situation),
  ];
}
