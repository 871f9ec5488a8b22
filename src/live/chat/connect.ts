// Starts the agent and opens the session that a tab's next message goes to.
import path from 'node:path';
import { profileNamed } from '../../core/agents/profiles.ts';
import { RethreadError } from '../../core/base/errors.ts';
import type { Env } from '../../core/base/places.ts';
import { threadServerForAcp } from '../../core/context/thread-server.ts';
import { carryOut } from '../../core/continuity/carry-out.ts';
import { launchEnv } from '../../core/continuity/observe/target.ts';
import type { Plan } from '../../core/continuity/plan.ts';
import { planPatiently } from '../../core/continuity/planning.ts';
import type { History } from '../../core/history/history.ts';
import { knownStores } from '../../core/ingest/stores.ts';
import { splitContext } from '../../core/session/attached-context.ts';
import { asTitle, type MessageRange, type Part } from '../../core/session/model.ts';
import { idOfRef } from '../../core/session/refs.ts';
import { planLaunch, restricted } from './acp/launch.ts';
import { AgentSession, type SessionListener } from './acp/session.ts';
import type { AgentNotes } from './agent-notes.ts';
import { fallbackFor } from './carry-on.ts';
import type { Stretch } from './model.ts';
import type { Setup } from './setup.ts';

/** `env` is that of the command that asked. Its stores are remembered, so that the session is found there. */
export function startAgent(
  history: History,
  setup: Setup,
  plan: Plan | undefined,
  env: Env,
  listener: SessionListener,
): AgentSession {
  const profile = profileNamed(history, setup.profile);
  const plain = planLaunch(profile, plan ? launchEnv(env, plan) : env, setup.cwd);
  const launch =
    setup.kind === 'chat' ? restricted(plain, profile, path.join(history.places.cache, 'launch')) : plain;
  const session = new AgentSession(launch, [threadServerForAcp(setup.cwd, history.env)], listener);
  knownStores(history.storage, history.profiles, env);
  return session;
}

/** Resume, else load, else ask the user. */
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

/** A conversation that the agent is told of: the plan for that, and what must go with the first prompt. */
interface Telling {
  readonly plan: Plan;
  readonly carried: readonly Part[];
  readonly dropped: readonly MessageRange[];
}

/** The agent's own fork if it has one. Otherwise a new session, and what its first prompt must carry. */
async function openFork(
  history: History,
  session: AgentSession,
  to: string,
  { ref, count }: Stretch,
): Promise<Telling | undefined> {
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
      return undefined;
    } catch (error) {
      // It has lost the session, but can still be told of it.
      if (!(error instanceof RethreadError) || error.code !== 'refused') throw error;
    }
  }
  await session.open('new');
  const { attachment: text = '', dropped = [] } = await carryOut(history, plan);
  return { plan, dropped, carried: splitContext({ type: 'text', text }) };
}

export async function openSession(
  history: History,
  notes: AgentNotes,
  session: AgentSession,
  setup: Setup,
  text: string,
): Promise<Telling | undefined> {
  const { ref, fork, profile, chosen, kind } = setup;
  await session.connection.initialize();
  let telling: Telling | undefined;
  if (ref) await reopen(history, session, ref);
  else if (fork) telling = await openFork(history, session, profile, fork);
  else await session.open('new');
  if (kind === 'agent' && (!ref || !notes.get(profile).choices))
    notes.add(profile, { choices: session.choices });
  await session.restoreChoices(chosen);
  if (!ref && session.connection.launch.readOnly?.needsTitle)
    await session.connection.request('session/set_title', { sessionId: session.id, title: asTitle(text) });
  return telling;
}
