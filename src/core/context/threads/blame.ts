import path from 'node:path';
import { RethreadError } from '../../base/errors.ts';
import { isWithin, realPath } from '../../base/paths.ts';
import type { Blame, BlamedSession } from '../../history/blame/blame.ts';
import { type BlameTarget, fileTarget } from '../../history/blame/target.ts';
import { worktreeOf } from '../../project/worktree.ts';
import { counted, evidenceLabel, lineRanges } from '../../session/labels.ts';
import { maskSecrets } from '../../session/secrets/mask.ts';
import { clipTokens, safeTitle, sessionLine } from '../quoting.ts';
import { quoted, type Scope, scopeName, visibleIn } from './scope.ts';

export interface BlameRequest {
  /** `FILE`, `FILE:LINE` or `FILE:LINE-LINE`. */
  readonly file?: string;
  readonly commit?: string;
}

const SHOWN_SESSIONS = 8;
const PROMPT_TOKENS = 150;

function targetOf({ folder, allProjects }: Scope, { file, commit }: BlameRequest): BlameTarget {
  if (commit && !file) return { commit };
  if (!file || commit) throw new RethreadError('usage', 'Give either a file or a commit.');
  const target = fileTarget(file, folder);
  const worktree = worktreeOf(realPath(path.resolve(folder)));
  if (!allProjects && !isWithin(realPath(target.file), worktree))
    throw new RethreadError('refused', `The file must lie in ${worktree}.`);
  return target;
}

function describe(session: BlamedSession, { lines = [] }: Blame): string {
  const { ref, messageId, prompt, earlierPrompt } = session;
  const numbers = lines.flatMap((line) => (line.ref === ref ? line.line : []));
  const masked = (text: string) => clipTokens(maskSecrets(text), PROMPT_TOKENS);
  return [
    safeTitle(session),
    sessionLine(session),
    `Evidence: ${evidenceLabel(session)}${lines.length > 1 ? ` (${lineRanges(numbers)})` : ''}`,
    messageId && `Message id: ${messageId}`,
    prompt && `Prompt: ${masked(prompt)}`,
    earlierPrompt && `Before that: ${masked(earlierPrompt)}`,
  ]
    .filter(Boolean)
    .join('\n');
}

/** Best first. What a session out of scope wrote is unknown. */
export function blameThread(scope: Scope, request: BlameRequest): string {
  const { history, folder } = scope;
  const blame = history.blame(targetOf(scope, request), { cwd: folder, where: visibleIn(scope) });
  const pending = history.refresher.isComplete ? '' : ' Edits are still being indexed, so there may be more.';
  const { length } = blame.sessions;
  if (length === 0)
    return `Unknown: no session of ${scopeName(scope)} is recorded as having written this.${pending}`;
  const shown = blame.sessions.slice(0, SHOWN_SESSIONS).map((session) => describe(session, blame));
  return [
    `${counted(length, 'session')}${length > shown.length ? `, of which these wrote the most` : ''}.${pending}`,
    quoted(shown.map((one, at) => `${at + 1}. ${one.replaceAll('\n', '\n   ')}`).join('\n\n')),
    'To read why, call read_thread with the ref, and the message id as "around".',
  ].join('\n');
}
