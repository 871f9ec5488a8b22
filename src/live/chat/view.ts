import { setTimeout as sleep } from 'node:timers/promises';
import { agentLabel } from '../../core/agents/agents.ts';
import { findProfile, profileLabel, readOnlySetupOf } from '../../core/agents/profiles.ts';
import type { Message } from '../../core/session/model.ts';
import { agentOfRef } from '../../core/session/refs.ts';
import { type Changes, follow } from '../changes.ts';
import type { Chat } from './chat.ts';
import { countOf } from './conversation.ts';
import type { ChatUpdate, ChatView } from './model.ts';
import type { ChatServices } from './services.ts';

/** A reply comes in many more pieces than a screen has frames. */
const FRAME_MS = 30;

function viewOf({ history, agentCache, transcripts }: ChatServices, chat: Chat): ChatView {
  const { setup, attachments } = chat.tab;
  const { cwd, profile, kind, ref, chosen } = setup;
  const { local, remembered } = chat.conversation.earlier(setup);
  const { live } = chat.conversation;
  const [localCount, earlierCount] = [countOf(local), countOf([...local, ...remembered])];
  const known = findProfile(history, profile);
  const session = chat.session?.id ? chat.session : undefined;
  const info = agentCache.get(profile);
  const choices =
    session?.choices ?? info.choices?.map((one) => ({ ...one, value: chosen[one.id] ?? one.value })) ?? [];
  const visibility = history.settings.contextAttachVisibility;
  const wasReset = !ref && localCount > 0;
  const showsMessagePicker =
    visibility === 'always' ? earlierCount + live.length > 0 : visibility !== 'never' && wasReset;
  const isGone = ref !== undefined && live.length === 0 && history.catalog.find(ref)?.gone === true;
  const gaps = isGone ? [] : chat.conversation.gaps(setup);
  return {
    cwd,
    profile,
    kind,
    ref,
    attachments,
    agentLabel: known ? profileLabel(known) : profile,
    state: chat.state,
    isNew: !ref,
    isGone,
    offersChat: known !== undefined && readOnlySetupOf(known) !== undefined,
    speakers: [...local, ...remembered].map((prefix, at, all) => ({
      end: countOf(all.slice(0, at + 1)),
      label: agentLabel(agentOfRef(prefix.ref)),
    })),
    isFork: setup.fork !== undefined,
    canGoBack: chat.tab.state.startsOver === true && setup.leaves !== undefined,
    choices: choices.filter(({ category }) => kind === 'agent' || category !== 'mode'),
    commands: kind === 'chat' ? [] : (info.commands ?? []),
    requests: chat.requests.all,
    problem: chat.problem,
    consent: chat.consent?.consent,
    notice: chat.notice,
    showsMessagePicker,
    selection: chat.tab.selection,
    sending: chat.tab.state.sending,
    returned: chat.returned,
    failedText: chat.failedText,
    changedFiles: chat.changedFiles.filter(({ path }) => !attachments.some((file) => file.path === path)),
    earlierCount,
    localCount,
    gaps: gaps.map((gap) => ({ ...gap, start: localCount + gap.start, end: localCount + gap.end })),
    stamp: [...local, ...remembered]
      .map((one) => `${one.ref} ${live.length > 0 || transcripts.stampOf(one.ref)}`)
      .join(),
  };
}

/** The chat as it is now, and then each change. It ends when the tab does. */
export async function* watchChat(
  services: ChatServices,
  chatOf: () => Chat | undefined,
  sources: readonly Changes[],
  signal: AbortSignal,
): AsyncGenerator<ChatUpdate> {
  let sent: readonly Message[] = [];
  const read = async (): Promise<ChatUpdate | undefined> => {
    if (sent.length > 0) await sleep(FRAME_MS);
    const chat = chatOf();
    if (!chat) return undefined;
    const { live } = chat.conversation;
    const changed = live.findIndex((message, at) => message !== sent[at]);
    const from = changed < 0 ? live.length : changed;
    sent = [...live];
    return { view: viewOf(services, chat), from, messages: live.slice(from) };
  };
  for await (const update of follow(sources, read, signal)) {
    if (!update) return;
    yield update;
  }
}
