import { noticePart } from '../../core/agents/toolkit/parts.ts';
import { RethreadError } from '../../core/base/errors.ts';
import type { ChatLog, Outcome, SentFile } from '../../core/library/chat-log.ts';
import { wrapContext } from '../../core/session/attached-context.ts';
import type { Message, Part } from '../../core/session/model.ts';
import type { AgentSession } from './acp/session.ts';
import type { Problem } from './model.ts';
import { problemOf } from './problem.ts';
import { newMessage, Turn } from './turn.ts';

const STOPPED = noticePart('interrupt', 'Stopped.');
const ENDINGS: Readonly<Record<string, Part>> = {
  cancelled: STOPPED,
  refusal: noticePart('info', 'The model declined to answer. The agent may not remember this message.'),
  max_tokens: noticePart('info', 'The reply reached the limit of its length.'),
  max_turn_requests: noticePart('info', 'The run reached the limit of its steps.'),
};

/** Attached text is wrapped rather than embedded: every agent takes that, and every reader tells it from what was typed. */
function blocksOf(parts: readonly Part[]): object[] {
  return parts.flatMap((part): object[] => {
    if (part.type === 'image') return [{ type: 'image', mimeType: part.mediaType, data: part.data }];
    if (part.type === 'context') return [{ type: 'text', text: `\n\n${wrapContext(part.label, part.text)}` }];
    return part.type === 'text' ? [part] : [];
  });
}

interface Prompt {
  readonly parts: readonly Part[];
  readonly files: readonly SentFile[];
  /** The id of the last message that the agent's own record has. */
  readonly after?: string;
}

/** Logs the prompt, sends it, and logs the reply. Resolves with what went wrong once it was logged, if anything did. */
export function runTurn(
  session: AgentSession,
  log: ChatLog,
  { parts, files, after }: Prompt,
  show: (message: Message) => void,
  signal: AbortSignal,
): Promise<Problem | undefined> {
  const message = newMessage('user', parts);
  log.append({ type: 'prompt', message, after, files });
  show(message);
  const turn = new Turn(log, session.choiceOf('model')?.value, show);
  const end = (outcome: Outcome, notice?: Part, problem?: Problem) => {
    turn.end(outcome, notice);
    return problem;
  };
  return session.prompt(blocksOf(parts), turn).then(
    (reason) =>
      signal.aborted || reason === 'cancelled' ? end('cancelled', STOPPED) : end('done', ENDINGS[reason]),
    (error: unknown) => {
      if (signal.aborted) return end('cancelled', STOPPED);
      const problem = problemOf(error);
      return end('failed', noticePart('error', problem.message), problem);
    },
  );
}

export function checkImages({ connection }: AgentSession, parts: readonly Part[]): void {
  if (parts.some(({ type }) => type === 'image') && !connection.can('image'))
    throw new RethreadError(
      'refused',
      `${connection.launch.label} takes no images. Remove them and send again.`,
    );
}
