// What a stretch of a session has to show for itself, as far as its messages tell.
import { object, string } from '../../base/json.ts';
import type { Message, PlanStep, ToolPart } from '../model.ts';
import { callsIn, commandOf } from './calls.ts';

export interface Commit {
  readonly messageId: string;
  /** As git printed it. Absent if it printed none, as with `--quiet`. */
  readonly hash?: string;
  readonly subject: string;
}

export interface PullRequest {
  readonly messageId: string;
  readonly url: string;
}

const MAKES_COMMIT = /\bgit\b[^\n|;&]* (?:commit|cherry-pick|revert)\b/;
const COMMIT_LINE = /^(?:Output: )?\[[^\]\n]+ ([\da-f]{7,40})\] (.+)$/gm;
const SUBJECT_ARGUMENT = /\bcommit\b[^\n]*? -\w*m +["'](?:\$\(cat <<-?\S+\s+)?([^\n"']+)/;
const NOT_COMMITTED = /nothing (?:added )?to commit|no changes added|^(?:fatal|error): /m;
const OPENS_PULL_REQUEST = /\b(?:gh pr|glab mr) create\b|create_?(?:pull|merge)_?request/i;
const TITLE_ARGUMENT = / (?:--title|-t)[ =]["']([^\n"']+)/;
const PULL_REQUEST_URL = /https?:\/\/[^\s"'\\]+\/(?:pull|merge_requests)\/\d+/;

/** The task list as it last stood. Empty if there was none. */
export function taskListIn(messages: readonly Message[]): readonly PlanStep[] {
  const lists = messages.flatMap(({ parts }) => parts.filter((part) => part.type === 'plan'));
  return lists.findLast(({ steps }) => steps.length > 0)?.steps ?? [];
}

/** The files that editing tools changed, latest first. */
export function filesEditedIn(messages: readonly Message[]): string[] {
  const uses = messages.flatMap(callsIn).flatMap(({ files = [], isError }) => (isError ? [] : files));
  return [...new Set(uses.flatMap(({ action, path }) => (action === 'edit' ? path : [])).reverse())];
}

/** Undefined unless the call runs a command that commits. The subject is absent where the command does not give it. */
export function commitCommandOf(call: ToolPart): { subject?: string } | undefined {
  const command = commandOf(call) ?? '';
  return MAKES_COMMIT.test(command) ? { subject: SUBJECT_ARGUMENT.exec(command)?.[1] } : undefined;
}

/** The commits that git reports in a command's output. */
export const printedCommits = (output: string): { hash: string; subject: string }[] =>
  Array.from(output.matchAll(COMMIT_LINE), ([, hash = '', subject = '']) => ({ hash, subject }));

/** The subjects of the `git commit` commands that a text spells out, as a plan or a subagent's task may. */
export const plannedSubjects = (text: string): string[] =>
  text
    .split('git commit')
    .slice(1)
    .flatMap((rest) => SUBJECT_ARGUMENT.exec(`commit${rest.slice(0, 400)}`)?.[1] ?? []);

/** Oldest first. */
export const commitsIn = (messages: readonly Message[]): Commit[] =>
  messages.flatMap((message) =>
    callsIn(message).flatMap((call): Commit[] => {
      const [command, { output, isError }, messageId] = [commitCommandOf(call), call, message.id];
      if (output === undefined || !command) return [];
      const printed = printedCommits(output).map((commit) => ({ messageId, ...commit }));
      const isQuiet = printed.length === 0 && !isError && !NOT_COMMITTED.test(output);
      return isQuiet && command.subject ? [{ messageId, subject: command.subject }] : printed;
    }),
  );

/** Undefined unless the call opens a pull request. */
export function pullRequestTitleOf(call: ToolPart): string | undefined {
  const command = commandOf(call);
  if (!OPENS_PULL_REQUEST.test(command ?? call.name)) return undefined;
  return command === undefined ? string(object(call.input).title) : TITLE_ARGUMENT.exec(command)?.[1];
}

/** Those that the session opened, oldest first. */
export const pullRequestsIn = (messages: readonly Message[]): PullRequest[] =>
  messages.flatMap((message) =>
    callsIn(message).flatMap((call) => {
      const opens = !call.isError && OPENS_PULL_REQUEST.test(commandOf(call) ?? call.name);
      const url = opens && PULL_REQUEST_URL.exec(call.output ?? '')?.[0];
      return url ? [{ messageId: message.id, url }] : [];
    }),
  );
