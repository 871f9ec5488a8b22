import { useEffect, useState } from 'react';
import type { Message } from '../../../core/session/model.ts';
import type { ChatView } from '../../../live/chat/model.ts';
import { api } from '../server/connection.ts';

export interface ChatProps {
  /** Of the tab. */
  readonly id: string;
  readonly view: ChatView;
}

interface Followed {
  readonly view?: ChatView;
  readonly live: readonly Message[];
  readonly error?: string;
}

/** Messages that have not changed stay the same objects, so only the one that streams is drawn again. */
export function useChat(id: string): Followed {
  const [chat, setChat] = useState<Followed>({ live: [] });
  useEffect(
    () =>
      api.subscribe(
        'chat.watch',
        { id },
        ({ view, from, messages }) =>
          setChat(({ live }) => ({ view, live: [...live.slice(0, from), ...messages] })),
        (error) => error && !api.isClosed && setChat((last) => ({ ...last, error: error.message })),
      ),
    [id],
  );
  return chat;
}
