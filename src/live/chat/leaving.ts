import type { Workspaces } from '../workspace/workspaces.ts';
import type { Chat } from './chat.ts';
import { isBusy } from './model.ts';

/** For a terminal that has gone. A run goes on, and a tab stays unless there is nothing in it. */
export async function leaveChat(workspaces: Workspaces, chat: Chat): Promise<void> {
  const { id } = chat.tab;
  const tab = workspaces.find(id)?.tab;
  if (!tab || isBusy(chat.state)) return;
  if (!tab.ref && !chat.tab.state.fork && chat.tab.attachments.length === 0) return workspaces.close(id);
  // An agent that can take up its session again need not wait in memory, holding on to it.
  const connection = chat.session?.connection;
  if (connection?.can('resume') || connection?.can('load')) await chat.disconnect();
}
