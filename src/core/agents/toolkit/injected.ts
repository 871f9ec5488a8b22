// Editors, desktop apps, host applications and hooks put their own text around a prompt, whichever agent they drive.
import { splitContext } from '../../session/attached-context.ts';
import type { Part } from '../../session/model.ts';
import { contextPart, nameSet, textPart } from './parts.ts';

/**
 * New wrappers appear all the time, so they are known by their kind of name: several words, of which one is about
 * the agent's surroundings. The tags that people write, such as `<task>`, `<context>` or `<error_log>`, stay theirs.
 */
const WRAPPER_WORDS =
  nameSet(`system instruction instructions reminder reminders context environment metadata hook hooks ide editor browser
  workspace notification notifications caveat memory memories plugin plugins skill skills mcp attached attachments
  teammate subagent session collaboration boilerplate conductor qwen`);
const WRAPPER_TAGS =
  nameSet(`user_info git_status project_layout turn_aborted user_action user_shell_command model_switch agent-message
  current_datetime current_file open_and_recently_viewed_files additional_data linter_errors sql_tables
  tools_changed_notice scheduled-task`);

function isWrapper(tag: string): boolean {
  const words = tag.toLowerCase().split(/[-_:]/);
  return WRAPPER_TAGS.has(tag) || (words.length > 1 && words.some((word) => WRAPPER_WORDS.has(word)));
}

const OPENING_TAG = /^<([a-z][\w:-]{0,60})(?:\s[^<>]{0,1000})?>/i;
const CLOSING_TAG = /<\/([a-z][\w:-]{0,60})>$/i;
const LONGEST_TAG = 64;
/** Some hosts mark the person's own words instead. */
const QUOTED_PROMPT = /^<(user[-_](?:query|request|prompt|message|input))>([^]*)<\/\1>$/i;

/** The name and the length of a wrapper at the start of a text. */
function leadingBlock(text: string): [tag: string, length: number] | undefined {
  const tag = OPENING_TAG.exec(text)?.[1];
  const close = tag && isWrapper(tag) ? text.indexOf(`</${tag}>`) : -1;
  return tag && close >= 0 ? [tag, close + `</${tag}>`.length] : undefined;
}

/** The name and the start of a wrapper at the end of a text. Within a line, it is something that the person quotes. */
function trailingBlock(text: string): [tag: string, start: number] | undefined {
  const tag = CLOSING_TAG.exec(text.slice(-LONGEST_TAG))?.[1];
  const start = tag && isWrapper(tag) ? text.lastIndexOf(`<${tag}`) : -1;
  return tag && start > 0 && '\n>'.includes(text.charAt(start - 1)) ? [tag, start] : undefined;
}

function splitWrappers(part: Part): Part[] {
  if (part.type !== 'text') return [part];
  const before: Part[] = [];
  const after: Part[] = [];
  let text = part.text.trim();
  for (let block; (block = leadingBlock(text)); text = text.slice(block[1]).trimStart())
    before.push(contextPart(block[0], text.slice(0, block[1])));
  for (let block; (block = trailingBlock(text)); text = text.slice(0, block[1]).trimEnd())
    after.push(contextPart(block[0], text.slice(block[1])));
  const quoted = QUOTED_PROMPT.exec(text)?.[2]?.trim();
  if (before.length + after.length === 0 && quoted === undefined) return [part];
  return before.concat(text ? [textPart(quoted ?? text)] : [], after.reverse());
}

/** Makes context of what Rethread attached, and of the wrappers before and after what was typed. */
export const splitInjected = (part: Part): Part[] => splitContext(part).flatMap(splitWrappers);
