import { useEffect, useReducer, useState } from 'react';
import { messageOf } from '../../../core/base/errors.ts';
import type { ChatView } from '../../../live/chat/model.ts';
import { FollowedChat } from '../../chat/followed-chat.ts';
import { api } from '../server/connection.ts';

export interface ChatProps {
  /** Of the tab. */
  readonly id: string;
  readonly view: ChatView;
}

/** Follows a tab's chat, and renders again whenever that changes. */
export function useChat(id: string): { chat?: FollowedChat; error?: string } {
  const [opened, setOpened] = useState<{ chat?: FollowedChat; error?: unknown }>({});
  const [, render] = useReducer((count: number) => count + 1, 0);
  useEffect(() => {
    const opening = FollowedChat.open(api, id).then(
      (chat) => {
        chat.changes.listen(render);
        setOpened({ chat });
        return chat;
      },
      (error: unknown) => setOpened({ error }),
    );
    return () => void opening.then((chat) => chat?.close());
  }, [id]);
  const { chat, error = chat?.ending?.error } = opened;
  // When the server goes, the window says so once and keeps what it showed.
  return { chat, error: error && !api.isClosed ? messageOf(error) : undefined };
}
