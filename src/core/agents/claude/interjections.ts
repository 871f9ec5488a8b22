// What a person types while Claude Code works has no row of its own. It is in a tool's result, or only in the queue's log.
import { type JsonObject, object, objects, string, time } from '../../base/json.ts';
import { textOf } from '../../session/model.ts';
import { blockText, quotedAnswers } from '../toolkit/parts.ts';
import { userTextParts } from './prompts.ts';

/** A pattern for the start of every result that may hold typed words. */
export const TYPED_RESULT_START = 'The user d|Permission for|User has answered|Your questions';
const REFUSAL = /^(?:The user doesn't want to proceed|Permission for this tool use)[^\n]*[Tt]he user said:\n/;
/** Claude Code words some refusals itself, and may add a note to the model after the person's words. */
const REFUSAL_FILLER =
  /^The user wants to clarify these questions|^\(See attached image\)$|\n\nNote: The user's next message/;

function answersIn({ answers, annotations, response, afkTimeoutMs }: JsonObject): unknown[] {
  // After that time, the dialog answered itself.
  if (afkTimeoutMs !== undefined) return [];
  const given = Object.entries(object(answers)).flatMap(([question, answer]) => [
    answer === '[No preference]' ? undefined : answer,
    object(object(annotations)[question]).notes,
  ]);
  return [...given, response];
}

function typedIn(block: JsonObject, details: JsonObject): unknown[] {
  if (block.type !== 'tool_result') return [];
  if (details.questions && details.answers) return answersIn(details);
  const output = blockText(block.content);
  const preamble = REFUSAL.exec(output)?.[0];
  return preamble ? output.slice(preamble.length).split(REFUSAL_FILLER, 1) : quotedAnswers(output);
}

/** The words of a refusal, or the answers to the agent's questions. */
export function typedInResults(content: unknown, toolUseResult: unknown): string[] {
  const typed: string[] = [];
  for (const block of objects(content)) {
    for (const found of typedIn(block, object(toolUseResult))) {
      const text = string(found)?.trim();
      if (text && !typed.includes(text)) typed.push(text);
    }
  }
  return typed;
}

export interface QueuedPrompt {
  readonly text: string;
  readonly time?: number;
  /** When it left the queue for the running turn. */
  readonly takenAt?: number;
}

const QUEUE_LIMIT = 16;
/** A row may expand pastes and commands, so only the start of a queued text is looked for in it. */
const COMPARED_LENGTH = 40;

const startOf = (line: string) => line.trim().slice(0, COMPARED_LENGTH);

/** Without the prompts that a text holds. Several may be joined into one, each on a new line. */
export function withoutRecorded(queue: readonly QueuedPrompt[], recorded: string): QueuedPrompt[] {
  const lines = new Set(recorded.split('\n').map(startOf));
  return queue.filter(({ text }) => !lines.has(startOf(text.trim().split('\n', 1).join())));
}

/**
 * A prompt leaves the queue in one of three ways. `dequeue` starts a turn, which has a row. `popAll` puts it back
 * in the editor. `remove` hands it to the running turn, which only newer versions record as a row too.
 */
export function afterOperation(queue: readonly QueuedPrompt[], row: JsonObject): readonly QueuedPrompt[] {
  const content = blockText(row.content);
  const text = textOf(userTextParts(content));
  const at = time(row.timestamp);
  switch (row.operation) {
    case 'enqueue':
      // A bare command, such as `/model`, is run and not sent.
      return /^\s*(?:\/[\w-]+\s*)?$/.test(text) ? queue : [...queue, { text, time: at }].slice(-QUEUE_LIMIT);
    case 'remove':
      // Older versions do not say which. A turn takes all that wait.
      return queue.map((prompt) =>
        !content || prompt.text === text ? { ...prompt, takenAt: prompt.takenAt ?? at ?? 0 } : prompt,
      );
    case 'popAll':
    case 'popOne':
      return queue.filter((prompt) => prompt.takenAt !== undefined || (content && prompt.text !== text));
    default:
      return queue;
  }
}
