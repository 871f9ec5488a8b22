import { type JsonObject, number, object, string, time } from '../../base/json.ts';
import type { Part } from '../../session/model.ts';
import type { Reader } from '../agent.ts';
import type { EntryWriter } from '../toolkit/entry-writer.ts';
import { blockText, compactionPart, noticePart } from '../toolkit/parts.ts';
import { attachmentParts, replyParts, resultSkim, toolResults, userParts } from './content.ts';

interface State {
  readonly id: string;
  readonly isSubagent: boolean;
  cwd?: string;
  branch?: string;
  entrypoint?: string;
  origin?: string;
  hasPrompt?: boolean;
}

function noteSession(row: JsonObject, state: State, out: EntryWriter): void {
  if (!state.cwd && string(row.cwd)) out.note({ cwd: (state.cwd = string(row.cwd)) });
  if (row.gitBranch !== state.branch && string(row.gitBranch))
    out.note({ branch: (state.branch = string(row.gitBranch)) });
  if (row.entrypoint !== state.entrypoint && string(row.entrypoint)) {
    // Once a person has taken part, it is no longer a scripted run.
    const scripted = row.entrypoint === 'sdk-cli' || row.entrypoint === 'sdk-py';
    if (!scripted || !state.entrypoint) out.note({ scripted });
    state.entrypoint = string(row.entrypoint);
  }
  // A fork names its parent in `forkedFrom`, or else only on the replies that it copied.
  const origin = string(
    state.isSubagent ? row.sessionId : (object(row.forkedFrom).sessionId ?? row.requestSessionId),
  );
  if (origin && origin !== state.id && origin !== state.origin) {
    out.note({ parent: (state.origin = origin), relation: state.isSubagent ? 'subagent' : 'fork' });
  }
}

function systemParts(row: JsonObject): Part[] {
  const content = string(row.content);
  if (row.subtype === 'compact_boundary') return [compactionPart(content)];
  if (row.subtype === 'local_command') return userParts(content);
  if (row.subtype === 'api_error')
    return [noticePart('error', string(object(row.error).formatted) ?? content ?? 'API error')];
  return [];
}

function readUsage(message: JsonObject, out: EntryWriter): void {
  const usage = object(message.usage);
  const tokens = {
    input: number(usage.input_tokens),
    output: number(usage.output_tokens),
    cacheRead: number(usage.cache_read_input_tokens),
    cacheWrite: number(usage.cache_creation_input_tokens),
  };
  out.usage(tokens, string(message.id));
}

function partsOf(row: JsonObject, message: JsonObject): Part[] {
  switch (row.type) {
    case 'user':
      if (row.isCompactSummary === true) return [noticePart('compaction', blockText(message.content))];
      return userParts(message.content, row.isMeta === true || isFromMachine(row));
    case 'assistant':
      if (message.model !== '<synthetic>') return replyParts(message.content);
      return [noticePart(row.isApiErrorMessage === true ? 'error' : 'info', blockText(message.content))];
    case 'attachment':
      return attachmentParts(object(row.attachment));
    case 'system':
      return systemParts(row);
    default:
      return [];
  }
}

const isFromMachine = (row: JsonObject) => {
  const { kind } = object(row.origin);
  return row.promptSource === 'system' || kind === 'task-notification' || kind === 'peer';
};

function readNode(row: JsonObject, state: State, out: EntryWriter): void {
  const id = string(row.uuid);
  const message = object(row.message);
  const parts = partsOf(row, message);
  const isReply = row.type === 'assistant' && message.model !== '<synthetic>';
  const isTyped = !isReply && parts.some((part) => part.type === 'text' || part.type === 'image');
  const isCompaction = row.subtype === 'compact_boundary';
  const parent = string(row.parentUuid) ?? string(row.logicalParentUuid);
  noteSession(row, state, out);
  state.hasPrompt ||= isTyped;
  out.message({
    id,
    parent: parent ?? (id && row.parentUuid === null && !isCompaction ? null : undefined),
    // Early versions wrote subagents into their parent's file.
    thread: row.isSidechain === true && !state.isSubagent ? 'sidechain' : undefined,
    role: isReply ? 'assistant' : isTyped ? 'user' : 'system',
    parts,
    time: time(row.timestamp),
    model: isReply ? string(message.model) : undefined,
    // Parallel calls branch the tree, so the rows of one reply are gathered by its id.
    group: isReply ? string(message.id) : undefined,
  });
  if (isReply) readUsage(message, out);
  else if (row.type === 'user')
    for (const result of toolResults(message.content, row.toolUseResult)) out.result(result);
}

export const transcriptReader: Reader<State> = {
  start: ({ id, key }) => ({ id, isSubagent: key.endsWith(`/agent-${id}.jsonl`) }),
  skim: resultSkim,
  read(row, state, out) {
    switch (row.type) {
      case 'custom-title':
        return out.note({ name: string(row.customTitle) });
      case 'ai-title':
        return out.note({ suggestedTitle: string(row.aiTitle) });
      case 'summary':
        // Summaries at the top of a file describe other sessions.
        return state.hasPrompt ? out.note({ suggestedTitle: string(row.summary) }) : undefined;
      case 'last-prompt':
        return out.resumeAt(string(row.leafUuid) ?? '');
      default:
        if (row.uuid !== undefined || row.type === 'user' || row.type === 'assistant')
          readNode(row, state, out);
    }
  },
};
