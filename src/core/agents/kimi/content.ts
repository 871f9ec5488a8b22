import { type JsonObject, object, objects, parseJson, string } from '../../base/json.ts';
import type { Part } from '../../session/model.ts';
import {
  blockText,
  compactionPart,
  contextPart,
  imageFromUrl,
  planPart,
  reasoningPart,
  tagText,
  textPart,
  toolPart,
} from '../toolkit/parts.ts';

export function contentParts(content: unknown): Part[] {
  if (typeof content === 'string') return [textPart(content)];
  return objects(content).flatMap((block): Part[] => {
    if (block.type === 'think') return [reasoningPart(block.think)];
    if (block.type !== 'image_url') return block.type === 'text' ? [textPart(block.text)] : [];
    const url = string(object(block.imageUrl).url) ?? '';
    // Any other address names a file of the agent's own.
    return [url.startsWith('data:') ? imageFromUrl(url) : { type: 'image' }];
  });
}

export function callPart(callId: unknown, name: unknown, args: unknown): Part {
  const input = parseJson(args) ?? args;
  const { todos } = object(input);
  if (name !== 'TodoList' || !todos)
    return toolPart({ callId: string(callId), name: string(name) ?? 'tool', input });
  return planPart(
    objects(todos).map(({ title, status }) => ({
      text: title,
      status: status === 'done' ? 'completed' : status,
    })),
  );
}

/** A message in the user's role. Its origin says who wrote it. */
export function promptParts({ content, origin: given }: JsonObject): Part[] {
  const origin = object(given);
  const kind = string(origin.kind) ?? 'user';
  const text = blockText(content);
  if (kind === 'user' || (kind === 'system_trigger' && origin.name === 'subagent')) {
    // The text of each skill that a prompt mentions is a block in front of it.
    const skills = objects(origin.skillActivations);
    return contentParts(content).map((part, at) =>
      part.type === 'text' && skills[at]
        ? contextPart(string(skills[at].skillName) ?? 'skill', part.text)
        : part,
    );
  }
  if (kind === 'compaction_summary') return [compactionPart(text)];
  if (kind === 'shell_command' && origin.phase === 'input')
    return [toolPart({ name: 'shell', input: { command: tagText(text, 'bash-input')?.trim() } })];
  const name = string(origin.skillName ?? origin.commandName ?? origin.variant ?? origin.name) ?? kind;
  const context = contextPart(name, text);
  if (origin.trigger !== 'user-slash') return [context];
  const command = `/${string(origin.pluginId) ?? 'skill'}:${name}`;
  return [context, textPart(`${command} ${string(origin.skillArgs ?? origin.commandArgs) ?? ''}`.trim())];
}

const REFUSAL = /^Tool "[^"]+" was not run because the user rejected the approval request\. Reason: /;

/** Answers to the agent's questions, or the words of a refusal. */
export function typedIn(output: string, isQuestion: boolean): unknown[] {
  if (isQuestion) return Object.values(object(object(parseJson(output)).answers));
  const preamble = REFUSAL.exec(output)?.[0];
  return preamble ? [output.slice(preamble.length)] : [];
}
