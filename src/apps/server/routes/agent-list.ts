import * as z from 'zod';
import { profileNamed } from '../../../core/agents/profiles.ts';
import { follow } from '../../../live/changes.ts';
import { agentList } from '../../../live/chat/agent-list.ts';
import { call, watch } from '../route.ts';

const text = z.string();

export const agentListRoutes = {
  /** The Agent view, as of the agent's last connection. Without a profile, that of a new chat. */
  'agentList.watch': watch(
    z.object({
      profile: text.optional(),
      query: text.optional(),
      within: text.optional(),
      limit: z.int().min(0).default(200),
    }),
    (input, { history, watcher, chats, caller, signal }) => {
      const name = input.profile ?? chats.defaultProfile(caller.env);
      const read = () => agentList(history, profileNamed(history, name), chats.agentCache.get(name), input);
      return follow([watcher.changes, chats.agentCache.changes], read, signal);
    },
  ),

  'agentList.fetch': call(z.object({ profile: text }), (input, { chats, caller }) =>
    chats.refreshList(input.profile, caller.env),
  ),
};
