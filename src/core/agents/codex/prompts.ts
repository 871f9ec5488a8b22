// Codex's editor extension and desktop app send their own text in the message that holds the prompt.
import { list, object, objects, parseJson, string } from '../../base/json.ts';
import type { Part } from '../../session/model.ts';
import { contextPart, tagText, textPart, writtenPlanPart } from '../toolkit/parts.ts';

const REQUEST_HEADING = /^## My request( for Codex)?:[ \t]*(?:\r?\n|$)/m;
const APP_HEADING =
  /^\s*(?:<[\w-]+[ >]|# (?:Context from|Files \w+ by|Applications \w+ by|In app browser|Chrome tabs|Selected text|Response annotations|Review findings|\w+ comments))/;
/** The person wrote these, on a diff or a page. */
const COMMENTS = /^# (?:Diff|Browser) comments:/m;
const ACCEPTED_PLAN = /^(?:A previous agent produced the plan below[^\n]*|PLEASE IMPLEMENT THIS PLAN:)\n/;
const REPLY_TAG = 'send_user_message_question_reply';
const VOICE_TAG = '<realtime_delegation>';

function aroundRequest(text: string): Part[] | undefined {
  const heading = REQUEST_HEADING.exec(text);
  if (!heading || !(heading[1] ?? APP_HEADING.test(text))) return undefined;
  const head = text.slice(0, heading.index);
  const commentsAt = COMMENTS.exec(head)?.index ?? head.length;
  const sent = head.slice(0, commentsAt).trim();
  return [
    ...(sent ? [contextPart('editor', sent)] : []),
    textPart(text.slice(heading.index + heading[0].length).trim()),
    textPart(head.slice(commentsAt).trim()),
  ];
}

export function promptParts(part: Part): Part[] {
  if (part.type !== 'text') return [part];
  const { text } = part;
  const preamble = ACCEPTED_PLAN.exec(text)?.[0];
  if (preamble) return [writtenPlanPart(text.slice(preamble.length).trim())];
  const replies = text.startsWith(`<${REPLY_TAG}>`) ? objects(parseJson(tagText(text, REPLY_TAG))) : [];
  if (replies.length > 0)
    return replies.flatMap(({ question, answer }) => [
      contextPart('question', string(question) ?? ''),
      textPart(answer),
    ]);
  const spoken = text.startsWith(VOICE_TAG) && tagText(text, 'input');
  if (spoken) return [contextPart('voice', text), textPart(spoken.trim())];
  return aroundRequest(text) ?? [part];
}

/** From the output of `request_user_input`: the options chosen, and the notes typed beside them. */
export function answersIn(output = ''): string[] {
  if (!output.startsWith('{"answers":')) return [];
  return Object.values(object(object(parseJson(output)).answers))
    .flatMap((question) => list(object(question).answers))
    .flatMap((answer) => string(answer)?.replace(/^user_note: /, '') ?? []);
}
