// What the user can change about a chat: its agent, its kind, its model and mode, and how it goes on.
import { profileLabel, profileNamed, readOnlySetupOf } from '../../core/agents/profiles.ts';
import { messageOf, RethreadError } from '../../core/base/errors.ts';
import type { History } from '../../core/history/history.ts';
import { noChat } from './acp/launch.ts';
import { ConsentNeeded, tabFor } from './carry-on.ts';
import { markChat } from './chat-tab.ts';
import type { Chat } from './chat.ts';
import type { SessionKind } from './model.ts';

/** Nothing is lost until a message is sent: choosing the session's own agent again goes back to it. */
export async function chooseAgent(history: History, chat: Chat, name: string): Promise<void> {
  const profile = profileNamed(history, name);
  const { setup } = chat.tab;
  if (setup.profile === name) return;
  await chat.leaveSession();
  const { fork, forkProfile = setup.profile, wasChat } = chat.tab.state;
  const wantsChat = wasChat === true || setup.kind === 'chat';
  const lacksChat = wantsChat && !readOnlySetupOf(profile);
  if (lacksChat) chat.notice = `${profileLabel(profile)} offers no Chat: it can edit files and run commands.`;
  chat.tab.update(
    {
      chosen: null,
      kind: wantsChat && !lacksChat ? 'chat' : 'agent',
      wasChat: lacksChat || null,
      forkProfile: fork ? forkProfile : null,
    },
    { profile: name },
  );
}

/** A Chat can be promoted at any time. An Agent session that has begun stays one. */
export async function chooseKind(history: History, chat: Chat, kind: SessionKind): Promise<void> {
  const { setup } = chat.tab;
  const profile = profileNamed(history, setup.profile);
  if (setup.kind === kind) return;
  chat.expectIdle();
  if (kind === 'chat' && setup.ref)
    throw new RethreadError('refused', 'An Agent session cannot become a Chat.');
  if (kind === 'chat' && !readOnlySetupOf(profile)) throw new RethreadError('refused', noChat(profile));
  // The agent that is running has no tools. The next one resumes the same session with them.
  const ending = chat.disconnect();
  if (setup.ref) markChat(history, setup.ref, { kind });
  chat.tab.update({ kind });
  await ending;
}

/** The next message starts a new session in this tab, under what was said so far. */
export async function startOver(chat: Chat, startsOver: boolean): Promise<void> {
  await chat.leaveSession();
  chat.tab.update({ startsOver: startsOver || null, ...(!startsOver && { chosen: null }) });
}

export async function choose(history: History, chat: Chat, id: string, value: string): Promise<void> {
  const { ref, kind, chosen: before } = chat.tab.setup;
  const session = chat.session?.connection.isOpen ? chat.session : undefined;
  const choice = session?.choices.find((one) => one.id === id);
  if (kind === 'chat' && choice?.category === 'mode')
    throw new RethreadError('refused', 'A Chat has no other mode.');
  if (chat.state === 'preparing') chat.expectIdle();
  const chosen = { ...before, [id]: value };
  try {
    if (choice) await session?.choose(choice, value);
    if (ref) markChat(history, ref, { chosen });
  } catch (error) {
    if (choice?.category !== 'model' || !choice.options.some((option) => option.value === value)) throw error;
    await startOver(chat, true);
    chat.notice = `The model could not be changed within the session (${messageOf(error)}), so the next message starts a new one.`;
  }
  chat.tab.update({ chosen });
}

/** Takes one of the offers of the chat's consent. The message is then sent again. */
export async function takeOffer(history: History, chat: Chat, index: number): Promise<boolean> {
  const intent = chat.consent?.choices[index]?.intent;
  if (!intent) throw new RethreadError('not-found', 'That is no longer on offer.');
  await chat.leaveSession();
  try {
    const { state = {}, ref = null, ...fields } = await tabFor(history, intent);
    chat.tab.update({ forkProfile: null, ...state }, { ...fields, ref });
    return true;
  } catch (error) {
    if (!(error instanceof ConsentNeeded)) throw error;
    chat.consent = error;
    chat.changes.notify();
    return false;
  }
}
