import { noticePart } from '../../core/agents/toolkit/parts.ts';
import { RethreadError } from '../../core/base/errors.ts';
import type { Part } from '../../core/session/model.ts';
import type { AgentSession } from './acp/session.ts';
import type { Problem } from './model.ts';
import { problemOf } from './problem.ts';
import { blocksOf, type Prompt } from './prompt.ts';
import type { Turn } from './turn.ts';

const STOPPED = noticePart('interrupt', 'Stopped.');
/** By ACP's reason for stopping. */
const ENDINGS: Readonly<Record<string, Part>> = {
  refusal: noticePart('info', 'The model declined to answer. The agent may not remember this message.'),
  max_tokens: noticePart('info', 'The reply reached the limit of its length.'),
  max_turn_requests: noticePart('info', 'The run reached the limit of its steps.'),
};

/** Sends a prompt that is logged already, and ends its turn. Resolves with what went wrong, if anything did. */
export async function runTurn(
  session: AgentSession,
  turn: Turn,
  prompt: Prompt,
  signal: AbortSignal,
): Promise<Problem | undefined> {
  let reason = 'cancelled';
  try {
    reason = await session.prompt(blocksOf(prompt), turn);
    if (reason === 'refusal' && !turn.hasReply)
      throw new RethreadError('refused', 'The model declined to answer.');
  } catch (error) {
    if (!signal.aborted) {
      const problem = problemOf(error);
      turn.end('failed', noticePart('error', problem.message));
      return problem;
    }
  }
  if (signal.aborted || reason === 'cancelled') turn.end('cancelled', STOPPED);
  else turn.end('done', ENDINGS[reason]);
  return undefined;
}

/** Adds to the last turn what the agent does unprompted, until `ended` resolves. */
export async function runUnprompted(
  { connection }: AgentSession,
  turn: Turn,
  ended: Promise<void>,
  signal: AbortSignal,
): Promise<void> {
  const { label } = connection.launch;
  turn.reopen(noticePart('info', `${label} went on by itself.`));
  await ended;
  if (signal.aborted) turn.end('cancelled', STOPPED);
  else if (connection.isOpen) turn.end('done');
  else turn.end('failed', noticePart('error', `${label} stopped.`));
}

export function checkImages({ connection }: AgentSession, parts: readonly Part[]): void {
  if (parts.some(({ type }) => type === 'image') && !connection.can('image'))
    throw new RethreadError(
      'refused',
      `${connection.launch.label} takes no images. Remove them and send again.`,
    );
}
