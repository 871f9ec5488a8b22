// Hermes writes its notes to the model in square brackets, as the user, often in front of what the user typed.
import { type JsonObject, object, parseJson } from '../../base/json.ts';
import type { Part } from '../../session/model.ts';
import { contextPart, textPart } from '../toolkit/parts.ts';

/** These end at their bracket, and a prompt may follow. */
const NOTE =
  /^\[(?:System(?: note)?:|SYSTEM:|Note: model was|The user (?:sent|attached) an? (?!voice message~)|User sent |You can examine it|Triggering message id|Replying to[ :])[^]*?\](?:\n\s*|$)/;
/** These take up the whole message. */
const INJECTED =
  /^(?:\[(?:SYSTEM:|System(?: note)?:|IMPORTANT:|Your active task list|Continuing toward|ASYNC DELEGATION|Background process|Session was just)|You just executed tool calls but returned an empty|You've reached the maximum number of tool-calling)/;
const SKILL = /^\[(?:IMPORTANT|SYSTEM): The user has invoked the "\/?([^"\n]+)"/;
const SKILL_INSTRUCTION = 'alongside the skill invocation: ';
const TASK_LIST = '\n\n[Your active task list was preserved';
const STEERING = /\n\[OUT-OF-BAND USER MESSAGE[^\]\n]*\]\n([^]*)\n\[\/OUT-OF-BAND USER MESSAGE\]$/;

/** A nudge after an empty reply, and the like. Only log files keep these marks. */
export const isSynthetic = (message: JsonObject): boolean =>
  Object.entries(message).some(([key, value]) => value === true && key.endsWith('_synthetic'));

function skillParts(name: string, text: string): Part[] {
  const at = text.lastIndexOf(SKILL_INSTRUCTION);
  const [typed = ''] = at < 0 ? [] : text.slice(at + SKILL_INSTRUCTION.length).split('\n\n[Runtime note:');
  return [contextPart('skill', at < 0 ? text : text.slice(0, at)), textPart(`/${name} ${typed}`.trim())];
}

export function promptParts(part: Part): Part[] {
  if (part.type !== 'text') return [part];
  const notes: Part[] = [];
  let { text } = part;
  for (let note; !SKILL.test(text) && (note = NOTE.exec(text)?.[0]); text = text.slice(note.length))
    notes.push(contextPart('note', note.trim()));
  const skill = SKILL.exec(text)?.[1];
  if (skill) return notes.concat(skillParts(skill, text));
  if (INJECTED.test(text)) return [...notes, contextPart('injected', text)];
  const listAt = text.lastIndexOf(TASK_LIST);
  if (listAt < 0) return [...notes, textPart(text)];
  return [...notes, textPart(text.slice(0, listAt)), contextPart('task list', text.slice(listAt).trim())];
}

/** An answer to `clarify`, and a message sent with `/steer`, which is added to whichever result comes next. */
export function typedInResult(output: string): unknown[] {
  const steering = output.endsWith('MESSAGE]') ? STEERING.exec(output) : null;
  const own = output.slice(0, steering?.index);
  const answer = own.startsWith('{"question"') ? object(parseJson(own)).user_response : undefined;
  return [answer, steering?.[1]].filter(Boolean);
}
