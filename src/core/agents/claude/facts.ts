// What Claude Code's rows say of their session as a whole.
import { type JsonObject, object, string } from '../../base/json.ts';
import type { Part } from '../../session/model.ts';
import type { EntryWriter } from '../toolkit/entry-writer.ts';
import { nameSet, planKey } from '../toolkit/parts.ts';
import { PLAN_SOURCE_LABEL } from './prompts.ts';

export interface FactsState {
  readonly id: string;
  readonly isSubagent: boolean;
  cwd?: string;
  branch?: string;
  entrypoint?: string;
  origin?: string;
  /** Where it goes back to when it leaves its worktree. */
  outsideWorktree?: string;
  /** A tool has entered or left a worktree. */
  isMoving?: boolean;
}

/** Bookkeeping, and copies of what other rows hold. */
const IGNORED =
  nameSet(`agent-color agent-name agent-setting api-request api-request-blob api-request-route api-request-shape atis-latch
  attribution-snapshot bridge-session call-started content-replacement cost-state data-flow-incomplete
  data-flow-records derived-from file-history-delta file-history-snapshot fork-context-ref frame-link
  history-suppression isolation-latch marble-origami-commit marble-origami-snapshot mode permission-mode pr-link progress
  result session-owner speculation-accept started tag task-summary tools-used`);

const TRANSCRIPT_PATH = /[\\/]([\da-f-]{36})\.jsonl/;

/** A row's `cwd` follows the shell's `cd` too, so it tells of a move only after a worktree tool. */
function noteFolder(row: JsonObject, state: FactsState, out: EntryWriter): void {
  if (row.cwd !== state.cwd && string(row.cwd)) out.note({ cwd: (state.cwd = string(row.cwd)) });
  if (state.isMoving && row.type === 'assistant') {
    out.note({ movedTo: string(row.cwd) });
    state.isMoving = undefined;
  }
  const { worktreePath, agentId } = object(row.toolUseResult);
  if (worktreePath && !agentId) state.isMoving = true;
}

/** Takes a row of the conversation. */
export function noteSession(row: JsonObject, state: FactsState, out: EntryWriter): void {
  noteFolder(row, state, out);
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

/**
 * Takes a row before the first reply. An accepted plan names the transcript that it came from. Otherwise the rows of a
 * plan or a compaction may still carry the id of the session that they were written in.
 */
export function noteContinuation(
  row: JsonObject,
  parts: readonly Part[],
  state: FactsState,
  out: EntryWriter,
): void {
  const carriesOn = parts.some(
    (part) => part.type === 'plan' || (part.type === 'notice' && part.kind === 'compaction'),
  );
  if (!carriesOn || state.origin || state.isSubagent) return;
  const named = parts.map((part) =>
    part.type === 'context' && part.label === PLAN_SOURCE_LABEL
      ? TRANSCRIPT_PATH.exec(part.text)?.[1]
      : undefined,
  );
  const parent = [...named, string(row.sessionId)].find((id) => id && id !== state.id);
  out.note(parent ? { parent, relation: 'continuation' } : { takesOver: planKey(parts) });
}

function noteWorktree({ worktreePath, originalCwd }: JsonObject, state: FactsState, out: EntryWriter): void {
  out.note({ movedTo: string(worktreePath) ?? state.outsideWorktree });
  state.outsideWorktree = string(originalCwd);
}

/** Takes a row that is not part of the conversation. */
export function readMetadata(row: JsonObject, state: FactsState, out: EntryWriter): void {
  switch (row.type) {
    case 'custom-title':
      return out.note({ name: string(row.customTitle) });
    case 'ai-title':
      return out.note({ suggestedTitle: string(row.aiTitle) });
    case 'summary': {
      // Claude Code writes the summaries of other sessions into whichever file is open.
      const [leaf, summary] = [string(row.leafUuid), string(row.summary)];
      return leaf && summary ? out.note({ summaries: { [leaf]: summary } }) : undefined;
    }
    case 'last-prompt':
      return out.resumeAt(string(row.leafUuid) ?? '');
    case 'continued-in':
      return out.note({ handsOver: string(row.continuedInSessionId) });
    case 'relocated':
      return out.note({ movedTo: string(row.relocatedCwd) });
    case 'worktree-state':
      return noteWorktree(object(row.worktreeSession), state, out);
    default:
      if (!IGNORED.has(row.type)) out.unknown(row.type);
  }
}
