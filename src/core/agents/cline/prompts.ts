// Cline and the extensions made from it put whatever a person typed between tags, wherever in a message it stands.
import type { Part } from '../../session/model.ts';
import { contextPart, textPart } from '../toolkit/parts.ts';

const OPENING = /^<(task|feedback|answer|user_message)>\r?\n?|<(user_input|user_command)\b([^<>]{0,200})>/m;
/** A tool's output may quote such tags, so there they count only at its start or after Cline's own introduction. */
const OPENING_IN_OUTPUT =
  /(?:^\s*|(?:^|\n)(?:The user|New instructions|New message|You seem) [^\n]{0,300}\n+)<(feedback|answer|user_message)>\r?\n?/;
const ATTACHMENT = /^\s*(?:<environment_details>|<file_content |Files attached by the user)/;
/** What Roo Code puts in the place of a command or of a mention that has no quotes. */
const COMMAND = /Command '([^'\n]{1,200})' \(see below for command content\)/g;
const NAMED_MENTIONS = [
  ['Workspace Problems (see below for diagnostics)', '@problems'],
  ['Working directory changes (see below for details)', '@git-changes'],
  ['Terminal Output (see below for output)', '@terminal'],
] as const;
const MENTION = /(?:Git commit )?'([^'\n]{1,500})' \(see below for (?:(file|folder) content|[a-z ]{1,30})\)/g;

const asTyped = (sent: string) =>
  NAMED_MENTIONS.reduce((text, [put, typed]) => text.replaceAll(put, typed), sent)
    .replace(COMMAND, '/$1')
    .replace(MENTION, (_, name: string, isPath?: string) => `@${isPath ? '/' : ''}${name}`);

/** What follows the typed text is attached to it, and may have the closing tag too. */
function endOfTyped(text: string, closing: string, from: number): number {
  const beforeAttachment = text.indexOf(`${closing}\n\n<`, from);
  return beforeAttachment < 0 ? text.lastIndexOf(closing) : beforeAttachment;
}

/** What was typed, and the text around it. */
export function findTyped(text: string, isOutput = false): { typed: string; around: string } | undefined {
  const found = ATTACHMENT.test(text) ? null : (isOutput ? OPENING_IN_OUTPUT : OPENING).exec(text);
  if (!found) return undefined;
  const closing = `</${found[1] ?? found[2]}>`;
  const start = found.index + found[0].length;
  const end = endOfTyped(text, closing, start);
  if (end < start) return undefined;
  const command = /\bslash="([^"]+)"/.exec(found[3] ?? '')?.[1];
  const typed = asTyped(text.slice(start, end));
  return {
    typed: `${command ? `/${command} ` : ''}${typed}`.trim(),
    around: `${text.slice(0, found.index)}\n${text.slice(end + closing.length)}`.trim(),
  };
}

const NOTICE = /^\s*<(mode_notice|explicit_instructions)\b[^>]*>[^]*?<\/\1>\s*/;

/** Without a notice of Cline's that leads it. */
export function typedParts(typed: string): Part[] {
  const notice = NOTICE.exec(typed);
  return notice
    ? [contextPart(notice[1]!, notice[0].trim()), textPart(typed.slice(notice[0].length))]
    : [textPart(typed)];
}
