import { object } from '../../base/json.ts';
import type { Message, ToolPart } from '../model.ts';
import { callsIn, commandOf } from './calls.ts';

export interface Failure {
  readonly messageId: string;
  readonly command: string;
  readonly output: string;
  /** What came after it: a run of the same command that passed, edits but no such run, or neither. */
  readonly since: 'passed' | 'edited' | 'nothing';
}

/** A pipe into `tail` hides the exit code, so the usual reports of test runners and compilers count too. */
const REPORTS_FAILURE =
  /^\s*(?:--- FAIL|FAIL(?:ED)?\b|not ok \d|panic: |Traceback \(most|error(?:\[E\d+\])?: could not compile|npm (?:ERR!|error) )|\b[1-9]\d* (?:failed|failing)\b|\berror TS\d+|ERROR task failed|^Exit Code: [1-9]|^(?:vet: )?\S+\.go:\d+:\d+: |^\S+:\d+(?::\d+)?: (?:fatal )?error\b|^error\[E\d+\]|^make(?:\[\d+\])?: \*\*\*|\bBUILD FAIL|^\W*\d+ problems? \([1-9]|^Found [1-9]\d* errors?/m;
/** These print text that may quote a failure, or exit with 1 to say "no match". */
const LOOKS_ONLY =
  /^(?:cat|head|tail|sed|awk|nl|less|grep|rg|find|ls|wc|which|test|\[|diff|jq|echo|git (?:-\S+ )*(?:show|diff|log|grep|blame)|gh (?:api|pr view|issue view))(?:\s|$)/;
const NEVER_RAN =
  /^(?:<tool_use_error>|The user (?:doesn't want|rejected|declined)|Permission for this|\[Request interrupted|aborted by user|exec command rejected|Tool execution denied)/i;
/** Claude Code gives a command that the user stopped the exit code of the signal. */
const STOPPED = /^Exit code \d+\n\[Request interrupted/;
/** Failures are reported near the end. */
const SEARCHED_LENGTH = 20_000;
const LEAD_LENGTH = 400;

/** Without the folder that it is run in and what its output is piped through. */
const essenceOf = (command: string) =>
  command
    .replace(/^\s*cd \S+ *(?:&&|;)/, '')
    .replace(/(?: 2>&1)?(?: \| .*)?$/, '')
    .trim();

const hasFailed = ({ isError, output = '' }: ToolPart) =>
  isError === true || REPORTS_FAILURE.test(output.slice(-SEARCHED_LENGTH));

const looksOnly = (command: string) =>
  essenceOf(command)
    .split(/ *(?:&&|;) +/)
    .every((step) => LOOKS_ONLY.test(step));

/** A failed command's output from just before its first report of a failure, past whatever went well. */
export function reportIn(output: string): string {
  const start = output.lastIndexOf('\n', Math.max(0, output.search(REPORTS_FAILURE) - LEAD_LENGTH));
  return start > LEAD_LENGTH ? `[…]${output.slice(start)}` : output;
}

/** Codex reports the end of a long command in the answer to a later call, which names only the process. */
const PROCESS_ID = /^Process running with session ID (\d+)/;

/** Each command is compared with the open failures, so only the latest are followed. */
const FOLLOWED_FAILURES = 200;

type OpenFailure = { -readonly [Key in keyof Failure]: Failure[Key] };

/** Finds the shell commands that failed, a message at a time. A call that was refused is no failure. */
export class FailureFinder {
  readonly #failures: OpenFailure[] = [];
  /** The commands that are still running, by process id. */
  readonly #running = new Map<string | undefined, string>();
  /** Those that have not passed since, each with the essence of its command. */
  #open: (readonly [OpenFailure, string])[] = [];

  /** Oldest first. */
  get failures(): readonly Failure[] {
    return this.#failures;
  }

  add(message: Message): void {
    for (const call of callsIn(message)) {
      const { output, files, isError } = call;
      if (!isError && files?.some(({ action }) => action === 'edit'))
        for (const [one] of this.#open) one.since = 'edited';
      const command = commandOf(call) ?? this.#running.get(String(object(call.input).session_id));
      if (command === undefined || output === undefined || NEVER_RAN.test(output) || looksOnly(command))
        continue;
      if (STOPPED.test(output)) continue;
      const processId = PROCESS_ID.exec(output)?.[1];
      if (processId) this.#running.set(processId, command);
      if (hasFailed(call)) {
        const failure = { messageId: message.id, command, output, since: 'nothing' } as const;
        this.#failures.push(failure);
        if (this.#open.push([failure, essenceOf(command)]) > FOLLOWED_FAILURES) this.#open.shift();
      } else if (!processId) {
        const passed = essenceOf(command);
        for (const [one, essence] of this.#open) if (passed.includes(essence)) one.since = 'passed';
        this.#open = this.#open.filter(([{ since }]) => since !== 'passed');
      }
    }
  }
}

export function failuresIn(messages: readonly Message[]): readonly Failure[] {
  const finder = new FailureFinder();
  for (const message of messages) finder.add(message);
  return finder.failures;
}
