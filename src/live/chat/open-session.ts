import { RethreadError } from '../../core/base/errors.ts';
import { carryOut } from '../../core/continuity/carry-out.ts';
import type { Plan } from '../../core/continuity/plan.ts';
import { planPatiently } from '../../core/continuity/planning.ts';
import type { History } from '../../core/history/history.ts';
import { splitContext } from '../../core/session/attached-context.ts';
import type { MessageRange, Part } from '../../core/session/model.ts';
import { idOfRef } from '../../core/session/refs.ts';
import type { AgentSession } from './acp/session.ts';
import { fallbackFor } from './carry-on.ts';
import type { Prefix } from './model.ts';
import type { Setup } from './setup.ts';

/** Tries to resume the session, and then to load it. If neither works, the user must choose how to go on. */
async function reopen(history: History, session: AgentSession, ref: string): Promise<void> {
  const { connection } = session;
  const { label } = connection.launch;
  const id = history.catalog.find(ref) ? history.session(ref).id : idOfRef(ref);
  let reason = `${label} cannot restore a session.`;
  for (const how of (['resume', 'load'] as const).filter((ability) => connection.can(ability))) {
    try {
      return await session.open(how, id);
    } catch (error) {
      // Not being signed in, or a crash, says nothing about the session.
      if (!(error instanceof RethreadError) || error.code !== 'refused') throw error;
      reason = `${label} could not restore this session (${error.message}).`;
    }
  }
  throw fallbackFor(history, ref, reason);
}

/** How a session was opened, as far as that matters to its first prompt. */
export interface Opening {
  /** Of a resume, or of a fork that the agent did not make itself. */
  readonly plan?: Plan;
  /** The conversation as text, which must go with the first prompt. */
  readonly carried?: readonly Part[];
  /** The range of messages of which some did not fit in that. */
  readonly dropped?: readonly MessageRange[];
}

/** The agent's own fork if it has one. Otherwise a new session, and what its first prompt must carry. */
async function openFork(
  history: History,
  session: AgentSession,
  to: string,
  { ref, count }: Prefix,
): Promise<Opening> {
  const { items } = history.transcript(ref);
  const at = count < items.length ? items[count - 1]?.id : undefined;
  const plan = await planPatiently(history, {
    action: 'fork',
    open: 'chat',
    ref,
    to,
    at,
    cwd: session.connection.launch.cwd,
  });
  if (plan.relation === 'fork' && at === undefined && !plan.isBehind && session.connection.can('fork')) {
    try {
      await session.open('fork', history.session(ref).id);
      return {};
    } catch (error) {
      // It has lost the session, but can still be given it as text.
      if (!(error instanceof RethreadError) || error.code !== 'refused') throw error;
    }
  }
  await session.open('new');
  const { attachment: text = '', dropped = [] } = await carryOut(history, plan);
  // A handoff keeps prompts before replies, so it can leave hundreds of small gaps. They are shown as one.
  const [first, last] = [dropped[0]?.first, dropped.at(-1)?.last];
  return {
    plan,
    dropped: first && last ? [{ first, last }] : [],
    carried: splitContext({ type: 'text', text }),
  };
}

/** Opens the session that the tab's next message goes to: its own, a fork, or a new one. */
export async function openSession(
  history: History,
  session: AgentSession,
  { ref, fork, profile }: Setup,
): Promise<Opening> {
  await session.connection.initialize();
  if (ref) await reopen(history, session, ref);
  else if (fork) return openFork(history, session, profile, fork);
  else await session.open('new');
  return {};
}
