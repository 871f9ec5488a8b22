// The messages that Cline sent to its model. A task that a newer release took over has both the old and the new kind.
import { type JsonObject, object, objects, parseJson, string, time } from '../../base/json.ts';
import { type ImagePart, type Part, textOf } from '../../session/model.ts';
import { chatParts } from '../toolkit/chat.ts';
import type { EntryWriter } from '../toolkit/entry-writer.ts';
import {
  blockText,
  compactionPart,
  contextPart,
  reasoningPart,
  tagText,
  textPart,
} from '../toolkit/parts.ts';
import { type Call, callPart, isSpoken, splitXmlCalls } from './calls.ts';
import { findTyped, typedParts } from './prompts.ts';

const ENVIRONMENT = /^\s*<environment_details>/;
const FOLDER =
  /^# Current (?:Working|Workspace) Directory \(((?:[\\/]|\w:).*)\) Files|"workspaces": \{\s*"(.+?)": \{/m;
/** It starts the output of a call that was written as XML, which goes on in the blocks that follow. */
const RESULT_HEADER = /^\[(\w+)[^]{0,4000}?\] Result:\n?/;
const SKIPPED_CALL = /^(?:Tool|Skipping tool) \[(\w+)/;
const REMINDER = /^\s*(?:# (?:task_progress|TODO LIST)|\[TASK RESUMPTION\]|\[ERROR\] You did not use)/i;
const FAILURE =
  /^\s*(?:The user denied|The tool execution failed|Tool \[|Skipping tool|Task was interrupted|Unable to apply|Command failed with exit code|Error\b|<error_details>|Access to .* is blocked|Changes were rejected|\{"status":"(?:denied|error)")/;
const INJECTED =
  /^\s*(?:\[SYSTEM\]|\[TASK RESUMPTION\]|Warning: this is a legacy|The user approved switching to act mode)/;

const blocksOf = (content: unknown): JsonObject[] =>
  typeof content === 'string' ? [{ type: 'text', text: content }] : objects(content);

const imagesOf = (blocks: readonly JsonObject[]) =>
  chatParts(blocks.map((block) => ({ mimeType: block.mediaType, ...block }))).filter(
    (part): part is ImagePart => part.type === 'image',
  );

interface Answer {
  readonly call?: Call;
  readonly blocks: JsonObject[];
  readonly isError?: boolean;
}

/** Newer tools answer with a `{ query, result, error, success }` for each thing asked, perhaps as JSON text. */
function answerOf(block: JsonObject, call: Call | undefined): Answer {
  const content = parseJson(block.content) ?? block.content;
  const items = objects([content].flat());
  const isOutcome = (item: JsonObject): boolean => 'query' in item && 'success' in item;
  const isBlock = (item: JsonObject) => item.type === 'text' || item.type === 'image';
  const blocks =
    items.length > 0 && items.every((item) => isOutcome(item) || isBlock(item))
      ? items.flatMap((item) => (isOutcome(item) ? blocksOf(item.result || item.error) : [item]))
      : blocksOf(block.content);
  return { call, blocks, isError: block.is_error === true || items.some((item) => item.success === false) };
}

/** Reads one session's messages, in order. */
export class Conversation {
  /** The latest that a message has named. */
  model?: string;
  /** The first prompt. */
  opening?: string;
  readonly #out: EntryWriter;
  /** Whether calls may be written as XML, and all typed text has tags. */
  #isOldKind: boolean;
  #unanswered: Call[] = [];

  constructor(out: EntryWriter, isOldKind: boolean) {
    this.#out = out;
    this.#isOldKind = isOldKind;
  }

  /** `fallback` is for what the message itself does not say. */
  read(message: JsonObject, index: number, fallback: { time?: number; model?: string } = {}): void {
    const { id, modelId = id } = object(message.modelInfo);
    this.model = string(modelId) ?? fallback.model ?? this.model;
    const place = { id: String(index), time: time(message.ts) ?? fallback.time };
    const blocks = blocksOf(message.content);
    const { kind, userRunSpan, displayRole } = object(message.metadata);
    if (message.isSummary === true || kind === 'compaction' || kind === 'compaction_summary')
      this.#out.message({ ...place, role: 'system', parts: [compactionPart(blockText(blocks))] });
    else if (message.role === 'assistant') {
      const parts = [reasoningPart(message.reasoning_content), ...this.#reply(blocks, index)];
      this.#out.message({ ...place, role: 'assistant', parts, model: this.model });
    } else if (message.role === 'user')
      this.#readRequest(blocks, place, userRunSpan === 0 || kind !== undefined || displayRole === 'system');
    else if (message.type !== 'reasoning') this.#out.unknown(message.role);
  }

  #reply(blocks: readonly JsonObject[], index: number): Part[] {
    this.#unanswered = [];
    const called = ({ id, name, input }: JsonObject | (Omit<Call, 'id'> & { id?: undefined })) => {
      const own = string(id) ?? `${index}-${this.#unanswered.length}`;
      const call = { id: own, name: string(name) ?? 'tool', input };
      this.#unanswered.push(call);
      return callPart(call);
    };
    const mayHaveXml = this.#isOldKind && !blocks.some(({ type }) => type === 'tool_use');
    return blocks.flatMap((block) => {
      if (block.type === 'tool_use') return called(block);
      if (block.type !== 'text' || !mayHaveXml) return chatParts([block]);
      return Array.from(splitXmlCalls(blockText(block)), (item) => ('type' in item ? item : called(item)));
    });
  }

  #take(isWanted: (call: Call) => boolean): Call | undefined {
    const at = this.#unanswered.findIndex(isWanted);
    return at < 0 ? undefined : this.#unanswered.splice(at, 1)[0];
  }

  #noteEnvironment(text: string): void {
    this.#isOldKind = true;
    const [, folder, primary] = FOLDER.exec(text) ?? [];
    this.#out.note({ cwd: folder ?? string(parseJson(primary && `"${primary}"`)) });
    this.model = tagText(text, 'model') ?? this.model;
  }

  /** Tells the answers to calls from the rest of a user's message. */
  #split(blocks: readonly JsonObject[]): { answers: Answer[]; rest: JsonObject[] } {
    const answers: Answer[] = [];
    const rest: JsonObject[] = [];
    let open: Answer | undefined;
    const isEnvironment = (block: JsonObject) => block.type === 'text' && ENVIRONMENT.test(blockText(block));
    for (const block of blocks.filter(isEnvironment)) this.#noteEnvironment(blockText(block));
    for (const block of blocks.filter((one) => !isEnvironment(one))) {
      const text = block.type === 'text' ? blockText(block) : '';
      const header = this.#isOldKind && (RESULT_HEADER.exec(text) ?? SKIPPED_CALL.exec(text));
      if (block.type === 'tool_result')
        answers.push(
          answerOf(
            block,
            this.#take(({ id }) => id === block.tool_use_id),
          ),
        );
      else if (header) {
        const call = this.#take(({ name }) => name === header[1]) ?? this.#take(() => true);
        answers.push((open = { call, blocks: [block] }));
      } else if (open && !REMINDER.test(text)) open.blocks.push(block);
      else {
        open = undefined;
        rest.push(block);
      }
    }
    return { answers, rest };
  }

  /** Returns what was typed in it. */
  #readAnswer({ call, blocks, isError }: Answer): Part[] {
    const texts = blocks.map((block) => blockText(block).replace(RESULT_HEADER, '')).filter(Boolean);
    const typed = texts.flatMap((text) => {
      const feedback = /^\{"status":"(?:denied|approved|guidance)".*/.exec(text)?.[0];
      return string(object(parseJson(feedback)).feedback) ?? findTyped(text, true)?.typed ?? [];
    });
    const images = imagesOf(blocks);
    if (!call || isSpoken(call.name)) return [...typed.flatMap(typedParts), ...images];
    this.#out.result({
      callId: call.id,
      output: texts.join('\n'),
      isError: isError || (this.#isOldKind && texts.some((text) => FAILURE.test(text))) || undefined,
      images: images.length > 0 ? images : undefined,
    });
    return (call.name === 'ask_question' && !isError ? texts : typed).map(textPart);
  }

  #promptParts(block: JsonObject, isInjected: boolean): Part[] {
    if (block.type === 'file') return [contextPart(string(block.path) ?? 'file', blockText(block.content))];
    if (block.type !== 'text') return imagesOf([block]);
    const text = blockText(block);
    const found = findTyped(text);
    if (isInjected || INJECTED.test(found?.typed ?? text) || (!found && this.#isOldKind))
      return [contextPart('injected', text)];
    if (!found) return typedParts(text);
    return [...typedParts(found.typed), ...(found.around ? [contextPart('injected', found.around)] : [])];
  }

  #readRequest(blocks: JsonObject[], place: { id: string; time?: number }, isInjected: boolean): void {
    if (blocks.some(({ text }) => string(text)?.startsWith('<user_input mode='))) this.#isOldKind = false;
    const { answers, rest } = this.#split(blocks);
    const parts = rest.flatMap((block) => this.#promptParts(block, isInjected));
    const isSaid = ({ type }: Part) => type === 'text' || type === 'image';
    let startsTurn = parts.some(isSaid);
    const replies = answers.flatMap((answer) => {
      const typed = this.#readAnswer(answer);
      startsTurn ||= typed.length > 0 && (!answer.call || isSpoken(answer.call.name));
      return typed;
    });
    // Reminders come with nearly every result, and would bury the conversation.
    if (answers.length > 0 && replies.length === 0 && !startsTurn) return;
    const isInterjection = (replies.length > 0 && !startsTurn) || undefined;
    this.#out.message({ ...place, role: 'user', parts: [...replies, ...parts], isInterjection });
    this.opening ||= textOf(parts);
  }
}
